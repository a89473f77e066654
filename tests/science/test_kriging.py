import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pykrige import OrdinaryKriging, UniversalKriging
from scipy.spatial.distance import cdist

from cpt_mapper.algorithms.core.contours import band_edges
from cpt_mapper.algorithms.core.errors import CptError
from cpt_mapper.algorithms.core.grid import MapRequest
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.geostatistics.inequalities import as_measurements
from cpt_mapper.algorithms.geostatistics.kriging import KrigingOptions, build_kriging
from cpt_mapper.algorithms.geostatistics.mapping import krige_map
from cpt_mapper.algorithms.geostatistics.model_choice import best_variogram, fit_kriging
from cpt_mapper.algorithms.geostatistics.observations import Observations
from cpt_mapper.algorithms.geostatistics.sample_variogram import sample_variogram
from cpt_mapper.algorithms.geostatistics.validation import cross_validate
from cpt_mapper.algorithms.geostatistics.variogram import MODELS, Variogram

from helpers import csv_numbers

SPHERICAL = Variogram("spherical", 0.1, 1.0, 400)


def field(count, seed=0, variogram=SPHERICAL):
    rng = np.random.default_rng(seed)
    points = rng.uniform(0, 1000, (count, 2))
    scaled = variogram.scaled(points)
    factor = np.linalg.cholesky(variogram.covariance(cdist(scaled, scaled)))
    return Observations.of(points, factor @ rng.normal(size=count))


def xy(table, names="xy"):
    return np.column_stack([table[name] for name in names])


@pytest.mark.parametrize("drift", ["none", "linear"])
@pytest.mark.parametrize("model", MODELS)
def test_matches_pykrige_with_anisotropy(model, drift):
    data = field(60)
    targets = np.vstack([field(200, 1).points, data.points[:3]])
    settings = {"anisotropy_scaling": 2.0, "anisotropy_angle": 90 - 30}
    parameters = {"nugget": 0.1, "psill": 1.0, "range": 400}
    peer = OrdinaryKriging if drift == "none" else UniversalKriging
    settings |= {} if drift == "none" else {"drift_terms": ["regional_linear"]}
    expected = peer(*data.points.T, data.values, model, parameters, **settings).execute(
        "points", *targets.T
    )
    ours = build_kriging(data, Variogram(model, 0.1, 1.0, 400, 30, 2.0), drift).predict(targets)
    assert_allclose(ours, expected, atol=1e-8)


def test_nearest_neighbours_match_pykrige():
    data, targets = field(150), field(100, 1).points
    peer = OrdinaryKriging(
        *data.points.T, data.values, "spherical", {"nugget": 0.1, "psill": 1.0, "range": 400}
    )
    expected = peer.execute("points", *targets.T, backend="loop", n_closest_points=12)
    assert_allclose(
        build_kriging(data, SPHERICAL, neighbours=12).predict(targets), expected, atol=1e-7
    )


def test_matches_gstat_on_meuse(shared):
    meuse, grid, answers, left_out, sample = (
        csv_numbers(shared / "geostat" / f"{name}.csv")
        for name in (
            "meuse",
            "meuse_grid",
            "gstat_meuse_kriging",
            "gstat_meuse_loo_ok",
            "gstat_meuse_variogram_logzinc",
        )
    )
    data = Observations.of(xy(meuse), np.log(meuse["zinc"]))
    ordinary = build_kriging(data, Variogram("spherical", 0.05, 0.59, 897))
    assert_allclose(
        ordinary.leave_one_out(), [left_out["var1pred"], left_out["var1var"]], atol=1e-9
    )

    drifting = Observations.of(data.points, data.values, covariates=np.sqrt(meuse["dist"])[:, None])
    external = build_kriging(drifting, Variogram("spherical", 0.08, 0.15, 870))
    assert_allclose(
        external.predict(xy(grid), np.sqrt(grid["dist"])[:, None]),
        [answers["ked"], answers["ked_var"]],
        atol=1e-6,
    )

    ours = sample_variogram(data.points, data.values)
    assert_allclose(
        [ours.pairs, ours.distance, ours.semivariance],
        [sample[n] for n in ("np", "dist", "gamma")],
        atol=1e-6,
    )


@pytest.mark.parametrize(
    ("train", "test", "axes", "name", "gstat"),
    [
        ("sic97_obs", "sic97_full", "XY", "rainfall", 55.08),
        ("jura_pred", "jura_val", ["Xloc", "Yloc"], "Co", 2.491),
        ("walker_sample", "walker_exhaustive", "XY", "V", 150.6),
    ],
)
def test_automatic_fit_predicts_as_well_as_gstats(shared, train, test, axes, name, gstat):
    train, test = (csv_numbers(shared / "geostat" / f"{file}.csv") for file in (train, test))
    test = test[cdist(xy(test, axes), xy(train, axes)).min(axis=1) > 0]
    predicted, _ = fit_kriging(Observations.of(xy(train, axes), train[name])).kriging.predict(
        xy(test, axes)
    )
    assert np.sqrt(np.mean((predicted - test[name]) ** 2)) < 1.02 * gstat


@given(
    st.integers(0, 99), st.sampled_from(["none", "linear", "quadratic"]), st.sampled_from([0, 10])
)
def test_leave_one_out_equals_really_leaving_out(seed, drift, neighbours):
    plain = field(25, seed)
    data = Observations.of(
        plain.points, plain.values, np.random.default_rng(seed).uniform(0, 0.2, 25)
    )
    mean, variance = build_kriging(data, SPHERICAL, drift, neighbours).leave_one_out()
    rest = build_kriging(data.take(np.arange(1, 25)), SPHERICAL, drift, neighbours)
    assert_allclose(np.ravel(rest.predict(data.points[:1])), [mean[0], variance[0]], rtol=1e-5)


