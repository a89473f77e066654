"""The inputs that the two training tools share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import TABLE, Parameters

if TYPE_CHECKING:
    from ...algorithms.learning.labels import Pairing
    from ...algorithms.soundings import Soundings
    from ...algorithms.table import Array
    from ..job import Job


def declare_logs(add: Parameters, hint: str) -> None:
    add.readings()
    add.layer("LOGS", "Borehole logs or samples", hint, TABLE, optional=True)
    add.number(
        "MAX_DISTANCE",
        "Greatest distance to a sounding (m)",
        "Each borehole goes with its nearest.",
        10.0,
        0,
    )


def logged_values(job: Job, field: str) -> tuple[Soundings, Array, Pairing | None]:
    """Interpreted soundings, and each reading's value of a field of the logs, or else its own."""
    import numpy as np

    from ...algorithms.learning.attributes import NEEDED_FIELDS
    from ...algorithms.learning.labels import pair_logs
    from ...algorithms.learning.soil_model import require_soundings
    from ...algorithms.rows import Rows
    from ...algorithms.table import as_text

    readings = job.readings()
    soundings, frame = job.in_metres(readings)
    soundings = require_soundings(Rows.of_soundings(soundings).having(NEEDED_FIELDS, job.progress))
    if not job.is_set("LOGS"):
        readings.table.column(field)
        return soundings, soundings.columns[field], None
    logs = job.points("LOGS")
    column = logs.column(field)
    has_value = np.array([bool(as_text(value)) for value in column.tolist()])
    xy = frame.to_metres(logs.xy, logs.crs)
    pairing = pair_logs(
        soundings, logs.columns, xy, has_value, job.number("MAX_DISTANCE"), job.progress
    )
    return soundings, pairing.values(column), pairing
