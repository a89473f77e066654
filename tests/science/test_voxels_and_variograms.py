import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from pykrige import OrdinaryKriging, OrdinaryKriging3D
from scipy.spatial.distance import cdist, pdist

from cpt_mapper.algorithms.core.categories import Categories, as_probabilities
from cpt_mapper.algorithms.core.grid import MapRequest
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.geostatistics.composites import Composites, fit_one_direction
from cpt_mapper.algorithms.geostatistics.fitting import Constraints
from cpt_mapper.algorithms.geostatistics.indicators import in_order
from cpt_mapper.algorithms.geostatistics.kriging import KrigingOptions, build_kriging
from cpt_mapper.algorithms.geostatistics.kriging_3d import Kriging3d
from cpt_mapper.algorithms.geostatistics.model_choice import fit_kriging
from cpt_mapper.algorithms.geostatistics.observations import Observations
from cpt_mapper.algorithms.geostatistics.sample_variogram import (
    SampleVariogram,
    directional_variograms,
)
from cpt_mapper.algorithms.geostatistics.variogram import Variogram
from cpt_mapper.algorithms.geostatistics.voxels import VoxelData, VoxelOptions, voxel_model

from helpers import amsterdam_soil_types

LAYERED = Variogram("exponential", 0.1, 1.0, 300, vertical_range=3)


def ragged_holes(count, levels, seed=0):
    rng = np.random.default_rng(seed)
    hole, level = np.nonzero(rng.random((count, levels)) < 0.85)
    xy = rng.uniform(0, 200, (count, 2))
    values = rng.normal(size=(len(hole), 1))
    return (
        Composites.of(xy, hole, level + 0.5, values, 1.0),
        np.column_stack([xy[hole], level + 0.5]),
        values[:, 0],
    )


@pytest.mark.parametrize("neighbours", [-1, 30])
def test_3d_kriging_matches_pykrige(neighbours):
    composites, points, values = ragged_holes(5, 6)
    columns = np.random.default_rng(1).uniform(0, 200, (7, 2))
    peer = OrdinaryKriging3D(
        *points.T,
        values,
        "exponential",
        {"nugget": 0.1, "psill": 1.0, "range": 300},
        anisotropy_scaling_z=100,
    )
    expected = peer.execute("points", *np.tile(columns, (6, 1)).T, np.repeat(composites.heights, 7))
    estimates, variances = Kriging3d(composites, [LAYERED], neighbours).predict(
        columns, np.inf, Progress()
    )
    assert_allclose([estimates.ravel(), variances.ravel()], expected, atol=1e-6)


def test_reused_weights_equal_fresh_ones_from_several_holes():
    composites, points, values = ragged_holes(30, 12)
    column = np.array([[90.0, 110.0]])
    estimates, _ = Kriging3d(composites, [LAYERED]).predict(column, np.inf, Progress())
    for level, height in enumerate(composites.heights):
        target = np.append(column, height)[None]
        distance = cdist(LAYERED.scaled(points), LAYERED.scaled(target))[:, 0]
        per_hole = [np.flatnonzero((points[:, :2] == xy).all(axis=1)) for xy in composites.xy]
        nearest = sorted(
            (rows[np.argsort(distance[rows].round(9), kind="stable")][:3] for rows in per_hole),
            key=lambda rows: distance[rows[0]],
        )
        rows = np.concatenate(nearest[:8])
        expected = build_kriging(Observations.of(points[rows], values[rows]), LAYERED).predict(
            target
        )[0]
        assert estimates[0, level, 0] == pytest.approx(expected[0], abs=1e-5)


def test_layered_sample_variograms_equal_a_plain_count():
    composites, points, values = ragged_holes(12, 9)
    plan, height, squares = (
        pdist(points[:, :2]),
        pdist(points[:, 2:]),
        pdist(values[:, None], "sqeuclidean"),
    )
    assert composites.horizontal_variogram(1, 100).semivariance == pytest.approx(
        [squares[(height == 0) & (plan <= 100)].mean() / 2]
    )
    assert composites.vertical_variogram().semivariance[1] == pytest.approx(
        squares[(height == 2) & (plan == 0)].mean() / 2
    )


