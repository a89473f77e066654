from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..steps import model_steps
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class Surfaces(Tool):
    """Kriges picks into surfaces that never cross each other or rise above the ground.

    Each pick counts by its standard deviation, and one without is exact. A sounding that stops
    short, or is pre-drilled, bounds the horizon. An absent unit has no thickness.
    """

    ID, TITLE, GROUP, RESULT = "surfaces", "Surfaces from picks", "model", "Surfaces"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Picks", "Points with an elevation, and a horizon number or name.")
        model_steps.declare_dem(add)
        model_steps.declare_surfaces(add)
        add.report("A section, maps, errors and volumes.")

    def execute(self, job: Job) -> None:
        from ...algorithms.reports.ground_model import ground_model_report

        table = job.points("INPUT")
        frame = job.frame(table.xy, table.crs)
        results = model_steps.run_surfaces(
            job, model_steps.read_picks(table, frame), frame, job.progress
        )
        job.outputs.report(lambda: ground_model_report(None, results))
