"""The INTERVALS output of the tools that give readings a class."""

from collections.abc import Mapping
from typing import Any

from ...algorithms.intervals import merge_classes
from ...algorithms.soundings import Soundings
from ..job import Job
from ..looks import styles


def write_intervals(
    job: Job,
    soundings: Soundings | None,
    field: str,
    names: Mapping[int, str],
    legend: Mapping[int, tuple[str, str]],
    crs: Any,
) -> None:
    if not job.outputs.wants("INTERVALS"):
        return
    if soundings is None:
        job.progress.note("There are no intervals, since the points are not readings.")
        job.outputs.drop("INTERVALS")
        return
    job.progress.check()
    intervals = merge_classes(
        soundings, soundings[field], names, job.number("MIN_THICKNESS"), field, job.progress
    )
    job.outputs.points("INTERVALS", intervals, crs, styles.classes("Intervals", field, legend))
