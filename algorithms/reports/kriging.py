"""The report of a kriged map."""

from ..figures.geostatistics import validation_figure, variogram_figure
from ..figures.maps import MapPanel, maps_figure
from ..geostatistics.mapping import KrigedMap
from .html import Report


def kriging_report(result: KrigedMap) -> Report:
    fitted, name = result.fitted, result.mean.names[0]
    data, validation = fitted.kriging.data, fitted.validation
    method = (
        "Ordinary kriging"
        if fitted.drift == "none"
        else f"Universal kriging with a {fitted.drift} drift"
    )
    report = Report(
        f"Kriging of {name}",
        f"{method}, from {len(data):,} points, on cells of {result.mean.grid.cell:g} m.",
    )
    report.heading("Maps")
    panels = [
        MapPanel(name, result.mean.grid, result.mean.bands[0], "level", data.points),
        MapPanel("Standard deviation", result.sd.grid, result.sd.bands[0], "doubt", data.points),
    ]
    report.figure(
        lambda: maps_figure(panels), "The estimate and its uncertainty. Dots are the data."
    )
    report.heading("Variogram")
    report.figure(
        lambda: variogram_figure(fitted),
        "The sample variogram with its counts of pairs, and the model. A fitted model maximises "
        "the likelihood of all the data, so it need not pass through the dots.",
    )
    report.table(["Model", "Leave-one-out RMSE"], fitted.scores.items())
    report.heading("Cross-validation")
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
