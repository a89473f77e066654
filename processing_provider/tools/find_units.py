from __future__ import annotations

from dataclasses import replace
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
            "OUTPUT", "Readings with units", "The readings with unit and unit_name.", optional=True
        )
        add.report("Each unit's properties, the soundings side by side, and the picks to review.")
        add.score("UNITS", "Number of units")

    def execute(self, job: Job) -> None:
        import numpy as np

        from ...algorithms.interpretation.interpret import up_to_date
        from ...algorithms.reports.ground_model import ground_model_report
        from ...algorithms.table import text_array
        from ..looks import styles

        readings = job.readings(None if job.outputs.wants("OUTPUT") else model_steps.UNIT_FIELDS)
        readings = replace(readings, soundings=up_to_date(readings.soundings, job.progress))
        units, _ = model_steps.run_units(job, readings, job.progress)
        unit = units.unit_of_readings(readings.soundings)
        names = text_array([None, *units.names])[np.nan_to_num(unit).astype(int)]
        labelled = readings.soundings.with_result({"unit": unit, "unit_name": names}, job.progress)
        job.write_readings(
            labelled, readings, styles.classes("Readings with units", "unit", units.legend)
        )
        job.outputs.score("UNITS", len(units.names))
        job.outputs.report(lambda: ground_model_report(units, None))
