"""The data that kriging starts from, and the trend that it may assume."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import eigh

from ..core.errors import CptError, counted
from ..core.progress import Progress
from ..core.table import Array, group_means, over_runs, run_starts
from ..core.translation import tr

DRIFTS = ("none", "linear", "quadratic")
# Points within a millimetre are at one position.
_POSITION_DECIMALS = 3
# A map reaches about this share of the site's length beyond the data. A trend is kept only if its
# spread among the data is at least the second share of its spread that far beside them.
_MARGIN, _MIN_SPREAD = 0.05, 0.4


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
        """From positions in metres. By default there are no errors and no covariates."""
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
        """The points with these indices."""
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
                tr(
                    "Skipped {points} with no value or position.",
                    points=counted(int((~usable).sum()), "point"),
                )
            )
        data = self.take(np.flatnonzero(usable))
        first, place = distinct_positions(data.points)
        if len(first) == len(data):
            return data
        progress.warn(
            tr(
                "Merged {points} with others at the same position, taking the mean.",
                points=counted(len(data) - len(first), "point"),
            )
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
    """The terms of a drift, centred and scaled on the data to keep them well conditioned.

    A term that the data hardly vary in, such as the slope across a corridor, is left out. With a
    `dip`, a plane is fitted too, whose slope has that standard deviation before the data are seen.
    """

    def __init__(self, data: Observations, drift: str, dip: float = 0.0) -> None:
        self._degree, self._dip = DRIFTS.index(drift), dip
        self._centre = data.points.mean(axis=0)
        self._scale = float(np.ptp(data.points, axis=0).max()) or 1.0
        self._covariate_means = data.covariates.mean(axis=0)
        spread = data.covariates.std(axis=0)
        self._covariate_scales = np.where(spread > 0, spread, 1.0)
        self._fixed_by_data = self._well_spread(data.points) if self._degree else np.empty((0, 0))

    @property
    def is_reduced(self) -> bool:
        """Whether any term was left out."""
        return bool(self._fixed_by_data.shape[1] < self._fixed_by_data.shape[0])

    @property
    def prior_rows(self) -> Array:
        """Whitened observations of the terms' coefficients, each with the value 0."""
        free = 1 + self._fixed_by_data.shape[1] + len(self._covariate_means)
        slopes = len(self._centre) if self._dip else 0
        return np.eye(slopes, slopes + free)

    def terms(self, points: Array, covariates: Array | None = None) -> Array:
        """The design matrix: (point, term)."""
        columns = [self._dip * (points - self._centre)] if self._dip else []
        columns.append(np.ones(len(points)))
        if self._degree:
            columns.append(self._polynomial(points) @ self._fixed_by_data)
        if covariates is not None:
            columns.append((covariates - self._covariate_means) / self._covariate_scales)
        return np.column_stack(columns)

    def _polynomial(self, points: Array) -> Array:
        axes = list(((points - self._centre) / self._scale).T)
        squares = combinations_with_replacement(axes, 2) if self._degree == 2 else ()
        return np.column_stack([*axes, *(a * b for a, b in squares)])

    def _well_spread(self, points: Array) -> Array:
        """The mixes of terms that vary among the points nearly as much as just beside them."""
        steps = _MARGIN * self._scale * np.eye(2, points.shape[1])
        beside = np.vstack([points + step for step in (*steps, *-steps)])
        among, around = (np.cov(self._polynomial(p).T, bias=True) for p in (points, beside))
        shares, mixes = eigh(among, around + 1e-14 * np.eye(len(around)))
        return np.asarray(mixes[:, shares > _MIN_SPREAD**2])


def supports(data: Observations, drift: str) -> bool:
    """Whether there are enough points, with one to spare, to fix every term of a drift."""
    terms = Trend(data, drift).terms(data.points, data.covariates)
    strengths = np.linalg.svd(terms, compute_uv=False)
    return len(data) > terms.shape[1] + 1 and bool(strengths[-1] > 1e-6 * strengths[0])


def require_support(data: Observations, drift: str) -> None:
    """Refuse points that are too few for kriging, or for this drift."""
    if len(data) < 3:
        raise CptError(
            tr("Kriging needs 3 or more points with a value; there are {count}.", count=len(data))
        )
    if not supports(data, drift):
        raise CptError(
            tr(
                "These {count} points cannot fix the drift: they are too few, or a drift raster "
                "is constant. Choose a simpler DRIFT.",
                count=len(data),
            )
        )
