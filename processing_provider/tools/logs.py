from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...algorithms.errors import CptError
from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class Logs(Tool):
    """Prints each sounding on A4 at a true depth scale: qc, fs, Rf, u2, Ic, soil and units.

    Select readings first to print only some soundings. A long sounding runs on over more pages.
    """

    ID, TITLE, GROUP, RESULT = "logs", "Log sheets", "sheets", "Logs"

    def declare(self, add: Parameters) -> None:
        add.readings()
        add.layer("PICKS", "Picks", "They add the units and horizons.", optional=True)
        add.number(
            "SCALE",
            "Depth scale, 1 to (0 = automatic)",
            "Automatic fits nine soundings in ten on one page.",
            0,
            0,
            5000,
        )
        add.pdf("A sheet per sounding.")

    def execute(self, job: Job) -> None:
        from ...algorithms.drawings.log import BOUNDS, picked_legend, sounding_log, with_soils
        from ...algorithms.figures.sheets import LOG_HEIGHT, MOST_PAGES, log_scale, write_logs
        from ..steps.drawing_steps import reference_text
        from ..steps.model_steps import UNIT_FIELDS, read_picks

        readings = job.readings((*UNIT_FIELDS, *BOUNDS))
        soundings, crs = readings.soundings, readings.table.crs
        depths = soundings["depth"][soundings.offsets[1:] - 1]
        scale = log_scale(depths.tolist(), job.integer("SCALE"))
        if (1000 * depths // (LOG_HEIGHT * scale) + 1).sum() > MOST_PAGES:
            raise CptError(
                f"That makes over {MOST_PAGES:,} pages. Select fewer soundings, or use a smaller "
                "scale."
            )
        soundings = with_soils(soundings, job.progress)
        picks = legend = None
        if job.is_set("PICKS"):
            table = job.points("PICKS")
            # Each log stands alone, so their datums may differ.
            table.columns.pop("datum", None)
            picks = read_picks(table, job.frame(soundings.xy, crs))
            legend = picked_legend(soundings, picks)
        logs = [partial(sounding_log, soundings, i, picks, legend) for i in range(len(soundings))]
        references = [reference_text(crs, soundings.only(i).datum()) for i in range(len(soundings))]
        job.outputs.file(
            "PDF",
            lambda path, progress: write_logs(
                path, logs, scale, references, job.provenance, progress
            ),
        )
