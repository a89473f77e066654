"""The reports of variograms and of kriged maps."""

from functools import partial

import numpy as np

from ...core.errors import counted
from ...core.translation import tr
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
        tr("Ordinary kriging")
        if fitted.kriging.drift == "none"
        else tr("Universal kriging with a {drift} drift", drift=fitted.kriging.drift)
    )
    report = Report(
        tr("Kriging of {name}", name=name),
        tr(
            "{method}, from {count:,} points, on cells of {cell:g} m.",
            method=method,
            count=len(data),
            cell=result.mean.grid.cell,
        ),
    )
    if data.covariates.shape[1]:
        report.paragraph(
            tr("The drift includes {rasters}.", rasters=counted(data.covariates.shape[1], "raster"))
        )
    if result.transform != "none":
        centre = "mean" if result.transform == "log" else "median"
        report.paragraph(
            tr(
                "Logarithms were kriged, and the map is the {centre} of the lognormal that "
                "results. The variogram and the cross-validation below are of the logarithms. In "
                "the field's own units the RMSE is {rmse:.4g}.",
                centre=centre,
                rmse=result.rmse,
            )
        )
    report.heading(tr("Maps"))
    panels = [
        MapPanel(name, result.mean.grid, result.mean.bands[0], "level", data.points),
        MapPanel(
            tr("Standard deviation"), result.sd.grid, result.sd.bands[0], "uncertainty", data.points
        ),
    ]
    report.figure(
        lambda: maps_figure(panels), tr("The estimate and its uncertainty. Dots are the data.")
    )
    report.heading(tr("Variogram"))
    report.figure(
        lambda: variogram_figure(fitted),
        tr(
            "The sample variogram with its counts of pairs, and the model. An automatic model is "
            "weighted by the likelihood of all the data, and widened for its own uncertainty, so "
            "it need not pass through the dots."
        ),
    )
    report.heading(tr("Cross-validation"))
    report.paragraph(fitted.validation_method)
    report.table(
        ["RMSE", tr("RMSE of the plain mean"), tr("Mean error"), tr("Within their 90% interval")],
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
        tr("Each point predicted from the others, with the same variogram."),
    )
    return report


def variogram_report(found: Exploration, name: str) -> Report:
    """The sample variograms of the quantity called `name`, and the models' scores."""
    report = Report(
        tr("Variogram of {name}", name=name),
        tr("The model is {description}.", description=found.variogram.describe()),
    )
    report.figure(
        lambda: directions_figure(found.directions),
        tr("The sample variograms with their counts of pairs, and the model."),
    )
    if found.for_kriging and found.for_kriging is not found.variogram:
        report.paragraph(
            tr(
                "Other variograms fit nearly as well. The saved file carries that uncertainty "
                "into a map's standard deviation, by kriging with {description}.",
                description=found.for_kriging.describe(),
            )
        )
    if found.scores:
        report.paragraph(
            tr("Each model was fitted, and each point then predicted from the others.")
        )
        report.table([tr("Model"), tr("Cross-validation RMSE")], found.scores.items())
    return report


def indicator_report(result: IndicatorMap, name: str) -> Report:
    """The maps of class and probability, and each indicator's Brier score."""
    points, grid = result.fits[0].kriging.data.points, result.probability.grid
    report = Report(
        tr("Indicator kriging of {name}", name=name),
        tr("From {count:,} points, on cells of {cell:g} m.", count=len(points), cell=grid.cell),
    )
    panels = [
        MapPanel(
            tr("Likeliest class"),
            grid,
            result.likeliest.bands[0],
            "level",
            points,
            category_legend(result.classes),
        ),
        MapPanel(tr("Uncertainty"), grid, result.uncertainty.bands[0], "probability", points),
    ]
    report.figure(
        partial(maps_figure, panels),
        tr("Uncertainty is 0 where one class is certain, and 1 where all are alike."),
    )
    report.heading(tr("Probabilities"))
    panels = [
        MapPanel(label, grid, band, "probability", points)
        for label, band in zip(result.probability.names, result.probability.bands, strict=True)
    ]
    for start in range(0, len(panels), 3):
        report.figure(partial(maps_figure, panels[start : start + 3]), tr("Dots are the data."))
    report.paragraph(
        tr("The Brier score is the mean squared error of the probability, in cross-validation.")
    )
    report.table(
        [
            tr("Indicator"),
            tr("Share of points"),
            tr("Brier score"),
            tr("Of the plain share"),
            tr("Variogram"),
        ],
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
