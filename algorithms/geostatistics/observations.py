"""The data that kriging starts from, and the trend that it may assume."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from ..errors import CptError, counted
from ..progress import Progress
from ..table import Array, group_means, over_runs, run_starts

DRIFTS = ("none", "linear", "quadratic")
# Points within a millimetre are at one position.
_POSITION_DECIMALS = 3


@dataclass(frozen=True)
class Observations:
    """`errors` are variances of measurement. `covariates` has a column per external drift."""

    points: Array
    values: Array
    errors: Array
    covariates: Array

    @classmethod
    def of(
        cls,
        points: Array,
        values: Array,
        errors: Array | None = None,
        covariates: Array | None = None,
    ) -> Observations:
        count = len(values)
        return cls(
            np.asarray(points, dtype=float),
            np.asarray(values, dtype=float),
            np.zeros(count) if errors is None else errors,
            np.empty((count, 0)) if covariates is None else covariates,
        )

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Array) -> Observations:
        return Observations(
            self.points[rows], self.values[rows], self.errors[rows], self.covariates[rows]
        )

    def cleaned(self, progress: Progress) -> Observations:
        """Without the points that lack a value, and with one point per position."""
        usable = np.isfinite(np.column_stack([self.points, self.values, self.covariates])).all(
            axis=1
        )
        if not usable.all():
            progress.warn(
                f"Skipped {counted(int((~usable).sum()), 'point')} with no value or position."
            )
        data = self.take(np.flatnonzero(usable))
        first, place = distinct_positions(data.points)
        if len(first) == len(data):
            return data
        progress.warn(
            f"Merged {counted(len(data) - len(first), 'point')} with others at the same position, "
            "taking the mean."
        )
        weights = 1 / (data.errors + 1e-12)
        total = np.bincount(place, weights)
        return replace(
            data.take(first),
            values=np.bincount(place, weights * data.values) / total,
            errors=np.where(group_means(place, data.errors, len(first)) > 0, 1 / total, 0.0),
        )


def distinct_positions(points: Array) -> tuple[Array, Array]:
    """The first row at each position, in order of appearance, and each row's index among them."""
    # Readings come in long runs at one position.
    starts = run_starts(*points.T)
    rounded = np.round(points[starts], _POSITION_DECIMALS) + 0.0
    _, first, place = np.unique(rounded, axis=0, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return starts[first[order]], over_runs(np.argsort(order)[place.ravel()], starts, len(points))


class Trend:
    """The terms of a drift, centred and scaled on the data to keep them well conditioned."""

    def __init__(self, data: Observations, drift: str) -> None:
        self._degree = DRIFTS.index(drift)
        self._centre = data.points.mean(axis=0)
        self._scale = float(np.ptp(data.points, axis=0).max()) or 1.0
        self._covariate_means = data.covariates.mean(axis=0)
        spread = data.covariates.std(axis=0)
        self._covariate_scales = np.where(spread > 0, spread, 1.0)

    def terms(self, points: Array, covariates: Array | None = None) -> Array:
        columns = [np.ones(len(points))]
        axes = list(((points - self._centre) / self._scale).T) if self._degree else []
        columns += axes
        if self._degree == 2:
            columns += [a * b for a, b in combinations_with_replacement(axes, 2)]
        if covariates is not None:
            columns += list(((covariates - self._covariate_means) / self._covariate_scales).T)
        return np.column_stack(columns)


def supports(data: Observations, drift: str, tolerance: float = 1e-6) -> bool:
    """Whether the points spread widely enough, with one to spare, to fix every term of a drift."""
    terms = Trend(data, drift).terms(data.points, data.covariates)
    strengths = np.linalg.svd(terms, compute_uv=False)
    return len(data) > terms.shape[1] + 1 and bool(strengths[-1] > tolerance * strengths[0])


def require_support(data: Observations, drift: str) -> None:
    if len(data) < 3:
        raise CptError(f"Kriging needs 3 or more points with a value; there are {len(data)}.")
    if not supports(data, drift):
        raise CptError(
            f"These {len(data)} points cannot fix the drift: they are too few, or lie on one line, "
            "or a drift raster is constant. Choose a simpler DRIFT."
        )
