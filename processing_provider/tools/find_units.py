from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..steps import model_steps
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class FindUnits(Tool):
    """Divides all soundings into the same ordered units, and picks the base of each.

    Units may hold lenses, stiffen with depth, repeat a soil or pinch out. Neighbouring soundings
    and the regional dip inform every pick, and doubtful picks are flagged for review. It works
    from qc alone where there is no fs.
    """

    ID, TITLE, GROUP, RESULT = "findunits", "Find units", "model", "Units"

    def declare(self, add: Parameters) -> None:
        model_steps.declare_units(add)
        model_steps.declare_dem(add)
        model_steps.declare_unit_outputs(add, picks_are_optional=False)
        add.layer_output(
            "OUTPUT", "Readings with units", "The readings with a unit field.", optional=True
        )
        add.report("Each unit's properties, the soundings side by side, and the picks to review.")
        add.score("UNITS", "Number of units")

    def execute(self, job: Job) -> None:
        from ...algorithms.reports.ground_model import ground_model_report
        from ..looks import styles

        readings = job.readings(None if job.outputs.wants("OUTPUT") else model_steps.UNIT_FIELDS)
        units, _ = model_steps.run_units(job, readings, job.progress)
        labelled = readings.soundings.with_columns(
            {"unit": units.unit_of_readings(readings.soundings)}
        )
        job.write_readings(
            labelled, readings, styles.classes("Readings with units", "unit", units.legend)
        )
        job.outputs.score("UNITS", len(units.names))
        job.outputs.report(lambda: ground_model_report(units, None))
