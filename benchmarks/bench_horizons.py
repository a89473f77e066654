"""Units and surfaces against known truth and logged cores, beside the published picker."""

import numpy as np

from cpt_mapper.algorithms.core.errors import CptError
from cpt_mapper.algorithms.core.grid import MapRequest
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.examplesite.geology import ORIGIN
from cpt_mapper.algorithms.examplesite.survey import example_site
from cpt_mapper.algorithms.geostatistics.variogram import Z90
from cpt_mapper.algorithms.groundmodel.building import build_model
from cpt_mapper.algorithms.groundmodel.surfaces import fit_surfaces
from cpt_mapper.algorithms.groundmodel.volumes import unit_volumes
from cpt_mapper.algorithms.stratigraphy.single_horizon import pick_by_density, two_ic_classes
from cpt_mapper.algorithms.stratigraphy.units import find_units

from helpers import SHARED, csv_numbers, real_soundings

# The picker's constants were set on seeds below 100.
SEEDS = range(2000, 2040)


def rmse(errors):
    return float(np.sqrt(np.nanmean(np.square(errors))))


def published_picks(soundings):
    classes, _ = two_ic_classes(soundings, "mixture", 3, 1, Progress())
    return pick_by_density(soundings, classes, 3, "horizon").picks


def example_sites():
    right, errors, covered, volumes_covered = 0, [], [], []
    for seed in SEEDS:
        site = example_site((40, 60, 100)[seed % 3], seed)
        picks = find_units(site.soundings()).picks
        truth = site.geology.horizons(picks.xy)
        if len(truth) != len(picks.names):
            continue
        right += 1
        errors += list(np.abs(picks.elevation - truth)[np.isfinite(picks.elevation)])
        surfaces = fit_surfaces(picks)
        points = ORIGIN + np.random.default_rng(seed).uniform(0, 1, (1000, 2)) * site.geology.size
        for level, true in zip(
            surfaces.at(points).levels, site.geology.horizons(points), strict=True
        ):
            covered.append(np.mean(np.abs(level.mean - true) <= Z90 * np.sqrt(level.variance)))
        model = build_model(surfaces, MapRequest(20))
        cells = model.elevation.grid.centres(np.flatnonzero(np.isfinite(model.elevation.bands[0])))
        true = (
            -np.diff([site.geology.ground(cells), *site.geology.horizons(cells)], axis=0).sum(
                axis=1
            )
            * 20**2
        )
        volumes = unit_volumes(model, Progress())
        volumes_covered += list((volumes["volume_p05"] <= true) & (true <= volumes["volume_p95"]))
    errors = np.array(errors)
    print(f"  Right unit count: {right} of {len(SEEDS)} sites (target 9 in 10)")
    print(
        f"  Picks within 0.25 m: {np.mean(errors <= 0.25):.1%} (90%); within 1 m: "
        f"{np.mean(errors <= 1):.1%} (99%)"
    )
    print(
        f"  90% intervals cover {np.mean(covered):.1%} of the surfaces (85-95%), "
        f"{np.mean(volumes_covered):.0%} of volumes"
    )


def two_unit_sites():
    ours, theirs = [], []
    for seed in SEEDS[:12]:
        site = example_site(40, seed, unit_count=2)
        soundings = site.soundings()
        try:
            published = published_picks(soundings).elevation[0]
        except CptError:
            continue
        truth, both = site.geology.horizons(soundings.xy)[0], np.isfinite(published)
        theirs += list((published - truth)[both])
        ours += list((find_units(soundings, 2).picks.elevation[0] - truth)[both])
    print(
        f"  Two units, {len(ours)} picks: RMSE {rmse(ours):.2f} m; the paper's picker "
        f"{rmse(theirs):.2f} m (target half)"
    )


def kai_tak():
    cores, soundings = (
        csv_numbers(SHARED / "expected/kaitak_base_of_marine_deposits.csv"),
        real_soundings("kaitak"),
    )
    for name, picks in (
        ("Find units", find_units(soundings).picks),
        ("The paper's picker", published_picks(soundings)),
    ):
        column = fit_surfaces(picks).at(np.column_stack([cores["x"], cores["y"]]))
        level = column.levels[0].mean
        errors, r = (
            level - cores["elevation"],
            np.corrcoef(column.ground.mean - level, cores["depth"])[0, 1],
        )
        print(
            f"  Kai Tak, {name}: RMSE {rmse(errors):.2f} m (1.85), mean {errors.mean():+.2f} m, "
            f"depth r {r:.2f} (0.35)"
        )


def stability():
    soundings = real_soundings("amsterdam")
    whole, shares = find_units(soundings).picks, []
    for seed in SEEDS[:10]:
        kept = np.random.default_rng(seed).permutation(len(soundings)) >= len(soundings) // 5
        part = find_units(soundings.select(kept)).picks
        if len(part.names) == len(whole.names):
            before = whole.elevation[:, kept]
            shares.append(np.mean(np.abs(part.elevation - before)[np.isfinite(before)] < 0.2))
    print(f"  Amsterdam less a fifth: the same units in {len(shares)} of 10 draws")
    print(
        f"  Picks that move under 0.2 m: {np.mean(shares):.1%}, at worst {min(shares):.1%} (target "
        "95%)"
    )


def main():
    example_sites()
    two_unit_sites()
    kai_tak()
    stability()
