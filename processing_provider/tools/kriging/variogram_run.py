"""What 'Variogram' does when it is run."""

from ....algorithms.core.translation import tr
from ....algorithms.geostatistics.exploration import explore_holes, explore_points, without_trend
from ....algorithms.geostatistics.mapping import StackedError
from ....algorithms.geostatistics.variogram_files import KIND, variogram_content
from ....algorithms.geostatistics.voxels import composite
from ....algorithms.reporting.reports.kriging import variogram_report
from ...framework.run_context import RunContext
from ...styling.presentation import LayerStyle
from .inputs import (
    chosen_kind,
    chosen_values,
    depth_points,
    kriging_options,
    plan_points,
    read_values,
)


def execute(run: RunContext) -> None:
    table, of = read_values(run), chosen_kind(run)
    values, name = chosen_values(run, table)
    options, direction = kriging_options(run, of), run.parameters.choice("DIRECTION")
    lags = run.parameters.integer("LAGS"), run.parameters.number("MAX_LAG")
    found = None
    if direction not in ("layered", "vertical"):
        try:
            data, _, _ = plan_points(run, table, values)
            found = explore_points(data, options, direction == "directional", *lags, run.progress)
        except StackedError:
            if direction != "auto":
                raise
    if found is None:
        holes, _ = depth_points(run, table, values[:, None], name)
        composites = without_trend(
            composite(holes, run.parameters.number("STEP"), progress=run.progress)[0], options.drift
        )
        found = explore_holes(composites, options.models, direction == "vertical", *lags)

    run.progress.note(tr("Variogram: {description}.", description=found.variogram.describe()))
    run.outputs.table("OUTPUT", found.table(), LayerStyle(tr("Sample variogram")))
    if direction == "vertical":
        run.progress.note(
            tr("A vertical variogram alone cannot be kriged with, so no model is saved.")
        )
        run.outputs.drop("MODEL")
    run.outputs.model(KIND, variogram_content(found.variogram, of, found.for_kriging))
    run.outputs.report(lambda: variogram_report(found, name))
