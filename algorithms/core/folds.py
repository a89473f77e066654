"""Folds of whole soundings. Collocated ones stay together, or each would betray the other."""

import numpy as np

from .table import Array


def folds_of(groups: Array, count: int, seed: int = 1) -> Array:
    """Each hole's fold, given its collocated group. With few groups there are fewer folds."""
    distinct, codes = np.unique(groups, return_inverse=True)
    return np.asarray(np.random.default_rng(seed).permutation(len(distinct))[codes] % count)
