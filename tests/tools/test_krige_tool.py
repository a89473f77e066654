import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qgis.core import QgsGeometry, QgsProcessingException

from helpers import csv_numbers
from layers import TEMPORARY, Log, RasterFile, column, point_layer, rows, run, shape_layer

XY = np.random.default_rng(0).uniform(0, 1000, (40, 2)) + np.array([155_000, 463_000])
VALUES = np.sin(XY[:, 0] / 200) + np.cos(XY[:, 1] / 300)


def krige(layer=None, log=None, **more):
    layer = point_layer(XY, z=VALUES) if layer is None else layer
    return run("krige", log, INPUT=layer, **{"FIELD": "z", "CELL_SIZE": 20} | more)


@pytest.mark.parametrize(("drift", "name"), [("none", "ok"), ("linear", "uk")])
def test_matches_gstat_on_meuse(shared, drift, name):
    meuse, answers = (
        csv_numbers(shared / "geostat" / f"{n}.csv") for n in ("meuse", "gstat_meuse_kriging")
    )
    result = krige(
        point_layer(np.column_stack([meuse["x"], meuse["y"]]), z=np.log(meuse["zinc"])),
        DRIFT=drift,
        VARIOGRAM="spherical",
        NUGGET=0.05,
        PARTIAL_SILL=0.59,
        RANGE=897,
        CELL_SIZE=40,
        EXTENT="178440,181560,329600,333760",
        MAX_DISTANCE=5000,
        SD=TEMPORARY,
    )
    assert_allclose(
        RasterFile(result["OUTPUT"]).at(answers["x"], answers["y"])[0],
        answers[name],
        rtol=0,
        atol=1e-9,
    )
    assert_allclose(
        RasterFile(result["SD"]).at(answers["x"], answers["y"])[0] ** 2,
        answers[f"{name}_var"],
        rtol=0,
        atol=1e-9,
    )
    assert drift != "none" or result["RMSE"] == pytest.approx(0.3917495, abs=1e-7)


def test_the_report_names_the_sills_apart(tmp_path):
    krige(
        VARIOGRAM="exponential", NUGGET=0.25, PARTIAL_SILL=1, RANGE=600, REPORT=tmp_path / "a.html"
    )
    assert (
        "nugget 0.25, partial sill 1 (total sill 1.25), practical range 600 m"
        in (tmp_path / "a.html").read_text()
    )


def test_two_points_at_one_position_are_merged_and_reported():
    log, place = Log(), [155_510, 463_510]
    result = krige(point_layer([*XY, place, place], z=[*VALUES, 1.0, 2.0]), log)
    assert "Merged 1 point" in log
    assert RasterFile(result["OUTPUT"]).at(*place) == pytest.approx(1.5)


def test_a_null_among_fives_gives_five(tmp_path):
    log = Log()
    result = krige(
        point_layer(XY, z=[5.0] * 39 + [None]), log, CONTOURS=TEMPORARY, REPORT=tmp_path / "a.html"
    )
    values = RasterFile(result["OUTPUT"]).values
    assert_allclose(values[np.isfinite(values)], 5)
    assert "Skipped 1 point" in log and "is constant" in log
    assert result["CONTOURS"].featureCount() == 0


def test_stacked_points_are_never_averaged(readings, model):
    with pytest.raises(QgsProcessingException, match="cpt:slice"):
        krige(readings, FIELD="qc")
    with pytest.raises(QgsProcessingException, match="Set HORIZON"):
        krige(model["PICKS"], FIELD="elevation")
    second = [
        row for row in rows(model["PICKS"]) if row["horizon"] == 2 and row["elevation"] is not None
    ]
    by_number, by_name = (
        RasterFile(krige(model["PICKS"], FIELD="elevation", HORIZON=h)["OUTPUT"])
        for h in ("2", second[0]["name"])
    )
    assert_array_equal(by_number.values, by_name.values)
    assert np.nanmean(by_name.values) == pytest.approx(
        np.mean([row["elevation"] for row in second]), abs=1
    )


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
def test_degrees_and_web_mercator_give_the_same_map_as_metres(crs):
    utm = point_layer(XY + np.array([500_000, 5_300_000]), "EPSG:32631", z=VALUES)
    other = run("native:reprojectlayer", INPUT=utm, TARGET_CRS=crs)["OUTPUT"]
    expected, result = (RasterFile(krige(layer)["OUTPUT"]) for layer in (utm, other))
    assert result.transform == expected.transform
    assert_allclose(result.values, expected.values, atol=1e-4)


