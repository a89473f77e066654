"""From one field of a point layer to a kriged map."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import CptError, Need, counted, some_of
from ..core.fields import label_of, standard_name
from ..core.grid import MapRequest, Raster
from ..core.progress import Progress
from ..core.table import Array, Sampler, as_text, factorise, sampled
from ..core.translation import tr
from .kriging import KrigingOptions, informed_distance
from .model_choice import FittedKriging, fit_kriging, warn_if_unstructured
from .observations import Observations, distinct_positions, require_support
from .validation import Validation

# The minimum and maximum that a quantity can have
Limits = tuple[float, float]
# Names of heights above a datum, and of other quantities that pass through zero
_SIGNED = re.compile(r"elev|level|water_depth|(?<![a-z])(z|rl|nap|m?a?od|u2|bq|bound|ln)(?![a-z])")


class StackedError(CptError):
    """Points down holes, where one value per position was wanted."""


@dataclass(frozen=True)
class KrigedMap:
    """The estimate and its standard deviation. `predict` gives both at any points (m)."""

    fitted: FittedKriging
    mean: Raster
    sd: Raster
    transform: str
    # In the field's own units, whatever the transform
    rmse: float
    predict: Callable[[Array, Progress], Array]


def one_per_position(
    data: Observations,
    columns: Mapping[str, Array],
    z: Array,
    field: str,
    horizon: str,
    find_horizon: Callable[[list[str], str], int],
) -> tuple[Observations, str]:
    """The points to krige, and their map's name. Values from several levels are never averaged.

    `find_horizon` gives the index of the wanted `horizon` among the names that the layer has.
    """
    name, rows = label_of(standard_name(field)), np.arange(len(data))
    keys = next((columns[key] for key in ("horizon", "name") if key in columns), None)
    if keys is not None and (horizon or "horizon" in columns):
        distinct, codes = factorise(np.array([as_text(key) for key in keys], dtype=object))
        names = [
            as_text(columns.get("name", keys)[np.argmax(codes == i)]) for i in range(len(distinct))
        ]
        if len(distinct) > 1 and not horizon:
            raise CptError(
                tr(
                    "These are picks of several horizons. Set HORIZON to one: {names}.",
                    names=some_of(names, 12),
                )
            )
        chosen = (
            distinct.tolist().index(horizon)
            if horizon in distinct
            else find_horizon(names, horizon or "1")
        )
        rows, name = np.flatnonzero(codes == chosen), f"{name}: {names[chosen]}"
    elif horizon:
        raise CptError(tr("HORIZON is set, but the layer has no horizon or name field."))

    valued = rows[np.isfinite(data.values[rows]) & np.isfinite(data.points[rows]).all(axis=1)]
    first, place = distinct_positions(data.points[valued])
    heights = [
        columns[key]
        for key in ("depth", "top_depth")
        if key in columns and columns[key].dtype != object
    ]
    varies = (
        any(
            (np.abs(h[valued] - h[valued[first]][place]) > 1e-6).mean() > 0.2 for h in [*heights, z]
        )
        if len(valued)
        else False
    )
    if varies or len(valued) > 4 * len(first):
        raise StackedError(
            tr(
                "These {count:,} points are stacked at {other_count:,} positions, like readings "
                "down a hole.",
                count=len(valued),
                other_count=len(first),
            ),
            need=Need.ONE_VALUE_PER_HOLE,
        )
    return data.take(rows), name


def krige_map(
    data: Observations,
    name: str,
    options: KrigingOptions,
    request: MapRequest,
    progress: Progress,
    transform: str = "none",
    drift_rasters: Sequence[Sampler] = (),
    limits: Limits = (-np.inf, np.inf),
) -> KrigedMap:
    """Fit, cross-validate and map one quantity, from positions in metres.

    `transform` "log" kriges logarithms and maps the lognormal's mean. Any other but "none" maps its
    median. Estimates are kept within the `limits`.
    """
    data = replace(data, covariates=sampled(drift_rasters, data.points))
    _require_within(data.values, limits, name)
    data = (data if transform == "none" else _logarithms(data, name)).cleaned(progress)
    require_support(data, options.drift)
    request.grid_around(data.points, 16)
    fitted = fit_kriging(data, options, progress.part(0, 0.25))
    area = request.area_around(
        data.points, 16, progress, informed=informed_distance(fitted.kriging)
    )
    progress.note(
        tr(
            "Variogram{value}: {description}.",
            value=" of the logarithms" * (transform != "none"),
            description=fitted.kriging.variogram.describe(),
        )
    )
    warn_if_unstructured(fitted.validation, name, progress)

    def predict(points: Array, part: Progress) -> Array:
        covariates = sampled(drift_rasters, points)
        known = np.isfinite(covariates.sum(axis=1) + points.sum(axis=1))
        result = np.full((2, len(points)), np.nan)
        if known.any():
            result[:, known] = _way_back(
                *fitted.kriging.predict(points[known], covariates[known], part), transform
            )
        if ((result[0] < limits[0]) | (result[0] > limits[1])).any():
            progress.note(_limits_text(name, limits))
        result[0] = np.clip(result[0], *limits)
        return result

    checks = fitted.validation
    observed = checks.observed if transform == "none" else np.exp(checks.observed)
    predicted, sd = _way_back(checks.predicted, checks.variance, transform)
    rmse = Validation(observed, np.clip(predicted, *limits), sd**2).rmse
    progress.note(
        tr(
            "Cross-validation RMSE: {rmse:.4g}. {validation_method}",
            rmse=rmse,
            validation_method=fitted.validation_method,
        )
    )
    bands = area.evaluate(predict, 2, np.float64, progress.part(0.25, 1))
    mean, deviation = (Raster(area.grid, [name], band[None]) for band in bands)
    return KrigedMap(fitted, mean, deviation, transform, rmse, predict)


def value_limits(
    values: Array, field: str = "", minimum: float | None = None, maximum: float | None = None
) -> Limits:
    """Those given. Without a minimum, values that are never negative stay so, but for levels."""
    if minimum is None:
        is_signed = bool(_SIGNED.search(field.lower())) or (values < 0).any()
        minimum = -np.inf if is_signed else 0.0
    return minimum, np.inf if maximum is None else maximum


def _require_within(values: Array, limits: Limits, name: str) -> None:
    for beyond, side, parameter, limit in (
        (values < limits[0], "below", "MINIMUM", limits[0]),
        (values > limits[1], "above", "MAXIMUM", limits[1]),
    ):
        if count := int(beyond.sum()):
            raise CptError(
                tr(
                    "{name} is {side} the {parameter} of {limit:g} at {points}.",
                    name=name,
                    side=side,
                    parameter=parameter,
                    limit=limit,
                    points=counted(count, "point"),
                )
            )


def _limits_text(name: str, limits: Limits) -> str:
    held = " or ".join(
        f"{side} {limit:g}"
        for side, limit in zip(("below", "above"), limits, strict=True)
        if np.isfinite(limit)
    )
    return tr(
        "{name} is not mapped {held}. The advanced parameters set other limits.",
        name=name,
        held=held,
    )


def _logarithms(data: Observations, name: str) -> Observations:
    if count := int((data.values <= 0).sum()):
        raise CptError(
            tr(
                "{count} values of {name} are not positive, so they have no logarithm.",
                count=count,
                name=name,
            )
        )
    return replace(data, values=np.log(data.values), errors=np.log1p(data.errors / data.values**2))


def _way_back(mean: Array, variance: Array, transform: str) -> tuple[Array, Array]:
    """The estimate and its standard deviation. exp(mean) is a lognormal's median, not its mean."""
    if transform == "none":
        return mean, np.sqrt(variance)
    average = np.exp(mean + variance / 2)
    return average if transform == "log" else np.exp(mean), average * np.sqrt(np.expm1(variance))
