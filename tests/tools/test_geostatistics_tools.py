import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qgis.core import (
    QgsDoubleRange,
    QgsGeometry,
    QgsProcessingException,
    QgsRasterLayer,
    QgsRectangle,
)
from scipy.spatial.distance import cdist, pdist

from helpers import ROOT, csv_numbers
from layers import (
    ROCK_FIELDS,
    TEMPORARY,
    Log,
    RasterFile,
    column,
    opened,
    point_layer,
    rock_samples,
    rows,
    run,
    shape_layer,
    write_raster,
)

XY = np.random.default_rng(0).uniform(0, 1000, (60, 2)) + np.array([155_000, 463_000])
VALUES = np.sin(XY[:, 0] / 200) + np.cos(XY[:, 1] / 300)
MEUSE_GRID = {"CELL_SIZE": 40, "EXTENT": "178440,181560,329600,333760", "MAX_DISTANCE": 5000}


def test_gstats_meuse_answers(shared):
    meuse, answers, sample = (
        csv_numbers(shared / "geostat" / f"{n}.csv")
        for n in ("meuse", "gstat_meuse_kriging", "gstat_meuse_variogram_logzinc")
    )
    layer = point_layer(np.column_stack([meuse["x"], meuse["y"]]), zinc=meuse["zinc"])
    table = run("variogram", INPUT=layer, FIELD="zinc", LOG=True)["OUTPUT"]
    assert_allclose(
        [column(table, name) for name in ("pairs", "distance", "semivariance")],
        [sample[n] for n in ("np", "dist", "gamma")],
        atol=1e-6,
    )

    given = {"VARIOGRAM": "spherical", "NUGGET": 0.05, **MEUSE_GRID}
    probability = run(
        "indicatorkrige",
        INPUT=layer,
        FIELD="zinc",
        THRESHOLDS="499.5",
        PARTIAL_SILL=0.2,
        RANGE=700,
        **given,
    )["PROBABILITY"]
    assert_allclose(
        RasterFile(probability).at(answers["x"], answers["y"])[0],
        answers["ik"].clip(0, 1),
        atol=1e-6,
    )
    for transform, shift in (("log", answers["ok_var"] / 2), ("log_median", 0)):
        zinc = run(
            "krige",
            INPUT=layer,
            FIELD="zinc",
            TRANSFORM=transform,
            PARTIAL_SILL=0.59,
            RANGE=897,
            **given,
        )["OUTPUT"]
        assert_allclose(
            RasterFile(zinc).at(answers["x"], answers["y"])[0], np.exp(answers["ok"] + shift)
        )


@pytest.mark.parametrize("model", ["auto", "linear", "power"])
def test_a_saved_variogram_gives_the_same_map(model, tmp_path):
    layer = point_layer(XY, z=VALUES)
    found = run(
        "variogram",
        INPUT=layer,
        FIELD="z",
        VARIOGRAM=model,
        DIRECTION="directional",
        MODEL=tmp_path / "v.json",
        REPORT=tmp_path / "v.html",
    )
    assert len({row["direction"] for row in rows(found["OUTPUT"])}) == 4
    fitted, saved = (
        run("krige", INPUT=layer, FIELD="z", CELL_SIZE=50, **more)
        for more in ({"VARIOGRAM": model}, {"VARIOGRAM_FILE": found["MODEL"]})
    )
    assert_array_equal(RasterFile(fitted["OUTPUT"]).values, RasterFile(saved["OUTPUT"]).values)
    assert fitted["RMSE"] < 0.2


def test_a_variogram_of_format_1_still_opens():
    log = Log()
    run(
        "krige",
        log,
        INPUT=point_layer(XY, z=VALUES),
        FIELD="z",
        CELL_SIZE=50,
        VARIOGRAM_FILE=ROOT / "tests/stored/variogram_1.json",
    )
    assert "range 500 m along azimuth 30° and 2 times shorter" in log


