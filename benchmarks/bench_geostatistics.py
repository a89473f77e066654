"""3D indicator kriging, local kriging and sample variograms beside gstat; voxels and siting."""

from dataclasses import replace
from functools import partial

import numpy as np

from cpt_mapper.algorithms.core.grid import MapRequest
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.examplesite.geology import ORIGIN
from cpt_mapper.algorithms.examplesite.survey import example_site
from cpt_mapper.algorithms.geostatistics.composites import Composites
from cpt_mapper.algorithms.geostatistics.kriging import build_kriging
from cpt_mapper.algorithms.geostatistics.kriging_3d import Kriging3d
from cpt_mapper.algorithms.geostatistics.observations import Observations
from cpt_mapper.algorithms.geostatistics.sample_variogram import sample_variogram
from cpt_mapper.algorithms.geostatistics.variogram import Variogram
from cpt_mapper.algorithms.geostatistics.voxels import VoxelOptions, voxel_model
from cpt_mapper.algorithms.groundmodel.siting import propose_locations
from cpt_mapper.algorithms.groundmodel.surfaces import fit_surfaces
from cpt_mapper.algorithms.stratigraphy.picks import Picks

from helpers import amsterdam_soil_types
from measure import beside, run_r, timed

GSTAT_3D = """
library(gstat)
model <- vgm(0.2, "Exp", 400 / 3, 0.02, anis = c(0, 0, 0, 1, 4 / 400))
one <- function(name) krige(reformulate("1", name), ~x + y + z, data, grid, model, nmax = 24,
                            debug.level = 0)$var1.pred
time <- system.time(p <- sapply(c("a", "b", "c", "d"), one))
cat(time[["elapsed"]], mean(max.col(p, "first") - 1 == grid$truth))
"""
GSTAT_LOCAL = """
library(gstat)
model <- vgm(1, "Sph", 300, 0.01)
time <- system.time(k <- krige(z ~ 1, ~x + y, data, grid, model, nmax = 24, debug.level = 0))
cat(time[["elapsed"]], sqrt(mean((k$var1.pred - grid$truth)^2)))
"""
GSTAT_VARIOGRAM = """
library(gstat)
time <- system.time(v <- variogram(z ~ 1, ~x + y, data))
cat(time[["elapsed"]], sum(v$np))
"""


def plane_grid(size, count):
    axis = (np.arange(count) + 0.5) * size / count
    return np.column_stack([part.ravel() for part in np.meshgrid(axis, axis)])


def indicators_3d():
    """The holes start and end at different levels, as real ones do, which limits reuse."""

    def truth(xy, z):
        return np.floor(z / 3 + np.sin(xy[..., 0] / 170) + np.cos(xy[..., 1] / 130)).astype(int) % 4

    rng = np.random.default_rng(0)
    xy, heights = rng.uniform(0, 1000, (450, 2)), (np.arange(50) + 0.5) * 0.5
    level = np.arange(50)
    hole, own = np.nonzero(
        (level >= rng.integers(0, 16, (450, 1))) & (level < rng.integers(45, 51, (450, 1)))
    )
    values = np.eye(4)[truth(xy[hole], heights[own])]
    composites, columns = Composites.of(xy, hole, heights[own], values, 0.5), plane_grid(1000, 100)
    expected = truth(columns[None], heights[:, None])
    grid = {
        "x": np.tile(columns[:, 0], 50),
        "y": np.tile(columns[:, 1], 50),
        "z": np.repeat(heights, len(columns)),
        "truth": expected.ravel(),
    }
    data = {
        "x": xy[hole, 0],
        "y": xy[hole, 1],
        "z": heights[own],
        **dict(zip("abcd", values.T, strict=True)),
    }
    theirs, their_accuracy = run_r(GSTAT_3D, data=data, grid=grid)
    model = Variogram("exponential", 0.02, 0.2, 400, vertical_range=4)
    print(f"  {len(hole):,} composites, {expected.size:,} voxels, 24 neighbours")
    for name, variograms, target in (("One variogram", [model], 7), ("One each", [model] * 4, 2)):
        ours, (estimates, _) = timed(
            partial(Kriging3d(composites, variograms, 24).predict, columns, np.inf, Progress()),
            2,
        )
        beside(name, ours, "gstat", theirs, target)
    right = (estimates.argmax(axis=0) == expected) & np.isfinite(estimates[0])
    print(f"  Voxels of the true class: {right.mean():.1%}; gstat {their_accuracy:.1%}")


