"""The outline of a site's holes, beyond which any prediction is an extrapolation."""

import numpy as np
from scipy.spatial import ConvexHull, cKDTree

from .folds import spots
from .table import Array

# Corners of the polygon that stands for a circle. Its sides fall 0.5% short of the radius.
_CORNERS = 32


def nearest_distances(points: Array) -> Array:
    """From each point to the next."""
    return np.asarray(cKDTree(points).query(points, [2])[0][:, 0])


def usual_spacing(holes: Array) -> float:
    """The usual distance from one spot to the next."""
    places = holes[np.unique(spots(holes), return_index=True)[1]]
    return float(np.median(nearest_distances(places))) if len(places) > 1 else 50.0


class Outline:
    """The convex hull of some holes, widened by a margin in metres with round corners."""

    def __init__(self, holes: Array, margin: float) -> None:
        self._origin = holes[0]
        angles = np.arange(_CORNERS) * 2 * np.pi / _CORNERS
        circle = margin * np.column_stack([np.cos(angles), np.sin(angles)])
        # Four points around each hole have a hull even where the holes lie on one line.
        spread = ((holes - self._origin)[:, None] + circle[:: _CORNERS // 4]).reshape(-1, 2)
        corners = np.unique(ConvexHull(spread).vertices // 4)
        rim = (holes[corners] - self._origin)[:, None] + circle
        self._sides = ConvexHull(rim.reshape(-1, 2)).equations

    def contains(self, points: Array) -> Array:
        x, y = (points - self._origin).T
        inside = np.ones(len(points), dtype=bool)
        for east, north, offset in self._sides.tolist():
            inside &= x * east + y * north <= -offset
        return inside


def is_beyond_outline(holes: Array, points: Array) -> Array:
    """By more than the holes' usual spacing."""
    return ~Outline(holes, usual_spacing(holes)).contains(points)
