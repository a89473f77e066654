"""Indicator kriging: the probability of each class, or of being at or below each threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..core.categories import Categories, as_probabilities, entropy
from ..core.errors import CptError
from ..core.grid import MapRequest, Raster
from ..core.progress import Progress
from ..core.table import Array
from ..core.translation import tr
from .kriging import KrigingOptions, informed_distance
from .model_choice import FittedKriging, fit_kriging
from .observations import Observations, require_support


@dataclass(frozen=True)
class IndicatorMap:
    """With thresholds, the classes are the ranges between them."""

    classes: Categories
    fits: list[FittedKriging]
    probability: Raster
    likeliest: Raster
    uncertainty: Raster
    accuracy: float


def threshold_classes(values: Array, thresholds: Sequence[float]) -> Categories:
    """The ranges between rising thresholds. A value on one is in the range below."""
    names = [
        f"up to {thresholds[0]:g}",
        *(f"{a:g} to {b:g}" for a, b in pairwise(thresholds)),
        f"over {thresholds[-1]:g}",
    ]
    index = np.where(np.isfinite(values), np.searchsorted(thresholds, values), -1)
    return Categories(index, list(range(1, len(names) + 1)), names)


def in_order(cumulative: Array) -> Array:
    """Probabilities (threshold, ...) that rise: the mean of correcting upwards and downwards."""
    clipped = np.clip(cumulative, 0.0, 1.0)
    return np.asarray(
        (np.maximum.accumulate(clipped) + np.minimum.accumulate(clipped[::-1])[::-1]) / 2
    )


def krige_indicators(
    points: Array,
    classes: Categories,
    thresholds: Sequence[float],
    options: KrigingOptions,
    request: MapRequest,
    progress: Progress,
) -> IndicatorMap:
    """Maps of probability, likeliest class and entropy, from positions in metres."""
    indicators = np.cumsum(classes.indicators, axis=1)[:, :-1] if thresholds else classes.indicators
    names = [f"at or below {limit:g}" for limit in thresholds] or classes.names
    if len(np.unique(classes.index[classes.index >= 0])) < 2:
        raise CptError(
            tr("All the values fall in one class. Choose THRESHOLDS within their range.")
        )
    data = [Observations.of(points, column).cleaned(progress) for column in indicators.T]
    require_support(data[0], options.drift)
    points, cell_bytes = data[0].points, 4 * (len(names) + 2)
    request.grid_around(points, cell_bytes)
    step = 0.3 / len(data)
    fits = [
        fit_kriging(own, options, progress.part(i * step, (i + 1) * step))
        for i, own in enumerate(data)
    ]
    informed = max(informed_distance(fit.kriging) for fit in fits)
    area = request.area_around(points, cell_bytes, progress, informed=informed)

    def corrected(estimates: Array) -> tuple[Array, Array]:
        """What is mapped, and each class's probability."""
        if not thresholds:
            return (probabilities := as_probabilities(estimates)), probabilities
        return (rising := in_order(estimates)), np.diff(rising, axis=0, prepend=0, append=1)

    def evaluate(targets: Array, part: Progress) -> list[Array]:
        share = 1 / len(fits)
        estimates = [
            fit.kriging.predict(targets, progress=part.part(i * share, (i + 1) * share))[0]
            for i, fit in enumerate(fits)
        ]
        mapped, probabilities = corrected(np.array(estimates))
        return [
            *mapped,
            np.array(classes.codes)[probabilities.argmax(axis=0)],
            entropy(probabilities),
        ]

    observed, predicted = (
        corrected(np.array([getattr(fit.validation, name) for fit in fits]))[1].argmax(axis=0)
        for name in ("observed", "predicted")
    )
    accuracy, commonest = (
        float(np.mean(observed == predicted)),
        float(np.bincount(observed).max() / len(observed)),
    )
    progress.note(
        tr(
            "In cross-validation, {accuracy:.0%} of the points get their class. The commonest "
            "class has {commonest:.0%}.",
            accuracy=accuracy,
            commonest=commonest,
        )
    )
    if accuracy <= commonest:
        progress.warn(tr("The likeliest class is no better a guess than the commonest one."))
    bands = area.evaluate(evaluate, len(names) + 2, np.float32, progress.part(0.3, 1))
    probability = Raster(area.grid, names, bands[:-2])
    likeliest = replace(probability, names=["Likeliest class"], bands=bands[-2:-1])
    return IndicatorMap(
        classes,
        fits,
        probability,
        likeliest,
        replace(likeliest, names=["Uncertainty"], bands=bands[-1:]),
        accuracy,
    )
