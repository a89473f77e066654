"""Maps made in tiles, as on several machines, join into the map made whole."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from cases import definition_of, files_for
from layers import RasterFile, opened, point_layer, run

CELL = 25


def extent(west, east, south, north):
    return f"{west},{east},{south},{north}"


def assert_tiles_join(tool, inputs, folder):
    box = opened(inputs["INPUT"]).extent()
    west, south = (CELL * (edge // CELL - 4) for edge in (box.xMinimum(), box.yMinimum()))
    east, north = (CELL * (edge // CELL + 4) for edge in (box.xMaximum(), box.yMaximum()))
    x, y = west + 17 * CELL, south + 11 * CELL

    def rasters(name, *edges):
        outputs = files_for(definition_of(tool), folder / name)
        outputs = {key: path for key, path in outputs.items() if path.suffix == ".tif"}
        settings = {"CELL_SIZE": CELL, "EXTENT": extent(*edges), "TILE": name != "whole"}
        results = run(tool, **(inputs | outputs | settings))
        return {key: RasterFile(results[key]) for key in outputs if key in results}

    whole = rasters("whole", west, east, south, north)
    tiles = [
        [
            rasters(f"{left} {top}", left, right, bottom, top)
            for left, right in ((west, x), (x, east))
        ]
        for bottom, top in ((y, north), (south, y))
    ]
    for name, raster in whole.items():
        assert np.isfinite(raster.values).mean() > 0.3
        assert tiles[0][0][name].transform == raster.transform
        assert all(tile[name].names == raster.names for row in tiles for tile in row)
        joined = np.block([[tile[name].values for tile in row] for row in tiles])
        np.testing.assert_allclose(
            joined, raster.values, rtol=1e-6 * (joined.dtype != float), atol=1e-11
        )


@pytest.mark.parametrize(
    ("tool", "settings"),
    [
        ("krige", {}),
        ("krige", {"NEIGHBOURS": 12, "DRIFT": "linear"}),
        ("indicatorkrige", {"THRESHOLDS": "-0.3,0.4"}),
    ],
)
def test_kriged_from_many_points_with_a_saved_variogram(tool, settings, tmp_path):
    rng = np.random.default_rng(3)
    xy = rng.uniform(0, 1000, (1500, 2))
    values = np.sin(xy[:, 0] / 90) * np.cos(xy[:, 1] / 140) + rng.normal(0, 0.1, len(xy))
    points = {"INPUT": point_layer(xy + np.array([155_000, 463_000]), z=values), "FIELD": "z"}
    saved = run("variogram", **points, MODEL=tmp_path / "variogram.json")["MODEL"]
    assert_tiles_join(tool, points | settings | {"VARIOGRAM_FILE": saved}, tmp_path)


def test_voxels(readings, tmp_path):
    values = {"INPUT": readings, "FIELD": "qc", "LOG": True}
    saved = run("variogram", **values, MODEL=tmp_path / "variogram.json")["MODEL"]
    assert_tiles_join("voxelmodel", values | {"VARIOGRAM_FILE": saved}, tmp_path)


def test_surfaces_from_the_same_picks(model, tmp_path):
    assert_tiles_join("surfaces", {"INPUT": model["PICKS"]}, tmp_path)


@pytest.mark.parametrize("tool", ["krige", "indicatorkrige", "voxelmodel", "surfaces"])
def test_only_a_tile_may_be_empty(tool, inputs, tmp_path):
    outputs = files_for(definition_of(tool), tmp_path)
    far = inputs[tool] | outputs | {"CELL_SIZE": CELL, "EXTENT": extent(0, 500, 0, 500)}
    with pytest.raises(QgsProcessingException, match="near the data"):
        run(tool, **far)
    with pytest.raises(QgsProcessingException, match="A TILE needs"):
        run(tool, **far | {"TILE": True, "CELL_SIZE": 0})
    run(tool, **far, TILE=True)
    rasters = [RasterFile(path) for path in tmp_path.glob("*.tif")]
    assert rasters and all(np.isnan(raster.values).all() for raster in rasters)
