"""How often 90% intervals hold the truth, beside kriging with the one best-fitting variogram."""

import numpy as np
from scipy.spatial import Delaunay

from cpt_mapper.algorithms.core.grid import MapRequest
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.geostatistics.kriging import KrigingOptions, build_kriging
from cpt_mapper.algorithms.geostatistics.model_choice import best_variogram, fit_kriging
from cpt_mapper.algorithms.geostatistics.observations import Observations
from cpt_mapper.algorithms.geostatistics.variogram import Z90
from cpt_mapper.algorithms.groundmodel.building import build_model
from cpt_mapper.algorithms.groundmodel.surfaces import fit_surfaces
from cpt_mapper.algorithms.groundmodel.volumes import unit_volumes

from helpers import SHARED, csv_numbers
from made_surfaces import clustered, cone_picks, random_surface, scattered, within

SITES = 200
REAL = {
    "Kai Tak cores": ("expected/kaitak_base_of_marine_deposits", "x", "y", "elevation"),
    "SIC97 rainfall": ("geostat/sic97_full", "X", "Y", "rainfall"),
    "jura cobalt": ("geostat/jura_pred", "Xloc", "Yloc", "Co"),
    "Walker Lake": ("geostat/walker_sample", "X", "Y", "V"),
}


def is_covered(estimate, truth):
    return np.abs(estimate[0] - truth) <= Z90 * np.sqrt(estimate[1])


def both_krigings(data):
    best, _ = best_variogram(data, KrigingOptions(), Progress())
    return fit_kriging(data).kriging, build_kriging(data, best)


def made_sites(layout, count):
    shares = []
    for seed in range(SITES):
        rng = np.random.default_rng([2027, seed])
        xy, truth = layout(rng, count), random_surface(rng)
        picked = truth(xy) + rng.normal(0, 0.04, count) + rng.normal(0, 0.03)
        surfaces, places = fit_surfaces(cone_picks(xy, picked)), within(rng, xy)
        level = surfaces.at(places).levels[0]
        estimates = [k.predict(places) for k in both_krigings(Observations.of(xy, truth(xy)))]
        model = build_model(surfaces, MapRequest(10))
        cells = model.elevation.grid.centres(np.flatnonzero(np.isfinite(model.elevation.bands[0])))
        volumes, true_volume = unit_volumes(model, Progress()), -truth(cells).sum() * 10**2
        shares.append(
            [
                volumes["volume_p05"][0] <= true_volume <= volumes["volume_p95"][0],
                *(
                    is_covered(estimate, truth(places)).mean()
                    for estimate in ((level.mean, level.variance), *estimates)
                ),
            ]
        )
    volume, surface, kriged, one = np.mean(shares, axis=0)
    print(
        f"  {count} {layout.__name__} holes: surface {surface:.0%} (worst twentieth under "
        f"{np.quantile(shares, 0.05, axis=0)[1]:.0%}), volume {volume:.0%}, Krige {kriged:.0%}; "
        f"one variogram {one:.0%}"
    )


def real_sites(name, file, x, y, value):
    table, scores = csv_numbers(SHARED / f"{file}.csv"), []
    points = Observations.of(np.column_stack([table[x], table[y]]), table[value])
    points = points.cleaned(Progress())
    for count in (6, 15):
        covered = []
        for seed in range(SITES):
            order = np.random.default_rng([2027, seed]).permutation(len(points))
            data, rest = points.take(order[:count]), order[count:]
            hidden = points.take(rest[Delaunay(data.points).find_simplex(points.points[rest]) >= 0])
            covered.append(
                [is_covered(k.predict(hidden.points), hidden.values) for k in both_krigings(data)]
            )
        kriged, one = np.concatenate(covered, axis=1).mean(axis=1)
        scores.append(f"from {count} points {kriged:.0%} (one variogram {one:.0%})")
    print(f"  {name}: {'; '.join(scores)}")


def main():
    for layout, count in ((scattered, 6), (scattered, 15), (scattered, 40), (clustered, 30)):
        made_sites(layout, count)
    for name, columns in REAL.items():
        real_sites(name, *columns)
