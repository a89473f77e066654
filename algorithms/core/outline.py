"""The outline of a site's holes, beyond which any prediction is an extrapolation."""

from importlib import import_module

import numpy as np
import shapely
from shapely.geometry import LineString, box
from shapely.geometry.base import BaseGeometry
from shapely.prepared import prep

from .spacing import usual_spacing
from .table import Array

# shapely 1.8, which Debian 12 has, keeps it elsewhere.
_contains_xy = getattr(shapely, "contains_xy", None) or import_module("shapely.vectorized").contains


def convex_outline(holes: Array, margin: float) -> BaseGeometry:
    """The convex hull of some positions, widened by a margin. Both are in metres."""
    # A line through the holes has their hull, and is built with no Python call per point.
    return LineString(np.vstack([holes, holes[:1]])).convex_hull.buffer(margin)


def contains(area: BaseGeometry, points: Array) -> Array:
    """Which of some rows of x and y lie inside a polygon."""
    return np.asarray(_contains_xy(area, *np.ascontiguousarray(points.T)), dtype=bool)


def touches_cells(area: BaseGeometry, centres: Array, size: float) -> Array:
    """Which square cells share some ground with a polygon, and not just an edge."""
    is_touched, half, prepared = contains(area, centres), size * (0.5 - 1e-6), prep(area)
    outside = np.flatnonzero(~is_touched)
    # Half a cell's diagonal, with room for the buffer's straight sides
    rim = outside[contains(area.buffer(0.75 * size), centres[outside])]
    is_touched[rim] = [
        prepared.intersects(box(x - half, y - half, x + half, y + half))
        for x, y in centres[rim].tolist()
    ]
    return is_touched


def is_beyond_outline(holes: Array, points: Array) -> Array:
    """Which points lie outside the holes' hull by more than the holes' usual spacing."""
    return ~contains(convex_outline(holes, usual_spacing(holes)), points)
