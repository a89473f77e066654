"""The outline of a site's holes, beyond which any prediction is an extrapolation."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError, cKDTree

from .cross_validation import spots
from .table import Array


def usual_spacing(holes: Array) -> float:
    """The usual distance from one spot to the next."""
    places = holes[np.unique(spots(holes), return_index=True)[1]]
    return float(np.median(cKDTree(places).query(places, [2])[0])) if len(places) > 1 else 50.0


def is_beyond_outline(holes: Array, points: Array) -> Array:
    """By more than the holes' usual spacing."""
    try:
        sides = ConvexHull(holes - holes[0]).equations
        beyond = ((points - holes[0]) @ sides[:, :2].T + sides[:, 2]).max(axis=1)
    except QhullError:
        beyond = cKDTree(holes).query(points)[0]
    return np.asarray(beyond > usual_spacing(holes))
