import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qgis.core import QgsProcessingException

from helpers import ROOT
from layers import ROCK_FIELDS, TEMPORARY, Log, column, opened, point_layer, rock_samples, rows, run


def test_a_saved_model_classifies_later_soundings_identically(readings, classes):
    later, first = opened(readings), opened(classes["OUTPUT"])
    for layer in (later, first):
        layer.setSubsetString("hole_id > 'CPT009'")
    applied = run("applymodel", INPUT=later, MODEL=classes["MODEL"], INTERVALS=TEMPORARY)
    assert_array_equal(column(applied["OUTPUT"], "predicted"), column(first, "cluster"))
    assert_allclose(
        column(applied["OUTPUT"], "probability"), column(first, "probability"), rtol=1e-12
    )
    assert {row["label"] for row in rows(applied["INTERVALS"])} <= {
        row["cluster_name"] for row in rows(first)
    }


def test_a_model_of_format_1_still_opens():
    points = point_layer([(0, 0)] * 3, a=[-0.5, 10.5, 99])
    result = run("applymodel", INPUT=points, MODEL=ROOT / "tests/stored/cluster_1.json")["OUTPUT"]
    assert [(row["predicted"], row["label"], row["outside"]) for row in rows(result)] == [
        (1, "low", 0),
        (2, "high", 0),
        (2, "high", 1),
    ]


@pytest.mark.parametrize(
    ("damage", "advice"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[1]", "not a CPT Mapper model"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer"),
        (lambda text: text.replace('"weights": [', '"weights": [0.1, '), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"scaling": None}), "damaged"),
    ],
)
def test_a_damaged_model_is_explained(readings, classes, tmp_path, damage, advice):
    (tmp_path / "a.json").write_text(damage(Path(classes["MODEL"]).read_text()))
    with pytest.raises(QgsProcessingException, match=advice):
        run("applymodel", INPUT=readings, MODEL=tmp_path / "a.json")


def test_the_first_papers_chain(readings, model, tmp_path):
    with pytest.raises(QgsProcessingException, match="cpt:stratdepth"):
        run("cluster", INPUT=readings, VARIABLES="ic_zstrat")
    levelled = run("stratdepth", INPUT=readings, REFERENCE=model["SURFACES"], HORIZON="2")["OUTPUT"]
    picks = {
        row["hole_id"]: row["elevation"]
        for row in rows(model["PICKS"])
        if row["horizon"] == 2 and row["elevation"]
    }
    every = rows(levelled)
    assert (
        np.median(
            [
                abs(row["z_strat"] - row["elevation"] + picks[row["hole_id"]])
                for row in every
                if row["hole_id"] in picks
            ]
        )
        < 0.1
    )

    chosen = [f for i, f in enumerate(levelled.getFeatures()) if i % 300 == 0]
    samples = point_layer(
        [list(f.geometry().asPoint()) for f in chosen],
        "EPSG:31370",
        elevation=[f["elevation"] for f in chosen],
        moisture=[40 / (1 + f["qc"]) for f in chosen],
        bulk_density=[1.6 + f["fs"] for f in chosen],
    )
    log = Log()
    run(
        "cluster",
        log,
        INPUT=levelled,
        VARIABLES="qt_fr_zstrat",
        UNIFORM=True,
        MAX_CLASSES=6,
        SAMPLES=samples,
        REPORT=tmp_path / "a.html",
    )
    assert "drawn evenly" in log
    assert f"{len(chosen)} of {len(chosen)} take the class" in (tmp_path / "a.html").read_text()


def test_any_fields_of_any_layer(tmp_path):
    layer, grade = rock_samples()
    result = run(
        "cluster",
        INPUT=layer,
        FIELDS=["ucs", "bulk_density"],
        METHOD="kmeans",
        INTERVALS=TEMPORARY,
        REPORT=tmp_path / "a.html",
    )
    assert_array_equal(column(result["OUTPUT"], "cluster"), 4 - grade)
    assert result["CLASSES"] == 3 and "INTERVALS" not in result


@pytest.mark.parametrize("groups", ["", "ucs, point_load; bulk_density, moisture"])
def test_samples_are_graded_by_strength(groups, tmp_path):
    (layer, grade), log = rock_samples(), Log()
    result = run(
        "gradesamples",
        log,
        INPUT=layer,
        FIELDS=ROCK_FIELDS,
        GROUPS=groups,
        REPORT=tmp_path / "a.html",
    )
    assert_array_equal(column(result["OUTPUT"], "grade"), grade)
    assert "For 22 of them" in log
    assert "ucs (0.71), point_load (0.71)" in (tmp_path / "a.html").read_text()


def test_uk_rock_tests_are_graded(shared, tmp_path):
    samples = run(
        "import", FILES=[str(shared / "uk/rock_tests.csv")], CRS="EPSG:27700", SAMPLES=TEMPORARY
    )["SAMPLES"]
    result = run(
        "gradesamples",
        INPUT=samples,
        FIELDS=["ucs", "bulk_density", "moisture"],
        REPORT=tmp_path / "a.html",
    )
    grade, ucs = (column(result["OUTPUT"], name) for name in ("grade", "ucs"))
    strong, middle, weak = (np.nanmedian(ucs[grade == number]) for number in (1, 2, 3))
    assert np.isfinite(grade).sum() >= 250
    assert strong > middle > weak


def test_a_bearing_layer_and_a_slice_can_be_mapped(readings, tmp_path):
    picks = run(
        "pickhorizon",
        INPUT=readings,
        METHOD="rule",
        THRESHOLD=5,
        NAME="Bearing",
        REPORT=tmp_path / "a.html",
    )["PICKS"]
    assert {row["name"] for row in rows(picks)} == {"Bearing"}
    assert Path(run("surfaces", INPUT=picks, CELL_SIZE=25)["SURFACES"]).exists()
    values = run("slice", INPUT=readings, FIELD="ic", TOP_DEPTH=4, BASE_DEPTH=8)["OUTPUT"]
    assert values.featureCount() == 12
    assert run("krige", INPUT=values, FIELD="value", CELL_SIZE=25)["RMSE"] < 1
