"""What 'Krige' does when it is run."""

from dataclasses import replace

import numpy as np

from ....algorithms.core.translation import tr
from ....algorithms.geostatistics.mapping import krige_map, value_limits
from ....algorithms.io.map_facts import run_of
from ....algorithms.reporting.reports.kriging import kriging_report
from ...framework.run_context import RunContext
from ...styling import raster_styles, styles
from ..shared.contour_layers import write_contours
from .inputs import estimate_facts, kriging_options, plan_points, read_values


def execute(run: RunContext) -> None:
    field, error_field = run.parameters.text("FIELD"), run.parameters.text("ERROR_FIELD")
    table = read_values(run, error_field)
    errors = np.nan_to_num(table.numbers(error_field)) ** 2 if error_field else None
    data, name, working = plan_points(run, table, table.numbers(field), errors)
    facts = estimate_facts(run, table, name)
    of = "values" if run.parameters.choice("TRANSFORM") == "none" else "logarithms"
    options, drifts = (
        kriging_options(run, of),
        run.inputs.rasters("DRIFT_RASTERS", working),
    )
    result = krige_map(
        data,
        facts.title,
        options,
        run.inputs.map_request(working),
        run.progress,
        run.parameters.choice("TRANSFORM"),
        drifts,
        value_limits(
            data.values, field, *map(run.parameters.optional_number, ("MINIMUM", "MAXIMUM"))
        ),
    )

    facts = replace(facts, run=run_of(result.mean.bands))
    for rank, (output, raster, own) in enumerate(
        (("OUTPUT", result.mean, facts), ("SD", result.sd, facts.of_its_sd()))
    ):
        style = raster_styles.surface(own.title, raster.bands, raster.names, own.ramp, rank)
        run.outputs.raster(output, raster, working, style, own.items())
    write_contours(run, result.mean, working)
    if run.parameters.is_set("TARGETS"):
        targets = run.inputs.points("TARGETS")
        mean, sd = result.predict(
            working.to_metres(targets.xy, targets.crs), run.progress.part(1, 1)
        )
        predictions = targets.columns | {"estimate": mean, "estimate_sd": sd}, targets.xy
        run.outputs.points(
            "PREDICTIONS",
            predictions,
            targets.crs,
            styles.plain_points(tr("Predictions"), True),
            targets.fields,
        )
    else:
        run.outputs.drop("PREDICTIONS")
    run.outputs.score("RMSE", result.rmse)
    run.outputs.report(lambda: kriging_report(result))