def test_feet_give_the_same_map_as_metres():
    xy, foot = XY + np.array([1_690_000, 180_000]), 1200 / 3937
    metres, feet = (
        RasterFile(krige(point_layer(p, crs, z=VALUES))["OUTPUT"])
        for p, crs in ((xy, "EPSG:26943"), (xy / foot, "EPSG:2227"))
    )
    assert_allclose(np.array(feet.transform) * foot, metres.transform, atol=1e-3)
    assert_allclose(feet.values, metres.values, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "driver"), [("a.tif", "GTiff"), ("a.asc", "AAIGrid"), ("a.img", "HFA")]
)
def test_cells_are_exact_and_the_format_follows_the_extension(tmp_path, name, driver):
    raster = RasterFile(
        krige(CELL_SIZE=0.1, EXTENT="155500.03,155503.3,463500,463502", OUTPUT=tmp_path / name)[
            "OUTPUT"
        ]
    )
    assert (raster.driver, raster.transform[1], raster.transform[5], raster.values.shape) == (
        driver,
        0.1,
        -0.1,
        (1, 20, 33),
    )


@pytest.mark.parametrize("cell", [0, 20])
def test_a_window_matches_the_whole_map(cell):
    whole = RasterFile(krige(CELL_SIZE=cell)["OUTPUT"])
    window = RasterFile(
        krige(CELL_SIZE=cell, EXTENT="155213,155477,463301,463555 [EPSG:28992]")["OUTPUT"]
    )
    west, size, _, north, _, _ = window.transform
    row, col = np.indices(window.values.shape[1:]) + 0.5
    assert_allclose(
        whole.at(west + col * size, north - row * size), window.values, rtol=0, atol=1e-10
    )


def test_coarse_cells_cover_the_whole_mask():
    wkt = "Polygon((155013 463007, 156990 463130, 155420 463985, 155013 463007))"
    raster = RasterFile(krige(CELL_SIZE=300, MASK=shape_layer(wkt))["OUTPUT"])
    outline = QgsGeometry.fromWkt(wkt).densifyByDistance(10).asPolygon()[0]
    assert np.isfinite(raster.at(*np.array([(v.x(), v.y()) for v in outline]).T)).all()
    assert np.isnan(raster.values).any()


def test_contours_follow_the_raster_and_fill_it_without_holes():
    result = krige(
        MAX_DISTANCE=90, CONTOURS=TEMPORARY, FILLED_CONTOURS=TEMPORARY, CONTOUR_INTERVAL=0.5
    )
    raster = RasterFile(result["OUTPUT"])
    assert set(column(result["CONTOURS"], "level")) <= {-1.5, -1, -0.5, 0, 0.5, 1, 1.5}
    assert result["CONTOURS"].labelsEnabled()
    for line in result["CONTOURS"].getFeatures():
        middle = line.geometry().interpolate(line.geometry().length() / 2).asPoint()
        assert raster.at(middle.x(), middle.y())[0] == pytest.approx(line["level"], abs=0.1)

    plane = point_layer([(0, 0), (100, 0), (0, 100), (100, 100), (50, 40)], z=[0, 10, 0, 10, 5])
    bands = krige(
        plane,
        DRIFT="linear",
        EXTENT="0,110,0,110",
        CELL_SIZE=10,
        MAX_DISTANCE=500,
        CONTOUR_INTERVAL=0.5,
        FILLED_CONTOURS=TEMPORARY,
    )["FILLED_CONTOURS"]
    assert column(bands, "upper").max() == 10.5
    assert sum(band.geometry().area() for band in bands.getFeatures()) == pytest.approx(110**2)


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"CELL_SIZE": 0.001}, r"past this tool's limit.*Use 0\.2 m"),
        ({"CONTOUR_INTERVAL": 1e-5, "CONTOURS": TEMPORARY}, "past the limit of 500"),
        ({"FIELD": "nothing"}, "no field named 'nothing'"),
        ({"EXTENT": "0,100,0,100"}, "near the data"),
        ({"layer": XY[:2]}, "3 or more points"),
    ],
)
def test_impossible_requests_are_explained(settings, advice):
    if "layer" in settings:
        settings = {"layer": point_layer(settings["layer"], z=[1, 2])}
    with pytest.raises(QgsProcessingException, match=advice):
        krige(**settings)


def test_a_quantity_that_cannot_be_negative_is_not():
    thickness, log = np.maximum(VALUES - 0.3, 0), Log()
    layer = point_layer(XY, thickness=thickness, elevation=thickness)

    def extremes(**more):
        result = krige(layer, log, DRIFT="linear", TARGETS=layer, PREDICTIONS=TEMPORARY, **more)
        values = RasterFile(result["OUTPUT"]).values
        return np.nanmin(values), np.nanmax(values)

    assert extremes(FIELD="thickness")[0] == 0 and "is not mapped below 0" in log
    assert extremes(FIELD="elevation")[0] == extremes(FIELD="thickness", MINIMUM=-99)[0] < -0.01
    assert extremes(FIELD="thickness", MAXIMUM=float(thickness.max()))[1] <= thickness.max()
    with pytest.raises(QgsProcessingException, match=r"above the MAXIMUM of 0\.5 at \d+ points"):
        extremes(FIELD="thickness", MAXIMUM=0.5)
