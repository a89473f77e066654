from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ...algorithms.table import Array
    from ..job import Job, Readings


class Interpret(Tool):
    """Adds stresses, Robertson's normalised parameters and, on request, design correlations.

    The water table comes from the raster, else the field, else the one value, else the readings'
    own water_depth. The log and the report state every assumption. Readings above a pre-drilled
    depth are not interpreted.
    """

    ID, TITLE, GROUP, RESULT = "interpret", "Interpret", "soil", "Interpretation"

    def declare(self, add: Parameters) -> None:
        add.readings()
        add.number(
            "WATER_DEPTH", "Water table depth (m)", "For all soundings. Negative under open water."
        )
        add.field(
            "WATER_FIELD", "Or a field of water table depths", "Metres below ground.", numeric=True
        )
        add.raster(
            "WATER_RASTER", "Or a raster of water levels", "Elevations, on the soundings' datum."
        )
        add.choices(
            "CORRELATIONS",
            "Correlations",
            "Undrained strength (su), OCR, friction angle (phi), relative density (dr), "
            "constrained modulus and shear-wave velocity (vs), each only in the soils where it "
            "holds.",
            ("su", "ocr", "phi", "dr", "modulus", "vs"),
        )
        add.advanced.choice(
            "ZERO_REFERENCE",
            "Under open water, the cone was zeroed at",
            "Automatic follows the file, else the first pore pressures, else takes the seabed.",
            ("auto", "seabed", "surface"),
        )
        add.advanced.number(
            "AREA_RATIO", "Net area ratio, where none is stated", "Of the cone.", 0.8, 0.3, 1
        )
        add.advanced.number(
            "UNIT_WEIGHT", "Unit weight (kN/m³)", "If empty, estimated per reading.", None, 10, 30
        )
        add.advanced.number("NKT", "Cone factor Nkt", "su = qn / Nkt.", 14.0, 5, 40)
        add.layer_output("OUTPUT", "Interpreted readings", "The readings with the new fields.")
        add.report("The assumptions, and each parameter against depth.")

    def execute(self, job: Job) -> None:
        from ...algorithms.interpretation.interpret import Assumptions, interpret
        from ...algorithms.reports.soil import interpretation_report
        from ..looks import styles

        readings = job.readings()
        assumed = Assumptions(
            _water_depths(job, readings),
            job.choice("ZERO_REFERENCE"),
            job.number("AREA_RATIO"),
            job.optional_number("UNIT_WEIGHT"),
            tuple(job.choices("CORRELATIONS")),
            job.number("NKT"),
        )
        soundings = interpret(readings.soundings, assumed, job.progress)
        job.write_readings(soundings, readings, styles.plain_points("Interpreted readings"))
        job.outputs.report(lambda: interpretation_report(soundings))


def _water_depths(job: Job, readings: Readings) -> Array:
    import numpy as np

    from ...algorithms.fields import standard_name
    from ...algorithms.interpretation.water import first_known_water

    soundings, sources = readings.soundings, {}
    if job.is_set("WATER_RASTER"):
        in_metres, frame = job.in_metres(readings)
        if sample := job.raster("WATER_RASTER", frame):
            sources["the raster"] = soundings.ground_level - sample(in_metres.xy)
    if field := job.text("WATER_FIELD"):
        readings.table.column(field)
        sources[f"the field {field}"] = soundings.per_hole(standard_name(field))
    if (depth := job.optional_number("WATER_DEPTH")) is not None:
        sources[f"the value given, {depth:g} m"] = np.full(len(soundings), depth)
    return first_known_water(sources, len(soundings), job.progress)
