"""Kriging from each target's nearest points, with the small systems solved in batches."""

import numpy as np
from scipy.spatial import cKDTree

from ..parallel import blocks, map_jobs
from ..progress import Progress
from ..table import Array
from .observations import Observations, Trend
from .variogram import Variogram

_BATCH_VALUES = 150_000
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
    def __init__(self, data: Observations, variogram: Variogram, drift: str, count: int) -> None:
        self.data, self.variogram, self._count = data, variogram, count
        self._points = variogram.scaled(data.points)
        self._tree = cKDTree(self._points)
        self._trend = Trend(data, drift)
        self._terms = self._trend.terms(data.points, data.covariates)

    def predict(
        self, targets: Array, covariates: Array | None = None, progress: Progress | None = None
    ) -> tuple[Array, Array]:
        terms = self._trend.terms(targets, covariates)
        return self._krige(self.variogram.scaled(targets), terms, 0, progress)

    def leave_one_out(self, progress: Progress | None = None) -> tuple[Array, Array]:
        return self._krige(self._points, self._terms, 1, progress)

    def _krige(
        self, targets: Array, terms: Array, skip: int, progress: Progress | None
    ) -> tuple[Array, Array]:
        mean, variance = np.empty(len(targets)), np.empty(len(targets))
        ranks = list(range(1 + skip, min(self._count + skip, len(self.data)) + 1))

        def fill(rows: slice) -> None:
            distance, nearest = self._tree.query(targets[rows], ranks)
            weights, variance[rows] = self._solve(nearest, distance, terms[rows])
            mean[rows] = (weights * self.data.values[nearest]).sum(axis=1)

        jobs = blocks(len(targets), max(_BATCH_VALUES // len(ranks) ** 2, 1))
        map_jobs(fill, jobs, progress or Progress())
        return mean, variance

    def _solve(self, nearest: Array, distance: Array, terms: Array) -> tuple[Array, Array]:
        count, size, sill = nearest.shape[1], nearest.shape[1] + terms.shape[1], self.variogram.sill
        points = self._points[nearest]
        # Measured from the target, every term but the constant is 0 there.
        drift = self._terms[nearest]
        drift[:, :, 1:] -= terms[:, None, 1:]
        drift /= np.maximum(np.abs(drift).max(axis=1, keepdims=True), 1e-12)

        system = np.zeros((len(nearest), size, size))
        system[:, :count, :count] = (
            self.variogram.covariance(distances_between(points, points)) / sill
        )
        system[:, :count, count:] = drift
        system[:, count:, :count] = drift.transpose(0, 2, 1)
        diagonal = np.einsum("kii->ki", system)
        diagonal[:, :count] = 1 + self.data.errors[nearest] / sill + _RIDGE
        diagonal[:, count + 1 :] = -_RIDGE
        right = np.zeros((len(nearest), size))
        right[:, :count] = self.variogram.covariance(distance) / sill
        right[:, count] = 1.0
        solution = np.linalg.solve(system, right[:, :, None])[:, :, 0]
        return solution[:, :count], sill * np.maximum(1 - (solution * right).sum(axis=1), 0.0)
