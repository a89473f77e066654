"""Variograms and cross-validation."""

import numpy as np
from matplotlib.figure import Figure

from ..geostatistics.fitting import residuals
from ..geostatistics.kriging import FittedKriging, Validation
from ..geostatistics.variogram import isotropic, sample_variogram
from ..palette import ACCENT, INK, SOIL_COLOURS
from .canvas import SMALL, new_figure, plain, thinned

_MOST_POINTS = 4000


def variogram_figure(fitted: FittedKriging) -> Figure:
    data, model = fitted.kriging.data, fitted.kriging.variogram
    rows = thinned(len(data), _MOST_POINTS)
    points = isotropic(data.points[rows], model.azimuth, model.ratio)
    sample = sample_variogram(points, residuals(data, fitted.drift)[rows])
    figure, (ax,) = new_figure(3.8, width=7)
    distance = np.linspace(0, 1.05 * sample.distance.max(initial=0.0) or model.range, 200)[1:]
    ax.plot(distance, model.semivariance(distance), color=ACCENT)
    ax.plot(sample.distance, sample.semivariance, "o", color=INK, markersize=4)
    for x, y, pairs in zip(sample.distance, sample.semivariance, sample.pairs, strict=True):
        ax.annotate(
            f"{pairs:,.0f}",
            (x, y),
            (0, 5),
            textcoords="offset points",
            ha="center",
            fontsize=SMALL - 2,
        )
    of_what = "" if fitted.drift == "none" else " of residuals"
    ax.margins(y=0.12)
    ax.set(xlim=(0, None), ylim=(0, None), xlabel="Distance (m)", ylabel=f"Semivariance{of_what}")
    return figure


def validation_figure(validation: Validation, name: str) -> Figure:
    figure, (scatter, histogram) = new_figure(3.8, 2)
    rows = thinned(len(validation.observed), _MOST_POINTS)
    scatter.plot(
        validation.observed[rows],
        validation.predicted[rows],
        ".",
        color=INK,
        alpha=0.6,
        markersize=4,
    )
    scatter.axline((float(validation.observed.mean()),) * 2, slope=1, color=ACCENT, linewidth=1)
    scatter.set(xlabel=plain(f"Observed {name}"), ylabel="Predicted from the others")
    z = np.clip(validation.errors / np.sqrt(validation.variance + 1e-30), -4, 4)
    steps = np.linspace(-4, 4, 100)
    histogram.hist(z, np.linspace(-4, 4, 25), density=True, color=SOIL_COLOURS["silty clay"])
    histogram.plot(steps, np.exp(-(steps**2) / 2) / np.sqrt(2 * np.pi), color=ACCENT, linewidth=1)
    histogram.set(xlabel="Error in standard deviations, beside the normal curve", yticks=[])
    return figure
