"""Boreholes and samples beside soundings."""

import numpy as np
from scipy.spatial import cKDTree

from .soundings import Soundings
from .table import Array, as_text

# A sample has a reading if one lies this close to its level.
_SAME_LEVEL = 0.25


def nearest_soundings(
    soundings: Soundings, ids: Array, xy: Array, reach: float
) -> tuple[Array, Array]:
    """For each point, the nearest sounding within reach (or -1), and its distance.

    Where either has no position, the same id counts as the same place.
    """
    hole, distance = np.full(len(xy), -1), np.full(len(xy), np.nan)
    located, placed = np.flatnonzero(np.isfinite(soundings.xy[:, 0])), np.isfinite(xy[:, 0])
    if len(located):
        distance[placed], nearest = cKDTree(soundings.xy[located]).query(xy[placed])
        hole[placed] = np.where(distance[placed] <= reach, located[nearest], -1)
    index = {name: i for i, name in enumerate(soundings.ids)}
    for row, name in enumerate(map(as_text, ids)):
        if name in index:
            apart = np.hypot(*(xy[row] - soundings.xy[index[name]]))
            if not apart > reach:
                hole[row], distance[row] = index[name], np.nan_to_num(apart)
    return hole, distance


def depths_in(soundings: Soundings, hole: Array, elevation: Array, depth: Array) -> Array:
    """Where a level of a borehole lies in a sounding: by elevation, or else by depth."""
    by_level = soundings.ground_level[hole] - elevation
    return np.where(np.isfinite(by_level), by_level, depth)


def readings_at(soundings: Soundings, hole: Array, depth: Array) -> Array:
    """The row of the reading at each depth of each sounding, or -1."""
    stride = 2 * float(np.abs(soundings["depth"]).max()) + 1e3
    along, wanted = (
        soundings.hole * stride + soundings["depth"],
        hole * stride + np.nan_to_num(depth, nan=-500),
    )
    rows = np.interp(wanted, along, np.arange(len(along))).round().astype(int)
    return np.where((hole >= 0) & (np.abs(along[rows] - wanted) <= _SAME_LEVEL), rows, -1)
