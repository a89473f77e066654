"""Universal kriging with variance, 300 points on 700 x 700 cells, beside PyKrige and gstat."""

import tempfile
from pathlib import Path

import numpy as np
from pykrige import UniversalKriging

from cpt_mapper.algorithms.geostatistics.kriging import build_kriging
from cpt_mapper.algorithms.geostatistics.observations import Observations
from cpt_mapper.algorithms.geostatistics.variogram import Variogram

from measure import beside, qgis_process, run_r, timed

GSTAT = """
library(gstat)
grid <- expand.grid(x = (1:700 - 0.5) * 2, y = (1:700 - 0.5) * 2)
model <- vgm(1, "Sph", 500, 0.1)
time <- system.time(k <- krige(z ~ x + y, ~x + y, points, grid, model, debug.level = 0))
cat(sprintf("%.12f", c(time[["elapsed"]], mean(k$var1.pred), mean(k$var1.var))))
"""


def main():
    rng = np.random.default_rng(0)
    points = rng.uniform(0, 1400, (300, 2))
    values = np.sin(points[:, 0] / 200) + points[:, 1] / 700 + rng.normal(0, 0.3, 300)
    axis = (np.arange(700) + 0.5) * 2
    targets = np.column_stack([part.ravel() for part in np.meshgrid(axis, axis)])
    data, model = Observations.of(points, values), Variogram("spherical", 0.1, 1, 500)
    ours, answer = timed(lambda: build_kriging(data, model, "linear").predict(targets))

    settings = {"nugget": 0.1, "psill": 1, "range": 500}
    peer = UniversalKriging(
        *points.T, values, "spherical", settings, drift_terms=["regional_linear"]
    )
    theirs, expected = timed(lambda: peer.execute("grid", axis, axis), 1)
    beside("In memory", ours, "PyKrige", theirs, 10)
    theirs, *means = run_r(GSTAT, points={"x": points[:, 0], "y": points[:, 1], "z": values})
    beside("In memory", ours, "gstat", theirs, 7)
    print(
        "  Largest difference from PyKrige: "
        f"{np.abs(np.reshape(expected, (2, -1)) - answer).max():.1e}"
    )
    print(f"  Difference from gstat's means: {np.abs(np.mean(answer, axis=1) - means).max():.1e}")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "points.csv").write_text(
            "WKT,z\n"
            + "".join(f"POINT ({x} {y}),{z}\n" for (x, y), z in zip(points, values, strict=True))
        )
        _, own = qgis_process(
            "native:centroids", INPUT=folder / "points.csv", OUTPUT=folder / "same.gpkg"
        )
        seconds, peak = qgis_process(
            "cpt:krige",
            INPUT=folder / "points.csv",
            FIELD="z",
            DRIFT="linear",
            VARIOGRAM="spherical",
            NUGGET=0.1,
            PARTIAL_SILL=1,
            RANGE=500,
            CELL_SIZE=2,
            EXTENT="0,1400,0,1400",
            MAX_DISTANCE=2000,
            OUTPUT=folder / "z.tif",
            SD=folder / "sd.tif",
        )
    print(
        f"  qgis_process, start to end: {seconds:.1f} s, {peak - own:.0f} MB above QGIS's own "
        "(target 300 MB)"
    )
