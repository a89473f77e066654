"""Surfaces keep to their picks, intervals hold, and maps stop where the data do."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist
from scipy.stats import t as student

from cpt_mapper.algorithms.core.grid import MapRequest
from cpt_mapper.algorithms.core.outline import is_beyond_outline
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.geostatistics.averaged_variogram import AveragedVariogram
from cpt_mapper.algorithms.geostatistics.elevation import with_retests_joined
from cpt_mapper.algorithms.geostatistics.fitting import Constraints
from cpt_mapper.algorithms.geostatistics.kriging import KrigingOptions, build_kriging
from cpt_mapper.algorithms.geostatistics.mapping import krige_map
from cpt_mapper.algorithms.geostatistics.model_choice import best_variogram, fit_kriging
from cpt_mapper.algorithms.geostatistics.observations import Observations
from cpt_mapper.algorithms.geostatistics.variogram import MATERN, MODELS, Z90, Variogram
from cpt_mapper.algorithms.groundmodel.building import build_model
from cpt_mapper.algorithms.groundmodel.siting import propose_locations
from cpt_mapper.algorithms.groundmodel.surfaces import fit_surfaces
from cpt_mapper.algorithms.groundmodel.volumes import unit_volumes
from cpt_mapper.algorithms.stratigraphy.units import find_units

from helpers import csv_numbers, real_soundings
from made_surfaces import clustered, cone_picks, random_surface, scattered, within


def first_level(surfaces, points):
    level = surfaces.at(points).levels[0]
    return level.mean, level.variance


def share_covered(estimate, truth):
    return np.mean(np.abs(estimate[0] - truth) <= Z90 * np.sqrt(estimate[1]))


def by_best_variogram(data):
    return build_kriging(data, best_variogram(data, KrigingOptions(), Progress())[0])


def test_one_hole_in_a_channel_does_not_pull_the_surface_down():
    rng = np.random.default_rng(0)
    xy, level = scattered(rng, 30), np.append(-14, rng.normal(-5, 0.04, 29))
    surfaces = fit_surfaces(cone_picks(xy, level, end=-12))
    at_holes, _ = first_level(surfaces, xy)
    assert at_holes[0] <= -12
    assert_allclose(at_holes[1:], level[1:], atol=0.08)
    between, variance = first_level(surfaces, within(rng, xy))
    assert np.median(between) == pytest.approx(-5, abs=0.4)
    assert 0.5 < np.median(np.sqrt(variance)) < 2.5


def test_a_dipping_bed_that_pinches_out_is_followed():
    rng = np.random.default_rng(0)
    xy = scattered(rng, 50)
    surfaces = fit_surfaces(cone_picks(xy, 8 - 0.1 * xy[:, 0] + rng.normal(0, 0.03, 50), end=-25))
    places = within(rng, xy)
    assert_allclose(
        first_level(surfaces, places)[0], np.minimum(8 - 0.1 * places[:, 0], 0), atol=0.2
    )


def test_shallow_soundings_do_not_push_a_deep_horizon_away():
    xy = scattered(np.random.default_rng(0), 6)
    picks = cone_picks(xy, np.full(6, -27.0), end=np.array([-30, -6, -6, -24.5, -24, -21]))
    assert_allclose(first_level(fit_surfaces(picks), xy)[0], -27, atol=2)


def test_a_retest_that_disagrees_does_not_roughen_the_whole_surface():
    rng = np.random.default_rng(0)
    xy = scattered(rng, 50)
    level, places, progress = -4 + np.sin(xy[:, 0] / 90), within(rng, xy), Progress()
    plain = first_level(fit_surfaces(cone_picks(xy, level)), places)
    picks = cone_picks(np.vstack([xy, xy[0] + 0.3]), np.append(level, 1.0))
    assert_allclose(first_level(fit_surfaces(picks, None, progress), places), plain, atol=0.01)
    assert "disagree on 'Horizon 1': H0, H50." in " ".join(progress.notes)
    picks.source[0, 50] = "manual"
    assert first_level(fit_surfaces(picks), picks.xy[50:])[0] == pytest.approx(0, abs=0.021)


@given(st.integers(0, 9999), st.integers(4, 40), st.sampled_from([scattered, clustered]))
def test_no_surface_contradicts_its_picks(seed, count, layout):
    rng = np.random.default_rng(seed)
    xy = layout(rng, count)
    level = random_surface(rng)(xy) + rng.choice([30, 38])
    level += rng.choice([0, 0, 0, 0, -9, 5], count)
    end, sd = rng.choice([-4.0, -11, -60], count), rng.choice([0.03, 0.1, 1], count)
    level[0], end[0] = -8, -60
    assume((with_retests_joined(xy) == xy).all())
    picks = cone_picks(xy, level, end, sd)
    mapped, status = first_level(fit_surfaces(picks), xy)[0], picks.status[0]
    assert (np.abs(mapped - level) <= 2 * sd + 1e-3)[status == "found"].all()
    assert (mapped <= end + 0.021)[status == "not_reached"].all()
    assert (mapped >= -0.021)[status == "absent"].all()


@pytest.mark.parametrize(("layout", "count"), [(scattered, 6), (scattered, 15), (clustered, 30)])
def test_intervals_hold_with_few_holes(layout, count):
    shares = []
    for seed in range(50):
        rng = np.random.default_rng([1, seed])
        xy, truth = layout(rng, count), random_surface(rng)
        places, data = within(rng, xy), Observations.of(xy, truth(xy))
        estimates = (
            first_level(
                fit_surfaces(cone_picks(xy, truth(xy) + rng.normal(0, 0.04, count))), places
            ),
            fit_kriging(data).kriging.predict(places),
            by_best_variogram(data).predict(places),
        )
        shares.append([share_covered(estimate, truth(places)) for estimate in estimates])
    surface, kriged, with_one_variogram = np.mean(shares, axis=0)
    assert 0.85 <= min(surface, kriged) <= max(surface, kriged) <= 0.96
    assert with_one_variogram < (0.85 if count == 6 else min(surface, kriged) - 0.03)


def test_intervals_hold_among_real_cores(shared):
    cores = csv_numbers(shared / "expected/kaitak_base_of_marine_deposits.csv")
    everything = Observations.of(np.column_stack([cores["x"], cores["y"]]), cores["elevation"])
    shares = []
    for seed in range(40):
        order = np.random.default_rng(seed).permutation(len(everything))
        data, hidden = everything.take(order[:6]), everything.take(order[6:])
        krigings = fit_kriging(data).kriging, by_best_variogram(data)
        shares.append([share_covered(k.predict(hidden.points), hidden.values) for k in krigings])
    averaged, with_one_variogram = np.mean(shares, axis=0)
    assert with_one_variogram < 0.8 < 0.85 < averaged < 0.96


def test_volume_intervals_hold():
    is_covered = []
    for seed in range(60):
        rng = np.random.default_rng([2, seed])
        xy, truth = scattered(rng, (6, 15, 40)[seed % 3]), random_surface(rng)
        level = truth(xy) + rng.normal(0, 0.04, len(xy)) + rng.normal(0, 0.03)
        model = build_model(fit_surfaces(cone_picks(xy, level)), MapRequest(25))
        cells = model.elevation.grid.centres(np.flatnonzero(np.isfinite(model.elevation.bands[0])))
        volumes, true_volume = unit_volumes(model, Progress()), -truth(cells).sum() * 25**2
        is_covered.append(volumes["volume_p05"][0] <= true_volume <= volumes["volume_p95"][0])
    assert 0.83 <= np.mean(is_covered) <= 0.97


def test_uncorrelated_values_get_students_prediction_interval():
    rng = np.random.default_rng(0)
    data = Observations.of(scattered(rng, 5), rng.normal(size=5))
    options = KrigingOptions(("spherical",), fixed=Constraints(nugget=0, range=0.01))
    mean, variance = fit_kriging(data, options).kriging.predict(np.array([[250.0, 250]]))
    half_width = student.ppf(0.95, 4) * data.values.std(ddof=1) * np.sqrt(1 + 1 / 5)
    assert_allclose([mean[0], Z90 * np.sqrt(variance[0])], [data.values.mean(), half_width], 1e-6)


def test_an_averaged_variogram_is_the_sum_of_its_parts():
    parts = [
        Variogram(model, 0, sill, reach)
        for model, sill, reach in zip(
            (*MODELS, MATERN), (1, 2, 3, 4), (5, 900, 60, 300), strict=True
        )
    ]
    distance = np.append(0, np.geomspace(0.01, 9000, 500))
    expected = 0.5 * (distance > 0) + sum(part.semivariance(distance) for part in parts)
    assert_allclose(
        AveragedVariogram.of(parts, 0.5, parts[0]).semivariance(distance), expected, 0, 2e-4
    )


def test_a_dip_acts_as_a_random_plane():
    rng = np.random.default_rng(0)
    data, targets = Observations.of(scattered(rng, 9), rng.normal(size=9)), scattered(rng, 20)
    plain = Variogram("exponential", 0, 1, 200)
    dipping = replace(AveragedVariogram.of([plain], 0, plain), dip_sd=0.004)

    def semivariance(a, b):
        return plain.semivariance(cdist(a, b)) + (0.004 * cdist(a, b)) ** 2 / 2

    system = np.block([[semivariance(data.points, data.points), np.ones((9, 1))], [np.ones(9), 0]])
    right = np.vstack([semivariance(data.points, targets), np.ones(20)])
    weights = np.linalg.solve(system, right)
    expected = data.values @ weights[:9], (weights * right).sum(axis=0)
    assert_allclose(build_kriging(data, dipping).predict(targets), expected, atol=1e-5)


@pytest.mark.parametrize("count", [48, 1200])
def test_the_reported_error_of_clusters_is_that_of_the_map(count):
    reported, true, left_out_alone = [], [], []
    for seed in range(8 if count < 100 else 2):
        rng = np.random.default_rng([3, seed])
        xy, truth = clustered(rng, count, 6), random_surface(rng)
        request, data = MapRequest(10), Observations.of(xy, truth(xy))
        result = krige_map(data, "z", KrigingOptions(("exponential",)), request, Progress())
        cells = np.flatnonzero(np.isfinite(result.mean.bands))
        errors = result.mean.bands.ravel()[cells] - truth(result.mean.grid.centres(cells))
        reported.append(result.rmse)
        true.append(np.sqrt(np.mean(errors**2)))
        left_out_alone.append(np.std(result.fitted.kriging.leave_one_out()[0] - data.values))
    assert np.mean(left_out_alone) < 0.5 * np.mean(true)
    assert 0.5 < np.mean(reported) / np.mean(true) < 2


def test_a_place_past_the_end_of_a_line_of_holes_is_outside():
    along = np.linspace(0, 3000, 40)
    for width in (0, 0.5, 10):
        holes = np.column_stack([along, np.random.default_rng(0).normal(0, width, 40)])
        places = np.array([[5000, 0], [-2000, 0], [1500, 300], [3040, 0], [1500, 40]])
        assert is_beyond_outline(holes, places).tolist() == [True, True, True, False, False]


def test_the_map_of_a_dyke_stays_beside_it():
    rng = np.random.default_rng(0)
    xy = np.linspace(0, 2000, 60)[:, None] + rng.normal(0, 3, (60, 2))
    model = build_model(fit_surfaces(cone_picks(xy, random_surface(rng)(xy))))
    cells = model.elevation.grid.centres(np.flatnonzero(np.isfinite(model.elevation.bands[0])))
    assert 10 < np.abs(cells[:, 0] - cells[:, 1]).max() / np.sqrt(2) < 70


def test_editing_picks_leaves_the_mapped_area_as_it_is():
    rng = np.random.default_rng(0)
    xy = np.vstack([clustered(rng, 30), scattered(rng, 6)])
    level = random_surface(rng)(xy)
    before, after = (
        build_model(fit_surfaces(cone_picks(xy, own)), MapRequest(10)).elevation.bands
        for own in (level, level + 9 * (np.arange(36) % 9 == 0))
    )
    assert (np.isnan(before) == np.isnan(after)).all() and np.isnan(before).any()


@pytest.mark.parametrize(("untested", "is_filled"), [(10, True), (20, False)])
def test_an_automatic_map_leaves_wide_gaps_blank_but_no_specks(untested, is_filled):
    """The map reaches 15 m from a hole, and the narrow gap's centre is 15.8 m from any."""
    xy = np.mgrid[-95:100:10, -95:100:10].reshape(2, -1).T.astype(float)
    area = MapRequest(0.5).area_around(xy[np.hypot(*xy.T) > untested], 4, Progress(), informed=15)
    mapped = area.grid.centres(area.cells(slice(0, area.grid.width * area.grid.height)))
    assert area.reach == 15 and (np.hypot(*mapped.T).min() < 0.5) == is_filled


def test_the_map_of_alameda_keeps_to_its_soundings(shared):
    picks = find_units(real_soundings("alameda")).picks
    levels = build_model(fit_surfaces(picks)).elevation
    area = np.isfinite(levels.bands[0]).sum() * levels.grid.cell**2
    assert 0.8 < area / ConvexHull(picks.xy).volume < 1.45


def test_the_gains_of_further_soundings_never_pass_the_whole_variance():
    xy = scattered(np.random.default_rng(0), 12)
    surfaces = fit_surfaces(cone_picks(xy, 14 - 0.04 * xy[:, 0] + np.sin(xy[:, 1] / 50)))
    columns = propose_locations(surfaces, [0], 10, MapRequest(10), None, 0, Progress()).columns
    assert columns["gain"].sum() < 1
    assert (np.diff(columns["sd_after"]) < 0).all() and columns["sd_after"][-1] > 0
