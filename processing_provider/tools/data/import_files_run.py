"""What 'Import files' does when it is run."""

from collections import Counter

import numpy as np

from ....algorithms.core.errors import CptError, counted
from ....algorithms.io.readers.delivery_tables import problems_table
from ....algorithms.io.readers.duplicates import resolve_duplicates
from ....algorithms.io.readers.files import Delivery, read_files
from ....algorithms.io.readers.joining import join_records
from ....algorithms.io.readers.levels import check_levels
from ...framework.run_context import RunContext
from ...layers.placement import place_holes
from ...styling.presentation import LayerStyle
from .hole_layers import chosen_units, write_holes

_ERRORS_IN_LOG = 10


def execute(run: RunContext) -> None:
    paths = run.parameters.paths("FOLDER") + run.parameters.paths("FILES")
    if not paths:
        raise CptError("Choose a FOLDER or some FILES to import.")
    delivery = read_files(paths, chosen_units(run), run.inputs.reading)
    run.outputs.protect(delivery.files_read)
    if not any(hole.has_data for hole in delivery.holes):
        reasons = " ".join(_errors(delivery)) or "There are no files of CPTs, logs or samples."
        raise CptError(f"Nothing could be imported from {paths[0]}. {reasons}")

    working, crs = place_holes(
        delivery,
        run.parameters.crs("CRS"),
        run.parameters.crs("TARGET_CRS"),
        run.context.transformContext(),
    )
    holes = resolve_duplicates(
        join_records(delivery.holes, delivery.problems),
        delivery.problems,
        run.progress.part(0, 0.1),
    )
    dem = run.inputs.raster("DEM", working)
    check_levels(
        holes, dem(np.array([(h.x, h.y) for h in holes])) if dem else None, delivery.problems
    )
    delivery.holes = holes

    _log_totals(run, delivery, has_crs=crs.isValid())
    run.write_from(0.25)
    write_holes(run, holes, working, crs)
    run.outputs.table("PROBLEMS", problems_table(delivery.problems), LayerStyle("Problems", rank=9))


def _errors(delivery: Delivery) -> list[str]:
    errors = [problem for problem in delivery.problems if problem.severity == "error"]
    return [
        f"{p.source}{f', line {p.line}' if p.line else ''}: {p.message}"
        for p in errors[:_ERRORS_IN_LOG]
    ]


def _log_totals(run: RunContext, delivery: Delivery, has_crs: bool) -> None:
    holes, severities = delivery.holes, Counter(problem.severity for problem in delivery.problems)
    soundings = sum(bool(hole.readings) for hole in holes)
    run.outputs.score("SOUNDINGS", soundings)
    run.outputs.score("ERRORS", severities["error"])
    run.progress.note(
        f"Read {counted(delivery.file_count, 'file')}: {counted(soundings, 'sounding')} with "
        f"{counted(sum(hole.reading_count for hole in holes), 'reading')}, "
        f"{counted(sum(bool(hole.log) for hole in holes), 'log')} and "
        f"{counted(sum(len(hole.samples) for hole in holes), 'sample')}."
    )
    for error in _errors(delivery):
        run.progress.warn(error)
    tell = run.progress.warn if severities["error"] + severities["warning"] else run.progress.note
    tell(f"Problems: {', '.join(counted(severities[s], s) for s in ('error', 'warning', 'note'))}.")
    if not has_crs:
        run.progress.warn(
            "The layers have no CRS, since no file states one. Set CRS to give them one."
        )
    if len(datums := {hole.datum.upper() for hole in holes} - {""}) > 1:
        run.progress.warn(
            f"The levels refer to different vertical datums: {', '.join(sorted(datums))}."
        )
