"""Choosing a variogram and a neighbourhood, and scoring the result by leaving out each point."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from ..errors import CptError
from ..progress import Progress
from ..table import Array
from .fitting import Constraints, fit_variogram
from .nearest import NearestKriging
from .observations import Observations, require_support
from .patches import PatchKriging
from .solver import GlobalKriging
from .unbounded import UnboundedKriging, fit_unbounded
from .variogram import MODELS, UNBOUNDED_MODELS, Variogram

Kriging: TypeAlias = GlobalKriging | PatchKriging | NearestKriging | UnboundedKriging

AUTOMATIC, ALL_POINTS = 0, -1
# Up to here all points are used at once by default. Past it, patches are much faster.
GLOBAL_POINTS = 1_000
MOST_GLOBAL_POINTS = 10_000
MOST_UNBOUNDED_POINTS = 1_500
MOST_NEIGHBOURS = 500
# Half the width of a 90% interval, in standard deviations.
Z90 = 1.6448536269514722


@dataclass(frozen=True)
class KrigingOptions:
    models: tuple[str, ...] = MODELS
    drift: str = "none"
    neighbours: int = AUTOMATIC
    fixed: Constraints = field(default_factory=Constraints)


@dataclass(frozen=True)
class Validation:
    """Each value beside its prediction from the others."""

    observed: Array
    predicted: Array
    variance: Array

    @property
    def errors(self) -> Array:
        return np.asarray(self.predicted - self.observed)

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))

    @property
    def rmse_of_mean(self) -> float:
        """The same score for the mean of the other points."""
        count = len(self.observed)
        return float(self.observed.std() * count / max(count - 1, 1))

    @property
    def coverage(self) -> float:
        """The share of values within their 90% interval."""
        return float(np.mean(np.abs(self.errors) <= Z90 * np.sqrt(self.variance) + 1e-9))


@dataclass(frozen=True)
class FittedKriging:
    kriging: Kriging
    drift: str
    validation: Validation
    # The leave-one-out RMSE of every model that was tried
    scores: dict[str, float]


def build_kriging(
    data: Observations, variogram: Variogram, drift: str = "none", neighbours: int = AUTOMATIC
) -> Kriging:
    _require_solvable(data, variogram.model, neighbours)
    if variogram.model in UNBOUNDED_MODELS:
        return UnboundedKriging(data, variogram, drift)
    if neighbours == AUTOMATIC and len(data) > GLOBAL_POINTS:
        return PatchKriging(data, variogram, drift)
    if 0 < neighbours < len(data):
        return NearestKriging(data, variogram, drift, neighbours)
    return GlobalKriging(data, variogram, drift)


def _require_solvable(data: Observations, model: str, neighbours: int) -> None:
    is_local = 0 < neighbours < len(data)
    if model in UNBOUNDED_MODELS:
        if is_local:
            raise CptError(f"The {model} model uses all points. Set NEIGHBOURS to 0.")
        if data.errors.any() or len(data) > MOST_UNBOUNDED_POINTS:
            raise CptError(
                f"The {model} model takes no measurement errors, and {MOST_UNBOUNDED_POINTS:,} "
                "points at most. Choose a model with a sill."
            )
    elif is_local and neighbours > MOST_NEIGHBOURS:
        raise CptError(f"NEIGHBOURS can be {MOST_NEIGHBOURS} at most. Use 0 for automatic.")
    elif not is_local and neighbours != AUTOMATIC and len(data) > MOST_GLOBAL_POINTS:
        raise CptError(
            f"{len(data):,} points are too many to solve at once (the limit is "
            f"{MOST_GLOBAL_POINTS:,}). Set NEIGHBOURS to 0, which uses them all in patches."
        )


def validate(kriging: Kriging, progress: Progress | None = None) -> Validation:
    predicted, variance = kriging.leave_one_out(progress)
    return Validation(kriging.data.values, predicted, variance + kriging.data.errors)


def fit_kriging(
    data: Observations, options: KrigingOptions | None = None, progress: Progress | None = None
) -> FittedKriging:
    """Fit each model, and keep the one that predicts left-out points best."""
    options, progress = options or KrigingOptions(), progress or Progress()
    require_support(data, options.drift)
    scores: dict[str, float] = {}
    best = None
    for i, model in enumerate(options.models):
        part = progress.part(i / len(options.models), (i + 1) / len(options.models))
        _require_solvable(data, model, options.neighbours)
        fit = fit_unbounded if model in UNBOUNDED_MODELS else fit_variogram
        variogram = fit(data, model, options.drift, options.fixed, part)
        kriging = build_kriging(data, variogram, options.drift, options.neighbours)
        validation = validate(kriging, part)
        scores[model] = validation.rmse
        # The Gaussian model's smoothness is a strong claim, so it has to win clearly.
        handicapped = validation.rmse * (1.03 if model == "gaussian" else 1.0)
        if best is None or handicapped < best[0]:
            best = handicapped, FittedKriging(kriging, options.drift, validation, scores)
        part.update(1.0)
    if best is None:
        raise CptError("Choose a variogram model.")
    return best[1]


def warn_if_unstructured(validation: Validation, name: str, progress: Progress) -> None:
    values = validation.observed
    commonest = np.unique(values, return_counts=True)[1].max() / len(values)
    if commonest == 1:
        progress.warn(f"Every value of {name} is {values[0]:g}, so its map is constant.")
        return
    if commonest > 0.5:
        progress.warn(
            f"{commonest:.0%} of the values of {name} are equal, which suits kriging badly."
        )
    if validation.rmse > 0.95 * validation.rmse_of_mean:
        progress.warn(
            f"{name} shows no spatial structure: kriging (RMSE {validation.rmse:.3g}) is no better "
            f"than the mean ({validation.rmse_of_mean:.3g}). Do not read local detail from the map."
        )
