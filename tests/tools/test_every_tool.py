"""What holds for all tools alike."""

from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingException,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsProject,
    QgsVectorLayer,
)

from cpt_mapper.processing_provider.provider import TOOLS

from layers import ROCK_FIELDS, TEMPORARY, Log, diagonal, opened, rock_samples, rows, run
from tool_reference import PAGE, reference

EXTENSIONS = {"sink": ".gpkg", "rasterDestination": ".tif", "folderDestination": ""}


@pytest.fixture
def inputs(site_folder, readings, delivery, model, classes):
    return {
        "variogram": {"INPUT": model["PICKS"], "HORIZON": "1"},
        "indicatorkrige": {
            "INPUT": model["PICKS"],
            "HORIZON": "1",
            "FIELD": "depth",
            "THRESHOLDS": str(
                np.nanmedian(
                    [r["depth"] or np.nan for r in rows(model["PICKS"]) if r["horizon"] == 1]
                )
            ),
        },
        "voxelmodel": {"INPUT": classes["OUTPUT"], "FIELD": "cluster", "CELL_SIZE": 50},
        "nextlocations": {"INPUT": model["PICKS"]},
        "trainclassifier": {"INPUT": readings, "LOGS": delivery["LOGS"], "METHOD": "c45"},
        "trainliquidity": {"INPUT": readings, "LOGS": delivery["SAMPLES"]},
        "syncpt": {"INPUT": readings, "TARGETS": delivery["LOCATIONS"]},
        "stratdepth": {"INPUT": readings, "REFERENCE": model["SURFACES"]},
        "gradesamples": {"INPUT": rock_samples()[0], "FIELDS": ROCK_FIELDS},
        "applymodel": {"INPUT": readings, "MODEL": classes["MODEL"]},
        "section": {
            "INPUT": readings,
            "LINES": diagonal(delivery["LOCATIONS"]),
            "SURFACES": model["SURFACES"],
            "PDF": TEMPORARY,
        },
        "mapsheets": {"SURFACES": model["SURFACES"], "PDF": TEMPORARY},
        "import": {"FOLDER": site_folder},
        "examplesite": {"SOUNDINGS": 3},
        "surfaces": {"INPUT": model["PICKS"]},
        "extractsurface": {"INPUT": model["SURFACES"], "NAME": "1"},
        "krige": {"INPUT": model["PICKS"], "HORIZON": "1"},
    }


@pytest.fixture(params=[tool.ID for tool in TOOLS])
def tool(request, inputs, readings):
    definition = QgsApplication.processingRegistry().algorithmById(f"cpt:{request.param}")
    return definition, inputs.get(request.param, {"INPUT": readings})


def files_for(definition, folder):
    return {
        output.name(): folder
        / (output.name() + EXTENSIONS.get(output.type(), f".{output.defaultFileExtension()}"))
        for output in definition.destinationParameterDefinitions()
    }


def test_it_has_help_and_runs_on_defaults_with_optional_outputs_off(tool):
    definition, inputs = tool
    assert len(definition.shortHelpString()) > 40
    assert all(parameter.help() for parameter in definition.parameterDefinitions())
    results = run(definition.id(), **inputs)
    made = [
        results[output.name()]
        for output in definition.destinationParameterDefinitions()
        if output.name() in results
    ]
    assert made
    assert all(
        r.featureCount() if isinstance(r, QgsVectorLayer) else Path(r).exists() for r in made
    )


@pytest.mark.parametrize("percent", [5, 80])
def test_cancelling_leaves_nothing_and_spares_what_was_there(tool, tmp_path, percent):
    definition, inputs = tool
    outputs = files_for(definition, tmp_path)
    earlier = [path for path in outputs.values() if path.suffix][:1]
    for path in earlier:
        path.write_text("earlier")
    log = Log()
    log.progressChanged.connect(lambda done: log.cancel() if done >= percent else None)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run(definition.id(), log, **(inputs | outputs))
    assert list(tmp_path.iterdir()) == earlier
    assert all(path.read_text() == "earlier" for path in earlier)


def test_an_unwritable_output_is_explained(tool, tmp_path):
    definition, inputs = tool
    (tmp_path / "file").touch()
    with pytest.raises(QgsProcessingException, match=r"Cannot write .*Choose another place"):
        run(definition.id(), **(inputs | files_for(definition, tmp_path / "file")))


def test_an_output_cannot_replace_the_input_or_another_output(readings, tmp_path):
    before = Path(readings).read_bytes()
    for output in (readings, f"ogr:dbname='{readings}' table=\"readings\" (geom)"):
        with pytest.raises(QgsProcessingException, match="is an input"):
            run("interpret", INPUT=readings, OUTPUT=output)
    assert Path(readings).read_bytes() == before
    with pytest.raises(QgsProcessingException, match="Two outputs"):
        run("classify", INPUT=readings, OUTPUT=tmp_path / "a.gpkg", INTERVALS=tmp_path / "a.gpkg")


def test_outputs_can_be_tables_of_one_geopackage(site_folder, tmp_path):
    tables = {
        name: f"ogr:dbname='{tmp_path / 'site.gpkg'}' table=\"{name}\" (geom)"
        for name in ("OUTPUT", "LOCATIONS")
    }
    run("import", FOLDER=site_folder, **tables)
    locations = opened(f"{tmp_path / 'site.gpkg'}|layername=LOCATIONS")
    assert (locations.featureCount(), locations.renderer().type()) == (16, "RuleRenderer")


def test_outputs_of_a_model_arrive_styled_every_time(site_folder):
    import processing

    source = QgsProcessingModelChildParameterSource
    chain = QgsProcessingModelAlgorithm("chain")
    first, second = (
        QgsProcessingModelChildAlgorithm(f"cpt:{name}") for name in ("import", "groundmodel")
    )
    first.setChildId("files")
    first.addParameterSources("FOLDER", [source.fromStaticValue(str(site_folder))])
    second.setChildId("model")
    second.addParameterSources("INPUT", [source.fromChildOutput("files", "OUTPUT")])
    outputs = {}
    for name in ("SURFACES", "CONTOURS"):
        outputs[name] = QgsProcessingModelOutput(name.title(), name.title())
        outputs[name].setChildOutputName(name)
    second.setModelOutputs({output.name(): output for output in outputs.values()})
    chain.addChildAlgorithm(first)
    chain.addChildAlgorithm(second)
    chain.updateDestinationParameters()

    for group in ("Ground model", "Ground model (2)"):
        processing.runAndLoadResults(
            chain, {p.name(): TEMPORARY for p in chain.parameterDefinitions()}, feedback=Log()
        )
        horizons = (
            QgsProject.instance().layerTreeRoot().findGroup(group).findGroup("Maps").children()
        )
        assert len(horizons) == 3
        for band, horizon in enumerate(horizons, 1):
            contours, surface = (node.layer() for node in horizon.children())
            assert contours.labelsEnabled() and {f["band"] for f in contours.getFeatures()} == {
                band
            }
            assert not contours.subsetString()
            assert surface.renderer().usesBands() == [band]
            assert surface.name() == f"Surfaces: {horizon.name()[2:]}"
    QgsProject.instance().clear()


def test_the_tool_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run scripts/tool_reference.py"
