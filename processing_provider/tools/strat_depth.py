from __future__ import annotations

from typing import TYPE_CHECKING

from ...algorithms.errors import CptError
from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class StratDepth(Tool):
    """Adds z_strat, each point's height above a reference horizon, so that dipping beds line up."""

    ID, TITLE, GROUP, RESULT = "stratdepth", "Stratigraphic depth", "soil", "Stratigraphic depth"

    def declare(self, add: Parameters) -> None:
        add.layer(
            "INPUT",
            "Readings or samples",
            "Points with an elevation, or a depth and a ground_level.",
        )
        add.raster(
            "REFERENCE",
            "Reference surface",
            "Elevations, such as a ground model's.",
            optional=False,
        )
        add.text("HORIZON", "Its band's name or number", "By default, the first.")
        add.layer_output("OUTPUT", "Points with z_strat", "Positive above the horizon.")

    def execute(self, job: Job) -> None:
        import numpy as np

        from ...algorithms.errors import counted
        from ..looks import styles

        rows, table = job.rows()
        frame = job.frame(rows.xy, table.crs)
        sample = job.raster("REFERENCE", frame, job.text("HORIZON"))
        reference = sample(frame.to_metres(rows.xy, table.crs)) if sample else np.nan
        z_strat = rows.elevation - reference
        missing = int(np.isnan(z_strat).sum())
        if missing == len(rows):
            raise CptError("No point has both an elevation and a value of the reference surface.")
        if missing:
            job.progress.warn(
                f"{counted(missing, 'point')} lie off the surface or have no elevation."
            )
        job.write_rows(
            rows.with_result({"z_strat": z_strat}, job.progress),
            table,
            styles.plain_points("Points with z_strat"),
        )
