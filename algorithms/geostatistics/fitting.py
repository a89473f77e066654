"""Fitting a variogram by restricted maximum likelihood, which allows for a drift and for errors."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from ..core.parallel import single_threaded_blas
from ..core.progress import Progress
from ..core.table import Array
from .observations import Observations, Trend
from .patches import split_space
from .solver import inverse_factor, orthonormal_terms
from .variogram import Variogram, correlation, isotropic, nugget_correlation

# Larger sets are fitted on groups of neighbours, and on one group spread over the whole area.
_WHOLE = 320
_GROUP = 160
_MAX_GROUPS = 16
# In twice the log-likelihood: two more parameters gain this by chance once in a hundred times.
_ANISOTROPY_EVIDENCE = 9.2


@dataclass(frozen=True)
class Constraints:
    """What the user fixed. The parameters left as None are fitted, as is a `ratio` of 0."""

    nugget: float | None = None
    partial_sill: float | None = None
    range: float | None = None
    azimuth: float = 0.0
    ratio: float = 1.0
    nugget_range: float = 0.0
    exponent: float | None = None


@dataclass(frozen=True)
class PointGroup:
    """Points whose likelihood is worked out together."""

    rows: Array
    distance: Array
    nugget_pattern: Array
    terms: Array
    values: Array
    errors: Array


def residuals(data: Observations, drift: str) -> Array:
    """The values less their drift, fitted by ordinary least squares."""
    terms = Trend(data, drift).terms(data.points, data.covariates)
    return np.asarray(data.values - terms @ np.linalg.lstsq(terms, data.values, rcond=None)[0])


def fit_variogram(
    data: Observations, model: str, drift: str, fixed: Constraints, progress: Progress
) -> Variogram:
    """The parameters that are not `fixed`. Anisotropy is fitted only on clear evidence."""
    if fixed.ratio:
        return _fit(data, model, drift, fixed, progress)[0]

    def best_of(shapes: Iterable[tuple[float, float]]) -> tuple[Variogram, float]:
        trials = (replace(fixed, azimuth=azimuth % 180, ratio=ratio) for azimuth, ratio in shapes)
        return min((_fit(data, model, drift, t, progress) for t in trials), key=lambda fit: fit[1])

    plain, plain_cost = best_of([(0, 1)])
    rough, _ = best_of(product(range(0, 180, 30), [2]))
    stretched, cost = best_of(product(rough.azimuth + np.array([-15.0, 0, 15]), [1.5, 2, 3, 5]))
    return stretched if plain_cost - cost > _ANISOTROPY_EVIDENCE else plain


def _fit(
    data: Observations, model: str, drift: str, fixed: Constraints, progress: Progress
) -> tuple[Variogram, float]:
    """The fitted model, and minus twice its log-likelihood."""

    def variogram(nugget: float, partial_sill: float, reach: float) -> Variogram:
        return Variogram(
            model, nugget, partial_sill, reach, fixed.azimuth, fixed.ratio, fixed.nugget_range
        )

    given = np.array([fixed.nugget, fixed.partial_sill, fixed.range], dtype=float)
    free = np.isnan(given)
    if not free.any():
        return variogram(*given.tolist()), 0.0
    points = isotropic(data.points, fixed.azimuth, fixed.ratio)
    span = float(np.linalg.norm(np.ptp(points, axis=0))) or 1.0
    detrended = residuals(data, drift)
    spread = max(float(detrended.var()), float(np.median(data.errors)), 1e-24)
    groups = point_groups(data, points, detrended, drift, fixed.nugget_range)

    def parameters(logs: Array) -> Array:
        result = given.copy()
        result[free] = np.exp(logs)
        return result

    def cost(logs: Array, with_gradient: bool = True) -> tuple[float, Array]:
        progress.check()
        parts = [_cost(group, model, parameters(logs), with_gradient) for group in groups]
        count = sum(len(group.values) for group in groups)
        return sum(part[0] for part in parts) / count, np.sum([part[1] for part in parts], axis=0)[
            free
        ] / count

    # Without some nugget, a Gaussian model swings wildly between close points.
    min_nugget = spread * (1e-6 if model != "gaussian" else 0.03 if fixed.nugget_range else 1e-3)
    low = np.log([min_nugget, 1e-4 * spread, 0.2 * span / math.sqrt(len(data))])[free]
    high = np.log([4 * spread, 40 * spread, 2 * span])[free]
    starts = [
        np.clip(np.log([0.15 * spread, 0.85 * spread, share * span])[free], low, high)
        for share in (0.05, 0.15, 0.3, 0.6)
    ]
    with single_threaded_blas():
        start = min(starts, key=lambda logs: cost(logs, with_gradient=False)[0])
        best = minimize(
            cost,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=list(zip(low, high, strict=True)),
            options={"maxfun": 40, "ftol": 1e-5, "gtol": 1e-4},
        )
    return variogram(*parameters(best.x).tolist()), float(best.fun) * min(
        len(data), sum(len(g.values) for g in groups)
    )


def point_groups(
    data: Observations, points: Array, values: Array, drift: str, nugget_range: float
) -> list[PointGroup]:
    """The groups whose log-likelihoods are summed, since one's cost is cubic in its size."""
    row_sets = [np.arange(len(data))]
    if len(data) > _WHOLE:
        boxes = [rows for rows, _, _ in split_space(points, _GROUP)]
        everywhere = np.concatenate(boxes)[np.linspace(0, len(data) - 1, _GROUP).astype(int)]
        row_sets = [*boxes[:: math.ceil(len(boxes) / _MAX_GROUPS)], everywhere]
    terms = Trend(data, drift).terms(data.points, data.covariates)
    groups = []
    for rows in row_sets:
        distance = cdist(points[rows], points[rows])
        pattern = nugget_correlation(distance, nugget_range)
        groups.append(
            PointGroup(rows, distance, pattern, terms[rows], values[rows], data.errors[rows])
        )
    return groups


def _cost(
    group: PointGroup, model: str, parameters: Array, with_gradient: bool
) -> tuple[float, Array]:
    """Minus twice the restricted log-likelihood, and its gradient in the parameters' logs."""
    nugget, partial_sill, reach = parameters
    structure = correlation(model, group.distance / reach)
    covariance = partial_sill * structure + nugget * group.nugget_pattern
    covariance.flat[:: len(covariance) + 1] += group.errors
    whiten = inverse_factor(covariance, nugget + partial_sill)
    basis, to_basis = orthonormal_terms(whiten @ group.terms)
    whitened = whiten @ group.values
    whitened -= basis @ (basis.T @ whitened)
    log_scales = np.log(np.diag(whiten)).sum() + np.log(np.linalg.norm(to_basis, axis=0)).sum()
    cost = float(whitened @ whitened - 2 * log_scales)
    if not with_gradient:
        return cost, np.zeros(3)

    # The gradient is the sum of (precision - explained explained') times each derivative.
    explained = whiten.T @ np.column_stack([basis, whitened])
    lower = lapack.dlauum(whiten, lower=True)[0]
    step = 1e-5
    stretched = (correlation(model, group.distance / (reach * math.exp(step))) - structure) / step
    gradient = [
        2 * np.vdot(lower.T, change)
        - np.diag(lower) @ np.diag(change)
        - np.vdot(explained, change @ explained)
        for change in (group.nugget_pattern, structure, stretched)
    ]
    return cost, np.array(gradient) * [nugget, partial_sill, partial_sill]
