"""The INTERVALS output of the tools that give readings a class."""

from collections.abc import Mapping
from typing import Any

from ....algorithms.core.intervals import merge_classes
from ....algorithms.core.soundings import Soundings
from ....algorithms.core.translation import tr
from ...framework.run_context import RunContext
from ...styling import styles


def write_intervals(
    run: RunContext,
    soundings: Soundings | None,
    field: str,
    names: Mapping[int, str],
    legend: Mapping[int, tuple[str, str]],
    crs: Any,
) -> None:
    """Merge the classes in a field into layers, if the output is wanted."""
    if not run.outputs.wants("INTERVALS"):
        return
    if soundings is None:
        run.progress.note(tr("There are no intervals, since the points are not readings."))
        run.outputs.drop("INTERVALS")
        return
    run.progress.check()
    intervals = merge_classes(
        soundings,
        soundings[field],
        names,
        run.parameters.number("MIN_THICKNESS"),
        field,
        run.progress,
    )
    run.outputs.points("INTERVALS", intervals, crs, styles.classes(tr("Intervals"), field, legend))
