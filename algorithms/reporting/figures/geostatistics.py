"""Variograms and cross-validation."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ...core.translation import tr
from ...geostatistics.exploration import Direction
from ...geostatistics.fitting import residuals
from ...geostatistics.model_choice import FittedKriging
from ...geostatistics.sample_variogram import sample_variogram
from ...geostatistics.validation import Validation
from ...geostatistics.variogram import isotropic
from ..colours import ACCENT, INK, SOIL_COLOURS
from .canvas import SMALL, new_figure, thinned
from .lettering import plain

# More would only overprint, and their pairs are slow to count.
_MAX_POINTS = 4000


def variogram_figure(fitted: FittedKriging) -> Figure:
    """A kriging's model over the sample variogram of its residuals."""
    data, model = fitted.kriging.data, fitted.kriging.variogram
    rows = thinned(len(data), _MAX_POINTS)
    points = isotropic(data.points[rows], model.azimuth, model.ratio)
    sample = sample_variogram(points, residuals(data, fitted.kriging.drift)[rows])
    return directions_figure(
        [Direction("" if fitted.kriging.drift == "none" else tr("Residuals"), sample, model)]
    )


def directions_figure(directions: Sequence[Direction], has_counts: bool = True) -> Figure:
    """A panel for each direction, with its sample variogram and its model."""
    rows, columns = -(-len(directions) // 2), min(len(directions), 2)
    figure, axes = new_figure(
        (3.4 if has_counts else 1.9) * rows, columns, rows, width=9 if columns > 1 else 7
    )
    for ax, direction in zip(axes, directions, strict=False):
        sample, model = direction.sample, direction.model
        distance = np.linspace(0, 1.05 * sample.distance.max(initial=0.0) or model.range, 200)[1:]
        ax.plot(distance, model.semivariance(distance), color=ACCENT)
        ax.plot(sample.distance, sample.semivariance, "o", color=INK, markersize=3)
        for i in thinned(len(sample.pairs), 15 * has_counts):
            at = sample.distance[i], sample.semivariance[i]
            ax.annotate(
                f"{sample.pairs[i]:,.0f}",
                at,
                (0, 5),
                textcoords="offset points",
                ha="center",
                rotation=90,
                fontsize=SMALL - 2,
            )
        ax.set_title(plain(direction.name), fontsize=SMALL + 1)
        ax.set(
            xlim=(0, None),
            ylim=(0, 1.2 * ax.get_ylim()[1]),
            xlabel=tr("Distance (m)"),
            ylabel=tr("Semivariance"),
        )
    for ax in axes[len(directions) :]:
        ax.set_axis_off()
    return figure


def validation_figure(validation: Validation, name: str) -> Figure:
    """Cross-validation: predicted against observed, and the standardised errors."""
    figure, (scatter, histogram) = new_figure(3.8, 2)
    rows = thinned(len(validation.observed), _MAX_POINTS)
    scatter.plot(
        validation.observed[rows],
        validation.predicted[rows],
        ".",
        color=INK,
        alpha=0.6,
        markersize=4,
    )
    scatter.axline((float(validation.observed.mean()),) * 2, slope=1, color=ACCENT, linewidth=1)
    scatter.set(
        xlabel=plain(tr("Observed {name}", name=name)), ylabel=tr("Predicted from the others")
    )
    z = np.clip(validation.errors / np.sqrt(validation.variance + 1e-30), -4, 4)
    steps = np.linspace(-4, 4, 100)
    histogram.hist(z, np.linspace(-4, 4, 25), density=True, color=SOIL_COLOURS["silty clay"])
    histogram.plot(steps, np.exp(-(steps**2) / 2) / np.sqrt(2 * np.pi), color=ACCENT, linewidth=1)
    histogram.set(xlabel=tr("Error in standard deviations, beside the normal curve"), yticks=[])
    return figure
