"""Kriging from each target's nearest points, with the small systems solved in batches."""

import numpy as np
from scipy.spatial import cKDTree

from ..core.parallel import blocks, map_jobs
from ..core.progress import Progress
from ..core.table import Array
from .observations import Observations, Trend
from .variogram import Variogram

# Matrix entries per batch of systems: about a megabyte, to stay in a core's cache
BATCH_VALUES = 150_000
# Keeps a system solvable where its points cannot fix the drift, or are too alike for the model.
_RIDGE = 1e-10


def distances_between(first: Array, second: Array) -> Array:
    """Distances within a batch of sets: (set, a, axis) and (set, b, axis) to (set, a, b)."""
    squares = np.zeros((len(first), first.shape[1], second.shape[1]))
    for axis in range(first.shape[2]):
        gap = first[:, :, None, axis] - second[:, None, :, axis]
        gap *= gap
        squares += gap
    return np.asarray(np.sqrt(squares, out=squares))


class NearestKriging:
    """A moving neighbourhood of `count` points."""

    def __init__(self, data: Observations, variogram: Variogram, drift: str, count: int) -> None:
        self.data, self.variogram, self.drift, self.count = data, variogram, drift, count
        self._points = variogram.scaled(data.points)
        self._tree = cKDTree(self._points)
        self._trend = Trend(data, drift)
        self._terms = self._trend.terms(data.points, data.covariates)

    def predict(
        self, targets: Array, covariates: Array | None = None, progress: Progress | None = None
    ) -> tuple[Array, Array]:
        """The mean and variance at each target."""
        terms = self._trend.terms(targets, covariates)
        return self._krige(self.variogram.scaled(targets), terms, 0, progress)

    def leave_one_out(self, progress: Progress | None = None) -> tuple[Array, Array]:
        """The mean and variance at each point, from its nearest others."""
        return self._krige(self._points, self._terms, 1, progress)

    def _krige(
        self, targets: Array, terms: Array, skip: int, progress: Progress | None
    ) -> tuple[Array, Array]:
        mean, variance = np.empty(len(targets)), np.empty(len(targets))
        ranks = list(range(1 + skip, min(self.count + skip, len(self.data)) + 1))

        def fill(rows: slice) -> None:
            _, nearest = self._tree.query(targets[rows], ranks)
            offsets = self._points[nearest] - targets[rows, None]
            weights, variance[rows] = solve_neighbourhoods(
                self.variogram,
                offsets,
                self.data.errors[nearest],
                self._drift(nearest, terms[rows]),
            )
            mean[rows] = (weights * self.data.values[nearest]).sum(axis=1)

        jobs = blocks(len(targets), max(BATCH_VALUES // len(ranks) ** 2, 1))
        map_jobs(fill, jobs, progress or Progress())
        return mean, variance

    def _drift(self, nearest: Array, at_targets: Array) -> Array:
        """Measured from the target, every term but the constant is 0 there."""
        drift = self._terms[nearest]
        drift[:, :, 1:] -= at_targets[:, None, 1:]
        return np.asarray(drift / np.maximum(np.abs(drift).max(axis=1, keepdims=True), 1e-12))


def solve_neighbourhoods(
    variogram: Variogram, offsets: Array, errors: Array, drift: Array
) -> tuple[Array, Array]:
    """Weights and variances, from the neighbours' scaled offsets (target, point, axis)."""
    (batch, count), sill = errors.shape, variogram.sill
    size = count + drift.shape[2]
    system = np.zeros((batch, size, size))
    system[:, :count, :count] = variogram.covariance(distances_between(offsets, offsets)) / sill
    system[:, :count, count:] = drift
    system[:, count:, :count] = drift.transpose(0, 2, 1)
    diagonal = np.einsum("kii->ki", system)
    diagonal[:, :count] = 1 + errors / sill + _RIDGE
    diagonal[:, count + 1 :] = -_RIDGE
    right = np.zeros((batch, size))
    right[:, :count] = variogram.covariance(np.linalg.norm(offsets, axis=2)) / sill
    right[:, count] = 1.0
    solution = np.linalg.solve(system, right[:, :, None])[:, :, 0]
    return solution[:, :count], sill * np.maximum(1 - (solution * right).sum(axis=1), 0.0)
