"""Folds of whole soundings. Those at one spot stay together, or each would betray the other."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from .table import Array

SAME_SPOT = 5.0


def spots(xy: Array, step: float = SAME_SPOT) -> Array:
    """A number for each hole, shared by those linked by steps of so many metres or less."""
    located = np.flatnonzero(np.isfinite(xy[:, 0]))
    pairs = located[cKDTree(xy[located]).query_pairs(step, output_type="ndarray")]
    links = coo_matrix((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(xy), len(xy)))
    return np.asarray(connected_components(links, directed=False)[1])


def folds_of(groups: Array, count: int, seed: int = 1) -> Array:
    """Each hole's fold, given its spot. There are fewer folds where there are few spots."""
    distinct, codes = np.unique(groups, return_inverse=True)
    return np.asarray(np.random.default_rng(seed).permutation(len(distinct))[codes] % count)
