"""The reports of variograms and of kriged maps."""

from functools import partial

import numpy as np

from ...core.errors import counted
from ...geostatistics.exploration import Exploration
from ...geostatistics.indicators import IndicatorMap
from ...geostatistics.mapping import KrigedMap
from ..figures.geostatistics import directions_figure, validation_figure, variogram_figure
from ..figures.maps import MapPanel, maps_figure
from ..legends import category_legend
from .html import Report


def kriging_report(result: KrigedMap) -> Report:
    """The maps, the variogram and the cross-validation."""
    fitted, name = result.fitted, result.mean.names[0]
    data, validation = fitted.kriging.data, fitted.validation
    method = (
        "Ordinary kriging"
        if fitted.kriging.drift == "none"
        else f"Universal kriging with a {fitted.kriging.drift} drift"
    )
    report = Report(
        f"Kriging of {name}",
        f"{method}, from {len(data):,} points, on cells of {result.mean.grid.cell:g} m.",
    )
    if data.covariates.shape[1]:
        report.paragraph(f"The drift includes {counted(data.covariates.shape[1], 'raster')}.")
    if result.transform != "none":
        centre = "mean" if result.transform == "log" else "median"
        report.paragraph(
            f"Logarithms were kriged, and the map is the {centre} of the lognormal that results. "
            "The variogram and the cross-validation below are of the logarithms. In the field's "
            f"own units the RMSE is {result.rmse:.4g}."
        )
    report.heading("Maps")
    panels = [
        MapPanel(name, result.mean.grid, result.mean.bands[0], "level", data.points),
        MapPanel(
            "Standard deviation", result.sd.grid, result.sd.bands[0], "uncertainty", data.points
        ),
    ]
    report.figure(
        lambda: maps_figure(panels), "The estimate and its uncertainty. Dots are the data."
    )
    report.heading("Variogram")
    report.figure(
        lambda: variogram_figure(fitted),
        "The sample variogram with its counts of pairs, and the model. An automatic model is "
        "weighted by the likelihood of all the data, and widened for its own uncertainty, so it "
        "need not pass through the dots.",
    )
    report.heading("Cross-validation")
    report.paragraph(fitted.validation_method)
    report.table(
        ["RMSE", "RMSE of the plain mean", "Mean error", "Within their 90% interval"],
        [
            [
                validation.rmse,
                validation.rmse_of_mean,
                float(validation.errors.mean()),
                f"{validation.coverage:.0%}",
            ]
        ],
    )
    report.figure(
        lambda: validation_figure(validation, name),
        "Each point predicted from the others, with the same variogram.",
    )
    return report


def variogram_report(found: Exploration, name: str) -> Report:
    """The sample variograms of the quantity called `name`, and the models' scores."""
    report = Report(f"Variogram of {name}", f"The model is {found.variogram.describe()}.")
    report.figure(
        lambda: directions_figure(found.directions),
        "The sample variograms with their counts of pairs, and the model.",
    )
    if found.for_kriging and found.for_kriging is not found.variogram:
        report.paragraph(
            "Other variograms fit nearly as well. The saved file carries that uncertainty into a "
            f"map's standard deviation, by kriging with {found.for_kriging.describe()}."
        )
    if found.scores:
        report.paragraph("Each model was fitted, and each point then predicted from the others.")
        report.table(["Model", "Cross-validation RMSE"], found.scores.items())
    return report


def indicator_report(result: IndicatorMap, name: str) -> Report:
    """The maps of class and probability, and each indicator's Brier score."""
    points, grid = result.fits[0].kriging.data.points, result.probability.grid
    report = Report(
        f"Indicator kriging of {name}", f"From {len(points):,} points, on cells of {grid.cell:g} m."
    )
    panels = [
        MapPanel(
            "Likeliest class",
            grid,
            result.likeliest.bands[0],
            "level",
            points,
            category_legend(result.classes),
        ),
        MapPanel("Uncertainty", grid, result.uncertainty.bands[0], "probability", points),
    ]
    report.figure(
        partial(maps_figure, panels),
        "Uncertainty is 0 where one class is certain, and 1 where all are alike.",
    )
    report.heading("Probabilities")
    panels = [
        MapPanel(label, grid, band, "probability", points)
        for label, band in zip(result.probability.names, result.probability.bands, strict=True)
    ]
    for start in range(0, len(panels), 3):
        report.figure(partial(maps_figure, panels[start : start + 3]), "Dots are the data.")
    report.paragraph(
        "The Brier score is the mean squared error of the probability, in cross-validation."
    )
    report.table(
        ["Indicator", "Share of points", "Brier score", "Of the plain share", "Variogram"],
        [
            [
                label,
                f"{np.mean(fit.validation.observed):.0%}",
                fit.validation.rmse**2,
                fit.validation.rmse_of_mean**2,
                fit.kriging.variogram.describe(),
            ]
            for label, fit in zip(result.probability.names, result.fits, strict=True)
        ],
    )
    return report
