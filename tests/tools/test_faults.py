"""Whatever stops a tool, nothing that was there is lost, and nothing left looks finished."""

import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from qgis.core import (
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsProperty,
    QgsRemappingSinkDefinition,
)

from cpt_mapper.algorithms.core.errors import CptError
from cpt_mapper.processing_provider.layers.staging import Staging

from cases import definition_of, files_for
from layers import Log, cancelling_at, opened, rows, run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def over_earlier_files(definition, folder):
    """Outputs, less any report where there are others, that all have an earlier file to spare."""
    outputs = files_for(definition, folder)
    outputs.pop("REPORT", None)
    for path in outputs.values():
        if path.suffix:
            path.write_text("earlier")
    return outputs


@contextmanager
def no_file_larger_than(size):
    """To a program, this is a disk that fills up."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def being_written(path):
    script = (
        "import sqlite3, sys; database = sqlite3.connect(sys.argv[1]); "
        "database.execute('BEGIN EXCLUSIVE'); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as other:
        other.stdout.readline()
        try:
            yield
        finally:
            other.communicate(b"\n")


def table_in(path, name):
    return f"ogr:dbname='{path}' table=\"{name}\" (geom)"


def tables_of(path):
    with closing(sqlite3.connect(path)) as database:
        names = database.execute("SELECT table_name FROM gpkg_contents").fetchall()
    return {name for (name,) in names} - {"layer_styles"}


@pytest.mark.parametrize("percent", [5, 80])
def test_cancelling(tool, tmp_path, percent):
    definition, inputs = tool
    outputs = over_earlier_files(definition, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run(definition.id(), cancelling_at(percent), **(inputs | outputs))
    assert contents(tmp_path) == before
    assert set(tmp_path.iterdir()) == set(before)


def test_a_full_disk(tool, tmp_path):
    definition, inputs = tool
    outputs = over_earlier_files(definition, tmp_path)
    before = contents(tmp_path)
    with no_file_larger_than(300), pytest.raises(QgsProcessingException) as failure:
        run(definition.id(), **(inputs | outputs))
    assert "Check that the disk has room" in str(failure.value)
    assert "Traceback" not in str(failure.value)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "output", "suffix"),
    [
        *(("slice", "OUTPUT", suffix) for suffix in ("gpkg", "shp", "geojson", "fgb", "dxf")),
        *(("fromlayer", "OUTPUT", suffix) for suffix in ("csv", "shp", "geojson", "xlsx")),
        ("krige", "OUTPUT", "tif"),
        ("krige", "OUTPUT", "asc"),
        ("mapsheets", "PDF", "pdf"),
        ("variogram", "REPORT", "html"),
    ],
)
def test_a_disk_that_fills_at_the_last_moment(inputs, tmp_path, name, output, suffix):
    run(name, **inputs[name] | {output: tmp_path / "whole" / f"made.{suffix}"})
    largest = max(map(len, contents(tmp_path).values()))
    shutil.rmtree(tmp_path / "whole")
    with no_file_larger_than(largest - 40), pytest.raises(QgsProcessingException, match="room"):
        run(name, **inputs[name] | {output: tmp_path / f"made.{suffix}"})
    assert not list(tmp_path.iterdir())


def test_an_unwritable_output(tool, tmp_path):
    definition, inputs = tool
    (tmp_path / "file").touch()
    with pytest.raises(QgsProcessingException, match=r"Cannot write .*Choose another place"):
        run(definition.id(), **(inputs | files_for(definition, tmp_path / "file")))


def test_a_geopackage_that_another_program_is_writing(tool, delivery, tmp_path):
    definition, inputs = tool
    outputs = files_for(definition, tmp_path)
    locked = tmp_path / "locked.gpkg"
    shutil.copy(delivery["LOCATIONS"], locked)
    before = contents(tmp_path)
    outputs[next(iter(outputs))] = locked
    with being_written(locked), pytest.raises(QgsProcessingException, match=r"locked\.gpkg"):
        run(definition.id(), **(inputs | outputs))
    assert contents(tmp_path) == before


def test_no_output_may_replace_any_input(tool, site_folder, tmp_path):
    definition, inputs = tool
    files = [Path(v) for v in inputs.values() if isinstance(v, str) and Path(v).is_file()]
    if "FOLDER" in inputs:
        files = [site_folder / "samples.csv"]
    for file in files:
        before, link = file.read_bytes(), tmp_path / f"link to {file.name}"
        link.hardlink_to(file)
        for output in definition.destinationParameterDefinitions():
            for path in (file, link):
                with pytest.raises(QgsProcessingException, match=r"is an input|cannot be saved as"):
                    run(definition.id(), **(inputs | {output.name(): path}))
        assert file.read_bytes() == before
    assert files or definition.name() == "examplesite"


def test_nor_its_table_nor_a_part_of_its_shapefile(readings, tmp_path):
    shapefile = run("native:savefeatures", INPUT=readings, OUTPUT=tmp_path / "a.shp")["OUTPUT"]
    before = contents(tmp_path), Path(readings).read_bytes()
    for source, output in (
        (readings, table_in(readings, "READINGS")),
        (readings, f"{readings}|layername=readings"),
        (shapefile, tmp_path / "a.dbf"),
        (shapefile, tmp_path / "a.csv"),  # Its .prj is the Shapefile's too.
    ):
        with pytest.raises(QgsProcessingException, match="is an input"):
            run("slice", INPUT=source, OUTPUT=output)
    assert (contents(tmp_path), Path(readings).read_bytes()) == before


def test_two_outputs_cannot_be_one(readings, tmp_path):
    file = tmp_path / "a.gpkg"
    for pair in (
        (file, file),
        (table_in(file, "a"), table_in(file, "A")),
        (file, table_in(file, "b")),
    ):
        with pytest.raises(QgsProcessingException, match=r"Two outputs|One output"):
            run("classify", INPUT=readings, OUTPUT=pair[0], INTERVALS=pair[1])
    assert not list(tmp_path.iterdir())


def test_a_table_of_a_geopackage_is_replaced_only_by_a_whole_one(readings, tmp_path):
    shared = tmp_path / "site.gpkg"
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("interpret", cancelling_at(80), INPUT=readings, OUTPUT=table_in(shared, "result"))
    assert not list(tmp_path.iterdir())

    for name in ("result", "other"):
        run("slice", INPUT=readings, OUTPUT=table_in(shared, name))
    earlier = rows(f"{shared}|layername=result")
    again = {"INPUT": readings, "OUTPUT": table_in(shared, "result")}
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("interpret", cancelling_at(80), **again)
    with no_file_larger_than(10**6), pytest.raises(QgsProcessingException, match="room"):
        run("interpret", **again)
    with being_written(shared), pytest.raises(QgsProcessingException, match="has it open"):
        run("interpret", **again)
    assert tables_of(shared) == {"result", "other"}
    assert rows(f"{shared}|layername=result") == earlier

    made = opened(run("interpret", **again)["OUTPUT"])
    assert tables_of(shared) == {"result", "other"}
    assert made.featureCount() == opened(readings).featureCount()
    assert made.attributeAlias(made.fields().lookupField("ic")) == "Behaviour index Ic"
    assert len(list(made.getFeatures(made.extent()))) == made.featureCount()

    with pytest.raises(QgsProcessingException, match=r"several layers \(other, result\)"):
        run("slice", INPUT=readings, OUTPUT=shared)


def blocking(folder):
    """A log that puts a folder where an output is to go, once the run has checked the place."""
    log = Log()
    log.progressChanged.connect(
        lambda _: (folder / "in the way").mkdir(parents=True, exist_ok=True)
    )
    return log


def in_sqlite(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.parametrize("obstacle", ["a file", "the first GeoPackage", "the second GeoPackage"])
def test_files_and_tables_are_replaced_all_or_none(model, tmp_path, obstacle):
    first, second, report = tmp_path / "a.gpkg", tmp_path / "b.gpkg", tmp_path / "report.html"
    outputs = {"SURFACES": tmp_path / "s.tif", "CONTOURS": table_in(first, "contours")}
    outputs["FILLED_CONTOURS"] = table_in(second, "bands")
    run("surfaces", INPUT=model["PICKS"], CELL_SIZE=50, **outputs)

    def state():
        tables = {(path, name) for path in (first, second) for name in tables_of(path)}
        layers = {name: opened(f"{path}|layername={name}") for path, name in tables}
        found = {
            name: (rows(layer), len(list(layer.getFeatures(layer.extent()))), layer.labelsEnabled())
            for name, layer in layers.items()
        }
        return found, outputs["SURFACES"].read_bytes()

    before, log = state(), Log()
    if obstacle == "a file":
        log, outputs["REPORT"] = blocking(report), report
    else:
        # No table can take an index's name.
        path, name = (first, "CONTOURS") if "first" in obstacle else (second, "FILLED_CONTOURS")
        in_sqlite(path, "CREATE INDEX taken ON gpkg_contents (min_x)")
        outputs[name] = table_in(path, "taken")
    with pytest.raises(QgsProcessingException, match="Cannot replace") as failure:
        run("surfaces", log, INPUT=model["PICKS"], CELL_SIZE=40, CONTOUR_INTERVAL=0.3, **outputs)
    assert "disk" not in str(failure.value)
    assert state() == before
    assert not list(tmp_path.glob(".*"))


def test_an_earlier_file_that_cannot_be_put_back_is_not_deleted(tmp_path):
    staging, destination = Staging(), tmp_path / "a.tif"
    destination.write_text("earlier")
    staging.reserve(destination)
    staging.path_for(destination).write_text("new")
    staging.commit()
    destination.unlink()
    (destination / "in the way").mkdir(parents=True)
    staging.path_for(destination).write_text("in the way too")
    with pytest.raises(CptError, match=r"The earlier a\.tif is now") as failure:
        staging.undo()
    staging.discard()
    assert Path(str(failure.value).rpartition("is now ")[2][:-1]).read_text() == "earlier"


def test_a_view_of_a_replaced_table_shows_the_new_one(readings, tmp_path):
    shared = tmp_path / "site.gpkg"
    run("slice", INPUT=readings, OUTPUT=table_in(shared, "it's qc"))
    in_sqlite(shared, 'CREATE VIEW highest AS SELECT max(value) FROM "it\'s qc"')
    made = run("slice", INPUT=readings, STATISTIC="max", OUTPUT=table_in(shared, "it's qc"))
    highest = max(row["value"] for row in rows(made["OUTPUT"]))
    assert in_sqlite(shared, "SELECT * FROM highest") == [(highest,)]


def test_rows_are_not_added_to_a_layer_by_a_run_whose_files_fail(readings, tmp_path):
    target = opened(run("classify", INPUT=readings, INTERVALS=tmp_path / "all.gpkg")["INTERVALS"])
    count, report = target.featureCount(), tmp_path / "report.html"
    remapping = QgsRemappingSinkDefinition()
    remapping.setDestinationFields(target.fields())
    remapping.setDestinationWkbType(target.wkbType())
    remapping.addMappedField("hole_id", QgsProperty.fromField("hole_id"))
    appended = QgsProcessingOutputLayerDefinition(target.source())
    appended.setRemappingDefinition(remapping)
    with pytest.raises(QgsProcessingException, match="Cannot replace"):
        run("classify", blocking(report), INPUT=readings, INTERVALS=appended, REPORT=report)
    assert len(rows(target.source())) == count
    run("classify", INPUT=readings, INTERVALS=appended)
    assert len(rows(target.source())) == 2 * count


def test_a_table_that_is_open_in_the_project_can_be_replaced(readings, tmp_path):
    import processing

    project = QgsProject.instance()
    for statistic in ("min", "max"):
        output = QgsProcessingOutputLayerDefinition(table_in(tmp_path / "a.gpkg", "t"), project)
        parameters = {"INPUT": readings, "STATISTIC": statistic, "OUTPUT": output}
        processing.runAndLoadResults(definition_of("slice"), parameters, feedback=Log())
    (newest,) = project.mapLayersByName("Max of qc")
    assert rows(newest) == rows(run("slice", INPUT=readings, STATISTIC="max")["OUTPUT"])
    project.clear()


@pytest.mark.parametrize("condition", ["", "|subset=depth > 0"])
def test_a_damaged_input_is_not_taken_for_a_shorter_one(readings, tmp_path, condition):
    content = bytearray(Path(readings).read_bytes())
    start = len(content) // 3 // 4096 * 4096
    content[start : start + 8192] = bytes(8192)
    (tmp_path / "damaged.gpkg").write_bytes(content)
    with pytest.raises(QgsProcessingException, match=r"damaged.* could not be read whole"):
        run("slice", INPUT=f"{tmp_path / 'damaged.gpkg'}|layername=readings{condition}")


def test_nor_is_a_shapefile_that_was_cut_short(readings, tmp_path):
    shapefile = run("native:savefeatures", INPUT=readings, OUTPUT=tmp_path / "a.shp")["OUTPUT"]
    os.truncate(tmp_path / "a.dbf", (tmp_path / "a.dbf").stat().st_size // 2)
    with pytest.raises(QgsProcessingException, match="could not be read whole"):
        run("slice", INPUT=shapefile)
