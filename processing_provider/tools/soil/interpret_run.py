"""What 'Interpret CPT (CPTu) readings' does when it is run."""

import numpy as np

from ....algorithms.core.fields import standard_name
from ....algorithms.core.table import Array
from ....algorithms.core.translation import tr
from ....algorithms.interpretation.interpret import Assumptions, interpret
from ....algorithms.interpretation.water import first_known_water
from ....algorithms.reporting.reports.soil import interpretation_report
from ...framework.inputs import Readings
from ...framework.run_context import RunContext
from ...styling import styles


def execute(run: RunContext) -> None:
    readings = run.inputs.readings()
    assumed = Assumptions(
        _water_depths(run, readings),
        run.parameters.choice("ZERO_REFERENCE"),
        run.parameters.number("AREA_RATIO"),
        run.parameters.optional_number("UNIT_WEIGHT"),
        tuple(run.parameters.choices("CORRELATIONS")),
        run.parameters.number("NKT"),
    )
    soundings = interpret(readings.soundings, assumed, run.progress)
    run.outputs.readings(soundings, readings, styles.plain_points(tr("Interpreted readings")))
    run.outputs.report(lambda: interpretation_report(soundings))


def _water_depths(run: RunContext, readings: Readings) -> Array:
    soundings, sources = readings.soundings, {}
    if run.parameters.is_set("WATER_RASTER"):
        in_metres, working = run.inputs.in_metres(readings)
        if sample := run.inputs.raster("WATER_RASTER", working):
            sources["the raster"] = soundings.ground_level - sample(in_metres.xy)
    if field := run.parameters.text("WATER_FIELD"):
        readings.table.column(field)
        sources[f"the field {field}"] = soundings.per_hole(standard_name(field))
    if (depth := run.parameters.optional_number("WATER_DEPTH")) is not None:
        sources[f"the value given, {depth:g} m"] = np.full(len(soundings), depth)
    return first_known_water(sources, len(soundings), run.progress)