def local_2d():
    def truth(xy):
        return np.sin(xy[:, 0] / 90) * np.cos(xy[:, 1] / 70) + np.sin(xy.sum(axis=1) / 400)

    rng = np.random.default_rng(0)
    points, cells = rng.uniform(0, 5000, (50_000, 2)), plane_grid(5000, 1000)
    data = Observations.of(points, truth(points) + rng.normal(0, 0.1, len(points)))
    ours, (mean, _) = timed(
        lambda: build_kriging(data, Variogram("spherical", 0.01, 1, 300)).predict(cells), 2
    )
    table = {"x": points[:, 0], "y": points[:, 1], "z": data.values}
    theirs, their_rmse = run_r(
        GSTAT_LOCAL, data=table, grid={"x": cells[:, 0], "y": cells[:, 1], "truth": truth(cells)}
    )
    beside("50,000 points on a million cells", ours, "gstat with 24 neighbours", theirs, 2)
    print(f"  RMSE {np.sqrt(np.mean((mean - truth(cells)) ** 2)):.4f}; gstat {their_rmse:.4f}")

    ours, sample = timed(lambda: sample_variogram(points[:20_000], data.values[:20_000]))
    theirs, pairs = run_r(
        GSTAT_VARIOGRAM, data={name: column[:20_000] for name, column in table.items()}
    )
    beside("Sample variogram of 20,000 points", ours, "gstat", theirs, 2)
    print(f"  {sample.pairs.sum():,.0f} pairs; gstat {pairs:,.0f}")


def amsterdam_voxels():
    data = amsterdam_soil_types()
    seconds, model = timed(lambda: voxel_model(data, VoxelOptions(), MapRequest(), Progress()), 1)
    scores = ", ".join(f"{name.lower()} {score:.1%}" for name, score in model.scores.items())
    print(f"  Amsterdam's Ic zones, in {seconds:.1f} s. Held-out accuracy: {scores}")


def siting():
    """New soundings give their true picks, so this measures the choice of places alone."""
    errors = []
    for seed in range(3000, 3020):
        site, rng = example_site(25, seed), np.random.default_rng(seed)
        geology, corner = site.geology, ORIGIN + site.geology.size
        checks = rng.uniform(ORIGIN, corner, (1500, 2))
        holes = np.array([(hole.x, hole.y) for hole in site.cpts])

        def surfaces_with(extra, site=site, holes=holes):
            cpts = [
                replace(site.cpts[0], hole_id=str(i), x=x, y=y)
                for i, (x, y) in enumerate([*holes, *extra])
            ]
            return fit_surfaces(Picks.from_table(*replace(site, cpts=cpts).true_picks()))

        request = MapRequest(20, (*ORIGIN, *corner), 1e4)
        proposed = propose_locations(
            surfaces_with([]), range(len(geology.soils) - 1), 10, request, None, 0, Progress()
        ).xy
        plans = [[], proposed, *(rng.uniform(ORIGIN, corner, (10, 2)) for _ in range(3))]
        misfits = [
            [level.mean for level in surfaces_with(plan).at(checks).levels]
            - geology.horizons(checks)
            for plan in plans
        ]
        errors.append(np.sqrt(np.mean(np.square(misfits), axis=(1, 2))))
    before, ours, *random = np.mean(errors, axis=0)
    print(
        f"  True RMSE over 20 sites: {before:.3f} m; with 10 proposed {ours:.3f} m; with 10 random "
        f"{np.mean(random):.3f} m"
    )


def main():
    indicators_3d()
    local_2d()
    amsterdam_voxels()
    siting()