def test_directional_variograms_see_stripes():
    points = np.random.default_rng(0).uniform(0, 1000, (1500, 2))
    north, _, east, _ = directional_variograms(points, np.sin(points[:, 0] / 100), 4)
    assert (east.semivariance[:6] > 8 * north.semivariance[:6]).all()
    assert (
        sum(v.pairs.sum() for v in directional_variograms(points, points[:, 0], 4, cutoff=300))
        == (pdist(points) <= 300).sum()
    )


def test_anisotropy_is_found_only_where_it_is():
    rng = np.random.default_rng(0)
    points = rng.uniform(0, 1000, (250, 2))
    for ratio in (1, 3):
        truth = Variogram("spherical", 0.02, 1, 600, 60, ratio)
        values = np.linalg.cholesky(
            truth.covariance(cdist(*[truth.scaled(points)] * 2))
        ) @ rng.normal(size=250)
        options = KrigingOptions(("spherical",), fixed=Constraints(ratio=0))
        found = fit_kriging(Observations.of(points, values), options).kriging.variogram
        assert (found.ratio, found.azimuth) == (ratio, 60 * (ratio > 1))


def test_a_hole_effect_is_fitted_in_pykriges_form():
    from pykrige.variogram_models import hole_effect_variogram_model

    lags = np.arange(1, 30) * 0.25
    sample = SampleVariogram(
        np.full(29, 100), lags, hole_effect_variogram_model([1.0, 3.0, 0.2], lags)
    )
    fitted = fit_one_direction(sample, ["spherical", "hole-effect"])
    assert [fitted.nugget, fitted.partial_sill, fitted.range] == pytest.approx([0.2, 1, 3], rel=0.1)


@pytest.mark.parametrize("drift", ["none", "linear"])
def test_the_power_model_is_pykriges(drift):
    rng = np.random.default_rng(0)
    data, targets = (
        Observations.of(rng.uniform(0, 100, (30, 2)), rng.normal(size=30)),
        rng.uniform(0, 100, (9, 2)),
    )
    model = Variogram("power", 0.1, 2.0, 50, exponent=1.4)
    kriging = build_kriging(data, model, drift)
    without_first = build_kriging(data.take(np.arange(1, 30)), model, drift).predict(
        data.points[:1]
    )
    assert_allclose(np.array(kriging.leave_one_out())[:, :1], without_first)
    if drift == "none":
        peer = OrdinaryKriging(
            *data.points.T,
            data.values,
            "power",
            {"scale": 2 / 50**1.4, "exponent": 1.4, "nugget": 0.1},
        )
        assert_allclose(kriging.predict(targets), peer.execute("points", *targets.T))


@given(arrays(float, (4, 3), elements=st.floats(-0.5, 1.5)))
def test_corrected_indicators_are_probabilities(estimates):
    assert_allclose(as_probabilities(estimates).sum(axis=0), 1)
    assert as_probabilities(estimates).min() >= 0
    assert (np.diff(in_order(estimates), axis=0, prepend=0, append=1) >= 0).all()


def test_following_a_surface_recovers_dipping_beds():
    def top(xy):
        return -0.03 * xy[:, 0] - 2

    rng = np.random.default_rng(0)
    xy, depth = (
        np.repeat(rng.uniform(0, 500, (20, 2)), 120, axis=0),
        np.tile(np.arange(120) * 0.25 + 0.1, 20),
    )
    classes = Categories.of({"bed": (top(xy) + depth) // 2 % 2}, "bed")
    data = VoxelData("bed", xy, -depth, depth, classes.indicators, classes)
    level, following = (
        voxel_model(data, VoxelOptions(0.5, reference=r), MapRequest(25), Progress())
        for r in (None, top)
    )
    assert following.scores["Kriging"] > 0.97 > 0.8 > level.scores["Kriging"]
    centres = following.grid.centres(np.arange(following.grid.width * following.grid.height))
    truth = (top(centres) - following.tops[:, None] + 0.25) // 2 % 2
    found = following.likeliest().reshape(truth.shape)
    assert (found == truth)[np.isfinite(found)].mean() > 0.97
    assert following.tops[0] == 0


def test_amsterdams_voxels_beat_plain_guesses(shared):
    data = amsterdam_soil_types()
    kriging, *plain = voxel_model(data, VoxelOptions(), MapRequest(25), Progress()).scores.values()
    assert kriging > max(plain)