def test_a_known_variogram_is_recovered_and_its_intervals_hold():
    data, options = field(900, 3), KrigingOptions(("spherical",))
    model, _ = best_variogram(data, options, Progress())
    assert [model.nugget, model.partial_sill / model.range] == pytest.approx(
        [0.1, 1 / 400], rel=0.3
    )
    fitted, lags = fit_kriging(data, options), np.array([20.0, 50, 100])
    assert_allclose(fitted.kriging.variogram.semivariance(lags), SPHERICAL.semivariance(lags), 0.2)
    assert fitted.validation.coverage == pytest.approx(0.9, abs=0.03)


def test_a_quadratic_trend_is_reproduced():
    def trend(points):
        return 3 + points @ [0.01, -0.02] + 1e-5 * points[:, 0] * points[:, 1]

    points, targets = field(40).points, field(50, 1).points
    far = np.array([500_000, 5_800_000])
    kriging = build_kriging(Observations.of(points + far, trend(points)), SPHERICAL, "quadratic")
    assert_allclose(kriging.predict(targets + far)[0], trend(targets), atol=1e-7)


def test_azimuth_90_stretches_east_west():
    data = Observations.of([[0, 0], [900, 900], [-900, 900], [0, -900]], [1, 0, 0, 0])
    east, north = build_kriging(data, Variogram("spherical", 0, 1, 400, 90, 4)).predict(
        np.array([[90.0, 0], [0, 90]])
    )[0]
    assert east > north + 0.3


def test_a_gaussian_model_without_a_nugget_is_stable():
    points, targets = field(400).points, field(200, 1).points * 0.8 + 100
    kriging = build_kriging(
        Observations.of(points, np.sin(points[:, 0] / 200)), Variogram("gaussian", 0, 1, 800)
    )
    assert_allclose(kriging.predict(targets)[0], np.sin(targets[:, 0] / 200), atol=0.01)


def test_patches_match_the_global_answer_and_show_no_seam():
    data = field(1500)
    line = np.column_stack([np.linspace(-20, 1020, 5000), np.linspace(100, 900, 5000)])
    patches = build_kriging(data, SPHERICAL, "linear")
    whole = build_kriging(data, SPHERICAL, "linear", neighbours=-1)
    difference = patches.predict(line)[0] - whole.predict(line)[0]
    assert np.sqrt(np.mean(difference**2)) < 0.05
    assert np.abs(np.diff(difference)).max() < 0.005
    assert_allclose(patches.predict(data.points)[0], data.values, atol=1e-8)
    scores = [cross_validate(kriging, Progress())[0].rmse for kriging in (patches, whole)]
    assert scores[0] == pytest.approx(scores[1], rel=0.01)


@pytest.mark.parametrize(("count", "cell"), [(100, 1.1), (7000, 5.0)])
def test_large_jobs_use_every_point_in_bounded_memory(count, cell):
    points = np.random.default_rng(0).uniform(0, 1000, (count, 2))
    data = Observations.of(points, np.sin(points[:, 0] / 200))
    tracemalloc.start()
    result = krige_map(data, "z", KrigingOptions(("spherical",)), MapRequest(cell), Progress())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(result.fitted.kriging.data) == count
    assert peak < 150e6


@pytest.mark.parametrize(
    "values", [np.random.default_rng(0).normal(size=80), np.arange(80) % 20 == 0]
)
def test_values_without_structure_are_called_so(values):
    progress = Progress()
    krige_map(
        Observations.of(field(80).points, values), "z", KrigingOptions(), MapRequest(50), progress
    )
    assert "no spatial structure" in " ".join(progress.notes)


@pytest.mark.parametrize("drift", ["linear", "quadratic"])
@pytest.mark.parametrize(("width", "bend"), [(0, 0), (2, 0), (2, 300)])
def test_no_drift_is_fitted_across_a_corridor(drift, width, bend):
    rng, along = np.random.default_rng(1), np.linspace(-1, 1, 40)
    points = np.column_stack([1500 * along, bend * along**2 + rng.normal(0, width, 40)])
    points = points @ np.array([[0.6, 0.8], [-0.8, 0.6]])
    values = 1 + 1.5 * along + rng.normal(0, 0.3, 40)
    request = MapRequest(20, max_distance=150)
    result = krige_map(
        Observations.of(points, values), "z", KrigingOptions(drift=drift), request, Progress()
    )
    assert values.min() - 0.5 < np.nanmin(result.mean.bands) < 0
    assert values.max() + 0.5 > np.nanmax(result.mean.bands) > 2


def test_too_few_points_cannot_fix_a_drift():
    with pytest.raises(CptError, match="too few"):
        fit_kriging(field(6), KrigingOptions(drift="quadratic"))


def test_a_bound_acts_as_a_truncated_normal():
    from scipy.stats import truncnorm

    data = field(12)
    target, limit = data.points[:1], 1.5
    (mean,), (variance,) = build_kriging(data.take(np.arange(1, 12)), SPHERICAL).predict(target)
    bounded = Observations.of(data.points, np.append(limit, data.values[1:]))
    measured = as_measurements(bounded, np.eye(12)[0], SPHERICAL, Progress())
    kriging = build_kriging(measured, SPHERICAL)
    expected = truncnorm.stats((limit - mean) / variance**0.5, np.inf, mean, variance**0.5)
    assert_allclose(np.ravel(kriging.predict(target)), expected, rtol=1e-3)


def test_contour_levels_are_round_and_limited():
    assert band_edges(np.array([-12.93, np.nan, -10.4])).tolist() == pytest.approx(
        np.arange(-13, -10.3, 0.2)
    )
    with pytest.raises(CptError, match="past the limit"):
        band_edges(np.array([0.0, 10.0]), 1e-6)
