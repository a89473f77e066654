from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterFile, QgsProcessingParameterMultipleLayers

from ...algorithms.errors import CptError, counted
from ..parameters import TABLE, Parameters
from ..steps.delivery_layers import chosen_units, declare_units, write_holes
from ..tool import Tool

if TYPE_CHECKING:
    from ...algorithms.formats.files import Delivery
    from ..job import Job

_ERRORS_IN_LOG = 10


class ImportFiles(Tool):
    """Reads CPTs, borehole logs and laboratory samples from files into one set of layers.

    It takes GEF, BRO XML, AGS3, AGS4, DOV XML, SGF, USGS text, and tables in CSV, text or XLSX, in
    subfolders and zip files too. A bad file never stops the others. The Problems table lists every
    refusal, repair and assumption.
    """

    ID, TITLE, GROUP, RESULT = "import", "Import files", "data", "Site investigation"

    def declare(self, add: Parameters) -> None:
        folder = Qgis.ProcessingFileParameterBehavior.Folder
        add.other(
            QgsProcessingParameterFile("FOLDER", "Folder", folder, optional=True),
            "Every file in it is tried, in subfolders and zip files too.",
        )
        add.other(
            QgsProcessingParameterMultipleLayers(
                "FILES", "Or files", Qgis.ProcessingSourceType.File, optional=True
            ),
            "Single files, instead of a folder or as well as one.",
        )
        add.crs("CRS", "CRS of files that state none", "Files that state their CRS keep it.")
        add.crs("TARGET_CRS", "CRS of the layers", "By default, the commonest CRS among the files.")
        add.raster(
            "DEM", "Elevation model", "It supplies missing ground levels, and checks the others."
        )
        declare_units(add.advanced, "For files that state no unit, or an impossible one.")
        add.layer_output("OUTPUT", "Readings", "A point per reading, in metres and MPa.")
        add.layer_output(
            "LOCATIONS", "Locations", "A point per sounding or borehole.", optional=True
        )
        add.layer_output("LOGS", "Borehole logs", "A point per logged layer.", optional=True)
        add.layer_output("SAMPLES", "Samples", "A point per laboratory specimen.", optional=True)
        add.layer_output(
            "PROBLEMS", "Problems", "Every refusal, repair and assumption.", TABLE, optional=True
        )
        add.score("SOUNDINGS", "Soundings imported")
        add.score("ERRORS", "Files or parts refused")

    def execute(self, job: Job) -> None:
        import numpy as np

        from ...algorithms.formats.delivery_tables import problems_table
        from ...algorithms.formats.duplicates import resolve_duplicates
        from ...algorithms.formats.files import read_files
        from ...algorithms.formats.joining import join_records
        from ...algorithms.formats.levels import check_levels
        from ..looks.presentation import Look
        from ..steps.placement import place_holes

        paths = job.paths("FOLDER") + job.paths("FILES")
        if not paths:
            raise CptError("Choose a FOLDER or some FILES to import.")
        delivery = read_files(paths, chosen_units(job), job.reading)
        job.outputs.protect(delivery.files_read)
        if not any(hole.has_data for hole in delivery.holes):
            reasons = " ".join(_errors(delivery)) or "There are no files of CPTs, logs or samples."
            raise CptError(f"Nothing could be imported from {paths[0]}. {reasons}")

        frame, crs = place_holes(
            delivery, job.crs("CRS"), job.crs("TARGET_CRS"), job.context.transformContext()
        )
        holes = resolve_duplicates(
            join_records(delivery.holes, delivery.problems),
            delivery.problems,
            job.progress.part(0, 0.1),
        )
        dem = job.raster("DEM", frame)
        check_levels(
            holes, dem(np.array([(h.x, h.y) for h in holes])) if dem else None, delivery.problems
        )
        delivery.holes = holes

        _log_totals(job, delivery, has_crs=crs.isValid())
        job.writing = job.whole.part(0.25, 1)
        write_holes(job, holes, frame, crs)
        job.outputs.table("PROBLEMS", problems_table(delivery.problems), Look("Problems", rank=9))


def _errors(delivery: Delivery) -> list[str]:
    errors = [problem for problem in delivery.problems if problem.severity == "error"]
    return [
        f"{p.source}{f', line {p.line}' if p.line else ''}: {p.message}"
        for p in errors[:_ERRORS_IN_LOG]
    ]


def _log_totals(job: Job, delivery: Delivery, has_crs: bool) -> None:
    holes, severities = delivery.holes, Counter(problem.severity for problem in delivery.problems)
    soundings = sum(bool(hole.readings) for hole in holes)
    job.outputs.score("SOUNDINGS", soundings)
    job.outputs.score("ERRORS", severities["error"])
    job.progress.note(
        f"Read {counted(delivery.file_count, 'file')}: {counted(soundings, 'sounding')} with "
        f"{counted(sum(hole.reading_count for hole in holes), 'reading')}, "
        f"{counted(sum(bool(hole.log) for hole in holes), 'log')} and "
        f"{counted(sum(len(hole.samples) for hole in holes), 'sample')}."
    )
    for error in _errors(delivery):
        job.progress.warn(error)
    tell = job.progress.warn if severities["error"] + severities["warning"] else job.progress.note
    tell(f"Problems: {', '.join(counted(severities[s], s) for s in ('error', 'warning', 'note'))}.")
    if not has_crs:
        job.progress.warn(
            "The layers have no CRS, since no file states one. Set CRS to give them one."
        )
    if len(datums := {hole.datum.upper() for hole in holes} - {""}) > 1:
        job.progress.warn(
            f"The levels refer to different vertical datums: {', '.join(sorted(datums))}."
        )
