from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..steps import model_steps
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class GroundModel(Tool):
    """Builds a ground model from readings: units, picks, surfaces, thicknesses and uncertainty.

    It runs 'Find units' and then 'Surfaces from picks'. To correct the model, edit the elevation
    of some picks, and run it again with that layer as the manual picks.
    """

    ID, TITLE, GROUP, RESULT = "groundmodel", "Ground model", "model", "Ground model"

    def declare(self, add: Parameters) -> None:
        model_steps.declare_units(add)
        model_steps.declare_dem(add)
        model_steps.declare_surfaces(add)
        model_steps.declare_unit_outputs(add, picks_are_optional=True)
        add.report("The units, a section, maps, errors, volumes and the picks to review.")
        add.score("UNITS", "Number of units")

    def execute(self, job: Job) -> None:
        from ...algorithms.reports.ground_model import ground_model_report

        readings = job.readings(model_steps.UNIT_FIELDS)
        units, frame = model_steps.run_units(
            job, readings, job.progress.part(0, 0.65), will_map=True
        )
        results = model_steps.run_surfaces(job, units.picks, frame, job.progress.part(0.65, 1))
        job.outputs.score("UNITS", len(units.names))
        job.outputs.report(lambda: ground_model_report(units, results))
