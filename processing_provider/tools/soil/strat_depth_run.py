"""What 'Stratigraphic depth' does when it is run."""

import numpy as np

from ....algorithms.core.errors import CptError, counted
from ....algorithms.core.translation import tr
from ...framework.run_context import RunContext
from ...styling import styles


def execute(run: RunContext) -> None:
    rows, table = run.inputs.rows()
    working = run.inputs.working_crs(rows.xy, table.crs)
    sample = run.inputs.raster("REFERENCE", working, run.parameters.text("HORIZON"))
    reference = sample(working.to_metres(rows.xy, table.crs)) if sample else np.nan
    z_strat = rows.elevation - reference
    missing = int(np.isnan(z_strat).sum())
    if missing == len(rows):
        raise CptError(tr("No point has both an elevation and a value of the reference surface."))
    if missing:
        run.progress.warn(
            tr(
                "{points} lie off the surface or have no elevation.",
                points=counted(missing, "point"),
            )
        )
    run.outputs.rows(
        rows.with_result({"z_strat": z_strat}, run.progress),
        table,
        styles.plain_points(tr("Points with z_strat")),
    )
