from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class SliceReadings(Tool):
    """Takes one value per sounding over a range of depths or levels, or a unit, ready for 'Krige'.

    Readings count by the length that they stand for. A sounding that covers too little of the range
    gets no value, rather than a misleading one.
    """

    ID, TITLE, GROUP, RESULT = "slice", "Slice", "kriging", "Slice"

    def declare(self, add: Parameters) -> None:
        add.readings()
        add.field(
            "FIELD", "Field", "Numeric, or a class for share and thickness.", "qc", optional=False
        )
        add.choice(
            "STATISTIC",
            "Statistic",
            "Share and thickness are those of a class.",
            ("mean", "min", "max", "median", "percentile", "share", "thickness"),
        )
        add.number("PERCENTILE", "Percentile", "For that statistic.", 10.0, 0, 100)
        add.text("CLASS", "Class", "One or more values of the field, with commas between.")
        add.number("TOP_DEPTH", "From depth (m)", "If empty, from the ground.", None, 0)
        add.number("BASE_DEPTH", "To depth (m)", "If empty, to the end.", None, 0)
        add.number("TOP_LEVEL", "From elevation (m)", "The upper limit.")
        add.number("BASE_LEVEL", "Down to elevation (m)", "The lower limit.")
        add.number("UNIT", "Within unit (0 = any)", "The number from 'Find units'.", 0, 0)
        add.advanced.number(
            "MIN_COVERAGE",
            "Least share of the range measured",
            "For a range with a base.",
            0.8,
            0,
            1,
        )
        add.layer_output(
            "OUTPUT", "Slice", "A point per sounding, with value, measured and coverage."
        )

    def execute(self, job: Job) -> None:
        from ...algorithms.derived import require_not_dropped
        from ...algorithms.fields import INTERPRETED_FIELDS, needed_to_check
        from ...algorithms.interpretation.interpret import interpreted, up_to_date
        from ...algorithms.slicing import Slice, slice_soundings
        from ..looks import styles
        from ..steps.model_steps import UNIT_FIELDS

        field = job.field("FIELD")
        used = [field, *["unit"] * bool(job.integer("UNIT"))]
        checks = set().union(*map(needed_to_check, used))
        readings = job.readings([*UNIT_FIELDS, *used, *checks])
        soundings = readings.soundings
        if field in INTERPRETED_FIELDS and field not in soundings.columns:
            soundings = interpreted(soundings, job.progress, [field])
        else:
            readings.table.column(field)
            soundings = up_to_date(soundings, job.progress) if checks else soundings
        for name in used:
            require_not_dropped(name, readings.table.columns, soundings.columns)
        wanted = Slice(
            field,
            job.choice("STATISTIC"),
            job.number("PERCENTILE"),
            (job.text("CLASS"), *job.words("CLASS")) if job.text("CLASS") else (),
            (job.optional_number("TOP_DEPTH"), job.optional_number("BASE_DEPTH")),
            (job.optional_number("TOP_LEVEL"), job.optional_number("BASE_LEVEL")),
            job.integer("UNIT"),
            job.number("MIN_COVERAGE"),
        )
        table = slice_soundings(soundings, wanted, job.progress)
        title = f"{wanted.statistic.capitalize()} of {field}"
        look = styles.graded_points(title, "value", table[0]["value"])
        job.outputs.points("OUTPUT", table, readings.table.crs, look)
