import re
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from qgis.core import QgsLayoutItemLabel, QgsProcessingException, QgsProject, QgsRasterLayer

from cpt_mapper.ui.layer_choices import LayerChoices

from layers import (
    TEMPORARY,
    RasterFile,
    diagonal,
    opened,
    point_layer,
    rows,
    run,
    shape_layer,
    write_raster,
)


def text_of(pdf, *options):
    return subprocess.check_output(["pdftotext", *options, pdf, "-"], text=True)


def millimetres_between(pdf, first, second, axis):
    """From the middle of one tick's label to another's, on the first page."""
    words = text_of(pdf, "-bbox", "-l", "1")
    pattern = r'xMin="([\d.]+)" yMin="([\d.]+)" xMax="([\d.]+)" yMax="([\d.]+)">{}<'
    boxes = (np.array(re.findall(pattern.format(word), words), float) for word in (first, second))
    a, b = (box[box[:, 0].argmin() if axis else box[:, 1].argmax()] for box in boxes)
    return abs(a[axis::2].mean() - b[axis::2].mean()) * 25.4 / 72


def test_logs_are_true_to_scale_and_run_on_over_pages():
    depth = np.arange(1, 301) / 10
    layer = point_layer(
        [(155_000, 463_000)] * 300, hole_id=["$x^2$ <b>"] * 300, depth=depth, qc=1 + depth / 10
    )
    pdf = run("logs", INPUT=layer, SCALE=100)["PDF"]
    assert "$x^2$ <b>" in text_of(pdf) and "Page 2 of 2" in text_of(pdf)
    assert_allclose(millimetres_between(pdf, 10, 20, axis=1), 100, atol=0.2)
    with pytest.raises(QgsProcessingException, match="over 5,000 pages"):
        run(
            "logs",
            INPUT=point_layer(
                [(155_000, 463_000)] * 5, hole_id=list("abcde"), depth=[290] * 5, qc=[1] * 5
            ),
            SCALE=1,
        )


@pytest.fixture
def section(readings, delivery, model):
    return {
        "INPUT": readings,
        "LINES": diagonal(delivery["LOCATIONS"]),
        "SURFACES": model["SURFACES"],
    }


def test_a_section_follows_the_rasters_at_its_scales(section, model):
    outputs = dict.fromkeys(("PDF", "POLYGONS", "TRACES", "LABELS"), TEMPORARY)
    made = run(
        "section", **section, SD=model["SD"], HORIZONTAL_SCALE=2000, VERTICAL_SCALE=200, **outputs
    )
    assert_allclose(millimetres_between(made["PDF"], 200, 400, axis=0), 100, atol=0.2)
    assert_allclose(millimetres_between(made["PDF"], 0, 20, axis=1), 100, atol=0.2)
    assert {row["kind"] for row in rows(made["POLYGONS"])} == {"unit", "band", "soil"}
    raster, line = RasterFile(model["SURFACES"]), next(section["LINES"].getFeatures()).geometry()
    horizon = next(f for f in made["TRACES"].getFeatures() if f["label"] == raster.names[0])
    for vertex in horizon.geometry().asPolyline()[20:-20:40]:
        place = line.interpolate(vertex.x()).asPoint()
        assert_allclose(vertex.y() / 10, raster.at(place.x(), place.y())[0], atol=0.25)


def test_a_section_draws_voxels_and_explains_wrong_inputs(section, model, classes):
    voxels = run("voxelmodel", INPUT=classes["OUTPUT"], FIELD="cluster", CELL_SIZE=50)["OUTPUT"]
    fills = rows(run("section", **section, VOXELS=voxels, POLYGONS=TEMPORARY)["POLYGONS"])
    assert len({row["label"] for row in fills if row["kind"] == "voxel"}) > 1
    for wrong, message in (
        ({"VOXELS": model["SD"]}, "no voxel model"),
        ({"SD": model["THICKNESS"]}, "other horizons"),
        ({"LINES": shape_layer("LineString(0 0, 9 9)", "EPSG:31370")}, "does not cross"),
        ({"HORIZONTAL_SCALE": 1}, "smaller scales"),
    ):
        with pytest.raises(QgsProcessingException, match=message):
            run("section", **(section | wrong), PDF=TEMPORARY)


def test_map_sheets_are_a_layout_and_a_pdf_that_run_no_users_text(model, delivery):
    QgsProject.instance().clear()
    layers = {name: model[name] for name in ("SURFACES", "SD", "THICKNESS", "PICKS")}
    pdf = run(
        "mapsheets", **layers, LOCATIONS=delivery["LOCATIONS"], TITLE="[% 6*7 %]", PDF=TEMPORARY
    )["PDF"]
    (layout,) = QgsProject.instance().layoutManager().layouts()
    assert layout.pageCollection().pageCount() == text_of(pdf).count("\f") == 6
    labels = " ".join(i.currentText() for i in layout.items() if isinstance(i, QgsLayoutItemLabel))
    assert "6*7" in labels and "EPSG:31370" in labels and re.search(r"Scale 1:\d+00 ", labels)
    name = RasterFile(model["SURFACES"]).names[0]
    (new,) = QgsProject.instance().mapLayersByName(f"Contours: {name}")
    lengths = [
        sum(f.geometry().length() for f in features)
        for features in (new.getFeatures(), opened(model["CONTOURS"]).getFeatures("band = 1"))
    ]
    assert_allclose(*lengths, rtol=1e-3)
    assert opened(model["CONTOURS"]).extent().buffered(1).contains(new.extent())
    QgsProject.instance().clear()


def test_the_dock_takes_the_dem_that_the_picks_were_made_with(readings, model, tmp_path):
    project = QgsProject.instance()
    west, _, _, north, _, _ = RasterFile(model["SURFACES"]).transform
    path = write_raster(tmp_path / "a.tif", np.full((30, 30), 20.0), west, north, 50, "EPSG:31370")
    dem, _ = project.addMapLayers([QgsRasterLayer(path, name) for name in ("lidar", "lidar 2")])
    project.addMapLayer(run("findunits", INPUT=readings, DEM=dem)["PICKS"])
    choices = LayerChoices()
    assert choices.layer("DEM") is dem
    choices.stop_following()
    project.clear()


def test_each_log_states_its_own_datum():
    fields = {"hole_id": ["a", "b"], "datum": ["NAP", "TAW"], "depth": [1, 1], "qc": [1, 1]}
    pdf = run("logs", INPUT=point_layer([(155_000, 463_000)] * 2, **fields))["PDF"]
    assert re.findall(r"datum (\w+)", text_of(pdf)) == ["NAP", "TAW"]


def test_an_empty_raster_makes_no_layout(tmp_path):
    empty = write_raster(tmp_path / "a.tif", np.full((5, 5), np.nan), 0, 0, 1)
    with pytest.raises(QgsProcessingException, match="has no values"):
        run("mapsheets", SURFACES=empty)
    assert not QgsProject.instance().layoutManager().layouts()


def test_a_saved_project_reopens_with_its_sheets(model, tmp_path):
    project = QgsProject.instance()
    run("mapsheets", **{name: model[name] for name in ("SURFACES", "SD", "CONTOURS", "PICKS")})
    assert project.write(str(tmp_path / "a.qgz"))
    project.clear()
    assert project.read(str(tmp_path / "a.qgz"))
    picks, contours, surface = project.layoutManager().layouts()[0].itemById("Map 2").layers()
    assert surface.renderer().usesBands() == [2] and picks.featureCount() == 12
    assert {row["band"] for row in rows(contours)} == {2}
    project.clear()
