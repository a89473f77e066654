import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from qgis.core import QgsProcessingException

from cpt_mapper.algorithms.examplesite.survey import true_liquidity

from helpers import ROOT
from layers import TEMPORARY, Log, column, opened, point_layer, rows, run


@pytest.mark.parametrize("method", ["c45", "forest", "lstm"])
def test_a_classifier_learns_the_logs_and_applies_from_its_file(delivery, method, tmp_path):
    trained = run(
        "trainclassifier",
        INPUT=delivery["OUTPUT"],
        LOGS=delivery["LOGS"],
        METHOD=method,
        MARGIN=0.1,
        REPORT=tmp_path / "a.html",
    )
    assert trained["BALANCED_ACCURACY"] > 0.7
    page = (tmp_path / "a.html").read_text()
    assert "BH01</td><td>CPT001" in page and ("The tree" in page) == (method == "c45")

    applied = run(
        "applymodel", INPUT=delivery["OUTPUT"], MODEL=trained["MODEL"], INTERVALS=TEMPORARY
    )
    logged = [row for row in rows(delivery["LOGS"]) if row["hole_id"] == "BH01"]
    own = [row for row in rows(applied["OUTPUT"]) if row["hole_id"] == "CPT001"]
    agrees = [
        row["label"] == layer["label"]
        for row in own
        for layer in logged
        if layer["top_depth"] <= row["depth"] < layer["base_depth"]
    ]
    assert np.mean(agrees) > 0.85 and applied["INTERVALS"].featureCount() > 30

    odd = point_layer(
        [(0, 0)] * 2,
        hole_id=["A", "A"],
        depth=[5, 5.02],
        qc=[5, 140],
        fs=[0.05, 1],
        u2=[0.03, 0.03],
    )
    assert column(
        run("applymodel", INPUT=odd, MODEL=trained["MODEL"])["OUTPUT"], "outside"
    ).tolist() == [0, 1]


def test_labels_that_the_chart_already_gives_are_no_gain(readings):
    log = Log()
    classified = run("classify", INPUT=readings)["OUTPUT"]
    run(
        "trainclassifier",
        log,
        INPUT=classified,
        LABEL_FIELD="sbt",
        GROUPS="clay: 2, 3, 4; mixture: 5; sand: 6, 7",
        METHOD="c45",
    )
    assert "no better than Robertson's chart" in log


def test_a_tree_of_format_1_opens_and_a_looping_one_does_not(tmp_path):
    stored = ROOT / "tests/stored/classifier_1.json"
    layer = point_layer(
        [(0, 0)] * 2, hole_id=["A", "A"], depth=[5, 5.02], qc=[1, 9], fs=[0.03, 0.06]
    )
    assert [
        row["label"] for row in rows(run("applymodel", INPUT=layer, MODEL=stored)["OUTPUT"])
    ] == ["clay", "sand"]
    content = json.loads(stored.read_text())
    content["classifier"]["tree"]["left"][0] = 0
    (tmp_path / "a.json").write_text(json.dumps(content))
    with pytest.raises(QgsProcessingException, match="damaged"):
        run("applymodel", INPUT=layer, MODEL=tmp_path / "a.json")


def test_liquidity_is_learnt_from_samples_for_cohesive_soil_only(delivery, tmp_path):
    trained = run(
        "trainliquidity",
        INPUT=delivery["OUTPUT"],
        LOGS=delivery["SAMPLES"],
        REPORT=tmp_path / "a.html",
    )
    applied = run("applymodel", INPUT=delivery["OUTPUT"], MODEL=trained["MODEL"])["OUTPUT"]
    predicted, ic, fs = (column(applied, name) for name in ("predicted", "ic", "fs"))
    assert (np.isfinite(predicted) == (ic > 2.6)).all()
    assert np.nanmedian(np.abs(predicted - true_liquidity(fs))) < 0.08 and trained["RMSE"] < 0.15


@pytest.fixture(scope="module")
def synthetic(delivery, tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    files = {"CSV": folder / "a.csv", "AGS4": folder / "a.ags", "REPORT": folder / "a.html"}
    return run(
        "syncpt", INPUT=delivery["OUTPUT"], TARGETS=delivery["LOCATIONS"], MAX_DEPTH=25, **files
    )


def test_synthetic_cpts_never_pass_for_measured_ones(readings, synthetic):
    made = rows(synthetic["OUTPUT"])
    assert len(made) == 16 * 125 and all(row["synthetic"] for row in made)
    assert {"BH01", "CPT001 (synthetic)"} <= {row["hole_id"] for row in made}
    for name in ("CSV", "AGS4"):
        again = run("import", FILES=[synthetic[name]])["OUTPUT"]
        assert all(row["synthetic"] for row in rows(again))
        assert_allclose(
            np.sort(column(again, "qc")), np.sort(column(synthetic["OUTPUT"], "qc")), atol=1e-3
        )

    log = Log()
    assert (
        run("groundmodel", log, INPUT=synthetic["OUTPUT"], CELL_SIZE=50)["UNITS"] > 1
        and "All these readings are synthetic" in log
    )
    merged = run("native:mergevectorlayers", LAYERS=[opened(readings), synthetic["OUTPUT"]])[
        "OUTPUT"
    ]
    assert {row["hole_id"] for row in rows(run("findunits", INPUT=merged)["PICKS"])} == {
        f"CPT{i:03}" for i in range(1, 13)
    }
    with pytest.raises(QgsProcessingException, match="need measured soundings"):
        run(
            "syncpt",
            INPUT=synthetic["OUTPUT"],
            TARGETS=point_layer([(200_100, 212_100)], "EPSG:31370"),
        )


def test_the_ags4_export_passes_the_checker(synthetic):
    from python_ags4 import AGS4

    assert not [
        rule for rule in AGS4.check_file(synthetic["AGS4"]) if "Rule" in rule or "Error" in rule
    ]


def test_the_published_network_with_its_search(readings, tmp_path):
    few = opened(readings)
    few.setSubsetString("hole_id <= 'CPT005'")
    log, target = Log(), point_layer([(200_300, 212_300)], "EPSG:31370")
    result = run(
        "syncpt",
        log,
        INPUT=few,
        TARGETS=target,
        METHOD="network",
        EXCLUDE="CPT002",
        REPORT=tmp_path / "a.html",
    )
    assert "The best is" in (tmp_path / "a.html").read_text() and "CPT002" in log
    assert column(result["OUTPUT"], "qc").min() > 0 and result["RMSE"] < 1
