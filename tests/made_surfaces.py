"""Random surfaces with a known truth, which follow none of the plugin's variogram models."""

import numpy as np
from scipy.spatial import Delaunay

from cpt_mapper.algorithms.core.table import text_array
from cpt_mapper.algorithms.stratigraphy.picks import Picks

SIDE = 500.0


def random_surface(rng):
    """Waves of many lengths. Its relief, roughness, dip and skew all differ from draw to draw."""
    length, smoothness = np.exp(rng.uniform(np.log(40), np.log(250))), rng.choice([0.7, 1.2, 3.0])
    stretch = np.sqrt(rng.chisquare(2 * smoothness, (200, 1)) / (2 * smoothness))
    waves, phases = rng.normal(0, 1 / length, (200, 2)) / stretch, rng.uniform(0, 2 * np.pi, 200)
    relief, dip = rng.uniform(0.4, 2.0), rng.normal(0, rng.choice([0, 0.004]), 2)
    skew = rng.choice([0, 0.15])

    def level(xy):
        field = np.cos(xy @ waves.T + phases).sum(axis=1) * np.sqrt(2 / 200)
        return -40 + relief * (field - skew * field**2) + (xy - SIDE / 2) @ dip

    return level


def scattered(rng, count):
    return rng.uniform(0, SIDE, (count, 2))


def clustered(rng, count, clusters=5):
    return np.resize(scattered(rng, clusters), (count, 2)) + rng.normal(0, 8, (count, 2))


def within(rng, holes, count=300):
    """Random places inside the holes' hull."""
    mesh = Delaunay(holes)
    corners = holes[mesh.simplices]
    (ax, ay), (bx, by) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    area = np.abs(ax * by - ay * bx)
    chosen = corners[rng.choice(len(area), count, p=area / area.sum())]
    return np.einsum("nk,nkj->nj", rng.dirichlet([1, 1, 1], count), chosen)


def cone_picks(xy, level, end=-np.inf, sd=0.04):
    """One horizon under ground at 0 m, as soundings that stop at `end` would pick it."""
    status = np.select([level >= 0, level < end], ["absent", "not_reached"], "found")
    columns = {
        "hole_id": text_array([f"H{i}" for i in range(len(xy))]),
        "horizon": np.ones(len(xy)),
        "elevation": np.where(level < end, np.nan, np.minimum(level, 0)),
        "bound": np.where(level < end, end, np.nan),
        "ground_level": np.zeros(len(xy)),
        "sd": np.where(level < end, np.nan, sd),
        "status": status.astype(object),
        "source": text_array(["auto"] * len(xy)),
    }
    return Picks.from_table(columns, xy)
