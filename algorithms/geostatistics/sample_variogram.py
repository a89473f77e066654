"""Sample variograms, and least-squares fits to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from ..core.parallel import blocks, map_jobs
from ..core.progress import Progress
from ..core.table import Array

# Enough lags to show the shape, each with many pairs
LAG_COUNT = 15
# A block of distances this size stays in a core's cache.
_ROWS, _COLUMNS = 96, 1024


@dataclass(frozen=True)
class SampleVariogram:
    """For each lag that has pairs: their count, mean distance (m) and semivariance."""

    pairs: Array
    distance: Array
    semivariance: Array

    @classmethod
    def from_sums(cls, pairs: Array, distance: Array, squares: Array) -> SampleVariogram:
        """From each lag's count of pairs, and sums of distances and of squares."""
        used = pairs > 0
        return cls(pairs[used], distance[used] / pairs[used], squares[used] / (2 * pairs[used]))

    @property
    def weights(self) -> Array:
        """Well-filled, short lags count most, since kriging leans on them."""
        weights = self.pairs / (self.distance + 0.1 * self.distance.max(initial=0.0)) ** 2
        return np.asarray(weights / weights.sum())


def usual_cutoff(points: Array) -> float:
    """A third of the bounding box's diagonal."""
    return float(np.linalg.norm(np.ptp(points, axis=0))) / 3 or 1.0


def sample_variogram(
    points: Array,
    values: Array,
    lag_count: int = LAG_COUNT,
    cutoff: float = 0.0,
    progress: Progress | None = None,
) -> SampleVariogram:
    """Over all directions, out to `cutoff` metres or else the `usual_cutoff`."""
    return directional_variograms(points, values, 1, lag_count, cutoff, progress)[0]


def directional_variograms(
    points: Array,
    values: Array,
    directions: int,
    lag_count: int = LAG_COUNT,
    cutoff: float = 0.0,
    progress: Progress | None = None,
) -> list[SampleVariogram]:
    """One for each equal sector of azimuths, the first centred on north."""
    cutoff = cutoff or usual_cutoff(points)
    width, size = cutoff / lag_count, (lag_count + 1) * directions
    # In order of x, each block of points meets only a strip of the others.
    order = np.argsort(points[:, 0], kind="stable")
    points, values = points[order] / width, values[order]

    def sums(rows: slice) -> Array:
        end = int(np.searchsorted(points[:, 0], points[rows.stop - 1, 0] + lag_count, side="right"))
        total = np.zeros((3, size))
        for start in range(rows.start, end, _COLUMNS):
            others = slice(start, min(start + _COLUMNS, end))
            distance = cdist(points[rows], points[others])
            if start == rows.start:
                distance[np.tril_indices(len(distance))] = np.inf
            near = np.flatnonzero(distance <= lag_count)
            apart = distance.ravel().take(near)
            # A pair exactly on a limit belongs to the shorter lag.
            bins = (apart * (1 - 1e-12)).astype(np.intp)
            if directions > 1:
                dx, dy = (
                    np.subtract.outer(points[rows, a], points[others, a]).take(near) for a in (0, 1)
                )
                sector = np.floor(np.arctan2(dx, dy) * directions / np.pi + 0.5).astype(np.intp)
                bins += sector % directions * (lag_count + 1)
            gaps = np.subtract.outer(values[rows], values[others]).take(near)
            total += [np.bincount(bins, weights, size) for weights in (None, apart, gaps * gaps)]
        return total

    total = np.sum(map_jobs(sums, blocks(len(points), _ROWS), progress or Progress()), axis=0)
    total[1] *= width
    return [SampleVariogram.from_sums(*part) for part in np.split(total, directions, axis=1)]


def fit_sills(
    samples: Sequence[SampleVariogram], shapes: Sequence[Array]
) -> tuple[float, float, float]:
    """The misfit, nugget and partial sill of a model that has these shapes at the samples' lags."""
    # Each direction counts alike, however high its semivariances.
    root = np.concatenate(
        [np.sqrt(s.weights) / (s.weights @ s.semivariance or 1.0) for s in samples]
    )
    design = np.column_stack([root, root * np.concatenate(shapes)])
    (nugget, partial_sill), misfit = nnls(
        design, root * np.concatenate([s.semivariance for s in samples])
    )
    return float(misfit), float(nugget), max(float(partial_sill), 1e-12)