def test_drift_rasters_errors_and_points(tmp_path):
    rough = np.random.default_rng(1).normal(size=(100, 100))
    drift = write_raster(tmp_path / "drift.tif", rough, 155_000, 464_000, 10)
    centres = XY // 10 * 10 + 5
    values = 3 + 2 * RasterFile(drift).at(*centres.T)[0]
    values[0] += 50
    layer = point_layer(centres[:50], z=values[:50], error=[1e4] + [0.0] * 49)
    result = run(
        "krige",
        INPUT=layer,
        FIELD="z",
        DRIFT_RASTERS=[drift],
        ERROR_FIELD="error",
        CELL_SIZE=10,
        TARGETS=point_layer(centres[50:], name=list("abcdefghij")),
        PREDICTIONS=TEMPORARY,
    )
    assert_allclose(column(result["PREDICTIONS"], "estimate"), values[50:], atol=1e-3)
    assert_allclose(RasterFile(result["OUTPUT"]).at(*centres[50:].T)[0], values[50:], atol=1e-3)
    assert rows(result["PREDICTIONS"])[0]["name"] == "a"


def test_class_probabilities_sum_to_one_and_thresholds_rise(tmp_path):
    soil = np.array(["clay", "peat", "sand"])[((XY[:, 0] - 155_000) // 334).astype(int)].tolist()
    layer, outputs = (
        point_layer(XY, soil=soil, z=VALUES),
        {"OUTPUT": TEMPORARY, "UNCERTAINTY": TEMPORARY, "CELL_SIZE": 25},
    )
    result = run("indicatorkrige", INPUT=layer, FIELD="soil", REPORT=tmp_path / "a.html", **outputs)
    probabilities = RasterFile(result["PROBABILITY"])
    assert probabilities.names == ["clay", "peat", "sand"] and result["ACCURACY"] > 0.8
    total = probabilities.values.sum(axis=0)
    assert_allclose(total[np.isfinite(total)], 1, atol=1e-6)
    assert RasterFile(result["OUTPUT"]).at([155_100, 155_500, 155_900], [463_500] * 3).tolist() == [
        [1, 2, 3]
    ]
    inside, edge = RasterFile(result["UNCERTAINTY"]).at([155_100, 155_333], [463_500] * 2)[0]
    assert inside < edge

    rising = RasterFile(
        run("indicatorkrige", INPUT=layer, FIELD="z", THRESHOLDS="0.5, -0.5, 0", **outputs)[
            "PROBABILITY"
        ]
    )
    assert rising.names[0] == "at or below -0.5"
    assert np.nanmin(np.diff(rising.values, axis=0, prepend=0, append=1)) >= 0


def test_readings_give_a_3d_variogram_that_the_voxel_model_takes(readings, tmp_path):
    found = run("variogram", INPUT=readings, FIELD="qc", LOG=True, MODEL=tmp_path / "v.json")
    assert {row["direction"] for row in rows(found["OUTPUT"])} == {"Horizontal", "Vertical"}
    result = run(
        "voxelmodel",
        INPUT=readings,
        FIELD="qc",
        LOG=True,
        VARIOGRAM_FILE=found["MODEL"],
        CELL_SIZE=50,
        SD=TEMPORARY,
        REPORT=tmp_path / "a.html",
    )
    assert result["SCORE"] < 0.8 and np.nanmin(RasterFile(result["SD"]).values) > 0
    assert (
        run("variogram", INPUT=readings, FIELD="qc", DIRECTION="vertical", VARIOGRAM="hole-effect")[
            "OUTPUT"
        ].featureCount()
        > 5
    )
    with pytest.raises(QgsProcessingException, match="not valid in plan"):
        run("variogram", INPUT=point_layer(XY, z=VALUES), FIELD="z", VARIOGRAM="hole-effect")


def test_graded_samples_become_a_3d_model(tmp_path):
    graded = run("gradesamples", INPUT=rock_samples()[0], FIELDS=ROCK_FIELDS)["OUTPUT"]
    result = run(
        "voxelmodel",
        INPUT=graded,
        FIELD="grade",
        STEP=1,
        CELL_SIZE=10,
        OUTPUT=tmp_path / "a.tif",
        VOLUMES=TEMPORARY,
        VTK=tmp_path / "a.vti",
    )
    model = RasterFile(result["OUTPUT"])
    # Samples lie from 1 to 28 m, and the grade changes at about 8.5 and 20.5 m.
    assert_allclose(column(result["VOLUMES"], "share"), np.array([8, 12, 8]) / 28, atol=0.02)
    assert column(result["VOLUMES"], "volume").sum() == np.isfinite(model.values).sum() * 100

    layer = QgsRasterLayer(result["OUTPUT"])
    band = layer.elevationProperties().bandForElevationRange(layer, QgsDoubleRange(-15.6, -15.4))
    assert (model.names[band - 1], np.nanmedian(model.values[band - 1])) == ("-16 to -15 m", 2)

    head, _, body = (tmp_path / "a.vti").read_bytes().partition(b'encoding="raw">_')
    width, height, levels = map(int, re.search(rb'Extent="0 (\d+) 0 (\d+) 0 (\d+)', head).groups())
    stored = np.frombuffer(body, "<f4", width * height * levels, 8).reshape(levels, height, width)
    assert_array_equal(stored[::-1, ::-1], model.values)


def test_uk_rock_tests_become_a_3d_grade_model(shared, tmp_path):
    samples = run(
        "import", FILES=[str(shared / "uk/E52A4379 (2).ags")], CRS="EPSG:27700", SAMPLES=TEMPORARY
    )["SAMPLES"]
    graded = run("gradesamples", INPUT=samples, FIELDS=["point_load", "moisture"])["OUTPUT"]
    result = run(
        "voxelmodel", INPUT=graded, FIELD="grade", VOLUMES=TEMPORARY, REPORT=tmp_path / "a.html"
    )
    shares = column(result["VOLUMES"], "expected_share")
    assert shares.sum() == pytest.approx(1) and shares.min() > 0.05


def test_an_absurd_voxel_grid_is_refused_with_a_size_that_would_do(readings):
    with pytest.raises(QgsProcessingException, match=r"Use [\d.]+ m or a smaller extent"):
        run("voxelmodel", INPUT=readings, FIELD="qc", CELL_SIZE=0.1)


def test_proposals_keep_off_zones_and_each_other(model, tmp_path):
    holes = np.array([list(f.geometry().asPoint()) for f in opened(model["PICKS"]).getFeatures()])
    x, y = holes.mean(axis=0)
    zone = QgsRectangle(x, y - 2000, x + 2000, y + 2000).asWktPolygon()
    result = run(
        "nextlocations",
        INPUT=model["PICKS"],
        COUNT=6,
        HORIZONS="2",
        EXCLUSIONS=shape_layer(zone, "EPSG:31370"),
        CLEARANCE=30,
        MIN_SPACING=90,
        REPORT=tmp_path / "a.html",
    )["OUTPUT"]
    points = [f.geometry() for f in result.getFeatures()]
    xy = np.array([list(point.asPoint()) for point in points])
    assert min(point.distance(QgsGeometry.fromWkt(zone)) for point in points) >= 30
    assert min(pdist(xy).min(), cdist(xy, holes).min()) >= 90
    assert (
        column(result, "rank").tolist() == [1, 2, 3, 4, 5, 6]
        and (np.diff(column(result, "sd_after")) < 0).all()
    )
    assert (column(result, "target_level") < RasterFile(model["SURFACES"]).at(*xy.T)[1] - 2).all()


def test_proposals_keep_to_the_holes_outline_unless_told_otherwise():
    along = np.arange(12) * 100.0
    xy = np.column_stack([along, along + np.tile([0, 60], 6)]) + np.array([155_000, 463_000])
    picks = point_layer(xy, horizon=[1] * 12, elevation=np.sin(along / 150) - 5)

    def farthest_from_the_strip(**settings):
        proposed = run("nextlocations", INPUT=picks, **settings)["OUTPUT"]
        places = np.array([list(f.geometry().asPoint()) for f in proposed.getFeatures()])
        return np.abs((places - xy[0]) @ [-1, 1] - 30).max() / np.sqrt(2)

    # The strip is 42 m wide, and its holes are 108 m from the next.
    assert farthest_from_the_strip() < 21.3 + 108 < farthest_from_the_strip(MAX_DISTANCE=700)
