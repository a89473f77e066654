"""Choosing the units: start with too many, then merge and split while that pays."""

from itertools import pairwise

import numpy as np

from ..core.parallel import map_jobs
from ..core.progress import Progress
from ..core.table import Array
from ..geostatistics.patches import split_space
from .expectations import expected_depths
from .profiles import BIN, Profiles
from .segmentation import Segmentation, settle, thicknesses
from .starts import first_guesses

MOST_AUTOMATIC_UNITS = 10
MOST_UNITS = 30
# The evidence that a horizon must bring in each sounding that meets it. As it is asked of each,
# more soundings of the same ground do not bring more units.
_TOLL = 1.9
# A horizon that its neighbours cannot predict is a change of facies more than a surface to map.
_TOLL_PER_METRE_OF_MISFIT = 1.3
_TOLL_PER_HORIZON = 6.0
# A horizon that few soundings meet pays as if this share of them did.
_LEAST_SHARE = 0.5
_LEAST_THICKNESS = 0.8
_SEARCH_SOUNDINGS = 128
_SPARE_UNITS = 3
_SPLIT_ROUNDS = 4


def search_sample(profiles: Profiles) -> Array:
    """The holes to search in: all of them, or the longest from each part of a large site."""
    most = -(-len(profiles) // _SEARCH_SOUNDINGS)
    length = profiles.end - profiles.first
    return np.sort([rows[length[rows].argmax()] for rows, _, _ in split_space(profiles.xy, most)])


def search_units(profiles: Profiles, unit_count: int, progress: Progress) -> Segmentation:
    """With a `unit_count` of 0, the count is chosen too."""
    most = unit_count or MOST_AUTOMATIC_UNITS
    least = unit_count or 2

    def best_of(candidates: list[Array], passes: int, part: Progress) -> Segmentation:
        tried = map_jobs(lambda edges: settle(profiles, edges, passes, part), candidates, part)
        return settle(profiles, max(tried, key=merit).edges, 6, part)

    def merit(segmentation: Segmentation) -> float:
        return segmentation.score - _tolls(profiles, segmentation.edges)

    def prune(current: Segmentation, part: Progress) -> Segmentation:
        best = current if current.unit_count <= most else None
        misses = 0
        while current.unit_count > least and misses < 3:
            current = best_of(_merges(current.edges), 2, part)
            if current.unit_count <= most and (best is None or merit(current) > merit(best)):
                best, misses = current, 0
            elif best is not None:
                misses += 1
        return best or current

    guesses = first_guesses(profiles, max(most, 8) + _SPARE_UNITS)
    current = prune(best_of(guesses, 8, progress.part(0, 0.1)), progress.part(0.5, 0.5))
    for round_number in range(_SPLIT_ROUNDS):
        part = progress.part(*[0.6 + 0.1 * round_number] * 2)
        candidate = prune(best_of(_splits(profiles, current.edges), 4, part), part)
        if merit(candidate) <= merit(current) + 0.1 * len(profiles):
            break
        current = candidate
    return current


def _tolls(profiles: Profiles, edges: Array) -> float:
    thickness = thicknesses(profiles, edges)
    met = ((thickness[:-1] > 0) & (edges < profiles.end)).sum(axis=1)
    _, misfit = expected_depths(profiles, edges)
    rate = _TOLL + _TOLL_PER_METRE_OF_MISFIT * misfit
    tolls = rate * np.maximum(met, _LEAST_SHARE * len(profiles)) + _TOLL_PER_HORIZON
    # A unit too thin to map, such as the cone's passage from one soil to the next, pays dearly.
    present = np.maximum((thickness > 0).sum(axis=1), 1)
    shortfall = np.maximum(1 - BIN * thickness.sum(axis=1) / present / _LEAST_THICKNESS, 0)
    return float(tolls.sum() + 10 * (shortfall * present).sum())


def _merges(edges: Array) -> list[Array]:
    return [np.delete(edges, horizon, axis=0) for horizon in range(len(edges))]


def _splits(profiles: Profiles, edges: Array) -> list[Array]:
    """Each unit cut in two, near its top, and near its base."""
    bounds = np.vstack([profiles.first, edges, profiles.end])
    return [
        np.insert(edges, unit, np.round(top + share * (base - top)), axis=0)
        for unit, (top, base) in enumerate(pairwise(bounds))
        for share in (0.3, 0.7)
    ]
