"""From points and options to a kriging with its variogram, and its cross-validation."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import CptError
from ..core.grid import bridged_squares
from ..core.progress import Progress
from ..core.table import Array, over_runs, run_starts
from ..core.translation import tr
from .averaging import Prior, average_variograms
from .fitting import fit_variogram
from .kriging import Kriging, KrigingOptions, build_kriging, require_solvable
from .observations import Observations, Trend, require_support, supports
from .unbounded import fit_unbounded
from .validation import Validation, cross_validate
from .variogram import MODELS, UNBOUNDED_MODELS, Variogram

# Evenly spread points seldom lie three to a square, so they all stay.
_PER_SQUARE = 2


@dataclass(frozen=True)
class FittedKriging:
    """`crowded` counts the points that were left out together with their neighbours."""

    kriging: Kriging
    validation: Validation
    crowded: int

    @property
    def validation_method(self) -> str:
        """A sentence on how the cross-validation was done."""
        text = tr("{count:,} points were cross-validated", count=len(self.validation.observed))
        if not self.crowded:
            return f"{text}."
        return tr(
            "{text}, {crowded:,} of them without their close neighbours, so that they are "
            "predicted over the distances that the map has to bridge.",
            text=text,
            crowded=self.crowded,
        )


def fit_kriging(
    data: Observations, options: KrigingOptions | None = None, progress: Progress | None = None
) -> FittedKriging:
    """Fit a variogram to cleaned points, set the solver up, and cross-validate it."""
    options, progress = options or KrigingOptions(), progress or Progress()
    variogram = kriging_variogram(data, options, progress.part(0, 0.8))
    kriging = build_kriging(data, variogram, options.drift, options.neighbours)
    return FittedKriging(kriging, *cross_validate(kriging, progress.part(0.8, 1)))


def kriging_variogram(
    data: Observations, options: KrigingOptions, progress: Progress, best: Variogram | None = None
) -> Variogram:
    """Unless its sill is given, the mean of all the variograms that the data allow.

    `best` is the answer of `best_variogram`, if that is at hand.
    """
    _require_fittable(data, options, progress)
    if options.saved:
        return options.saved
    fixed = options.fixed
    is_single = fixed.partial_sill is not None or not set(options.models) <= set(MODELS)
    if is_single or not fixed.ratio:
        if best is None and len(options.models) == 1:
            best = _fitted(data, options.models[0], options, progress)
        best = best or best_variogram(data, options, progress)[0]
        if is_single:
            return best
        fixed = replace(fixed, azimuth=best.azimuth, ratio=best.ratio)
    squares = bridged_squares(data.points)
    prior = Prior(resolution=float(np.median(data.errors)), places=int(squares.max()) + 1)
    some = _declustered(data, squares)
    return average_variograms(
        some if supports(some, options.drift) else data,
        options.models,
        options.drift,
        fixed,
        prior,
        progress,
    )


def _declustered(data: Observations, square: Array) -> Observations:
    """A few points from each square as wide as the distance that the map usually bridges.

    Otherwise the many close pairs of a cluster would dictate the variogram between clusters too.
    """
    order = np.argsort(square, kind="stable")
    starts = run_starts(square[order])
    place = np.arange(len(data)) - over_runs(starts, starts, len(data))
    return data.take(np.sort(order[place < _PER_SQUARE]))


def best_variogram(
    data: Observations, options: KrigingOptions, progress: Progress
) -> tuple[Variogram, dict[str, float]]:
    """The one fitted model that does best in cross-validation, and the RMSE of each."""
    _require_fittable(data, options, progress)
    variograms, scores = {}, {}
    for i, model in enumerate(options.models):
        part = progress.part(i / len(options.models), (i + 1) / len(options.models))
        variograms[model] = _fitted(data, model, options, part)
        kriging = build_kriging(data, variograms[model], options.drift, options.neighbours)
        scores[model] = cross_validate(kriging, part)[0].rmse
    # The Gaussian model's smoothness is a strong claim, so it has to win clearly.
    best = min(scores, key=lambda model: scores[model] * (1.03 if model == "gaussian" else 1.0))
    return variograms[best], scores


def _fitted(
    data: Observations, model: str, options: KrigingOptions, progress: Progress
) -> Variogram:
    fit = fit_unbounded if model in UNBOUNDED_MODELS else fit_variogram
    return fit(data, model, options.drift, options.fixed, progress)


def _require_fittable(data: Observations, options: KrigingOptions, progress: Progress) -> None:
    require_support(data, options.drift)
    if not options.models:
        raise CptError(tr("Choose a variogram model."))
    for model in options.models:
        require_solvable(data, model, options.neighbours)
    if Trend(data, options.drift).is_reduced:
        progress.note(tr("The points lie along a line, so no drift is fitted across it."))


def warn_if_unstructured(validation: Validation, name: str, progress: Progress) -> None:
    """Warn where the values are mostly equal, or kriging does not beat their mean."""
    values = validation.observed
    commonest = np.unique(values, return_counts=True)[1].max() / len(values)
    if commonest == 1:
        progress.warn(
            tr(
                "Every value of {name} is {values:g}, so its map is constant.",
                name=name,
                values=values[0],
            )
        )
        return
    if commonest > 0.5:
        progress.warn(
            tr(
                "{commonest:.0%} of the values of {name} are equal, which suits kriging badly.",
                commonest=commonest,
                name=name,
            )
        )
    if validation.rmse > 0.95 * validation.rmse_of_mean:
        progress.warn(
            tr(
                "{name} shows no spatial structure: kriging (RMSE {rmse:.3g}) is no better than "
                "the mean ({rmse_of_mean:.3g}). Do not read local detail from the map.",
                name=name,
                rmse=validation.rmse,
                rmse_of_mean=validation.rmse_of_mean,
            )
        )
