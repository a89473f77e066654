from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import Qgis

from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class SyntheticCpts(Tool):
    """Predicts a CPT at each target point, with 5% and 95% bounds calibrated on left-out soundings.

    The result is a layer of readings, marked as synthetic so that it is never mixed with measured
    ones or learnt from. It is smoother than a real sounding, and does not replace one. The default
    method needs scikit-learn.
    """

    ID, TITLE, GROUP, RESULT = "syncpt", "Synthetic CPTs", "model", "Synthetic CPTs"

    def declare(self, add: Parameters) -> None:
        add.readings()
        add.layer("TARGETS", "Targets", "Points, with hole_id and ground_level if known.")
        add.choice(
            "METHOD",
            "Method",
            "Trees do best. The network is the published one, and slow.",
            ("trees", "network", "kriging", "idw"),
        )
        add.number(
            "MAX_DEPTH",
            "Depth (m, 0 = automatic)",
            "Automatic is the soundings' median.",
            0.0,
            0,
            300,
        )
        add.number(
            "STEP", "Step (m)", "The prediction has no detail finer than 0.2 m.", 0.2, 0.01, 10
        )
        add.raster(
            "DEM", "Elevation model", "For targets with no ground level. Otherwise it is kriged."
        )
        add.text(
            "EXCLUDE",
            "Soundings to leave out",
            "Their ids, with commas between: those affected by gas, say.",
        )
        add.advanced.rasters(
            "RASTERS",
            "Further rasters",
            "Inputs for the trees or the network, such as a seismic horizon.",
        )
        add.advanced.number(
            "SMOOTHING", "Network: smoothing spline's p", "1 follows the readings.", 0.9, 0.01, 1
        )
        add.advanced.flag(
            "BATHYMETRY",
            "Network: use the ground or seabed level",
            "Besides position and depth.",
            True,
        )
        add.advanced.flag(
            "GRID_SEARCH",
            "Network: search for its shape",
            "Otherwise it has the paper's best.",
            True,
        )
        add.advanced.seed()
        add.layer_output(
            "OUTPUT", "Synthetic readings", "With qc_p05, qc_p95, fs_p05, fs_p95, sbt and outside."
        )
        add.file_output(
            "CSV", "CSV file", "The same, with X and Y.", "CSV files (*.csv)", made=False
        )
        add.file_output(
            "AGS4", "AGS4 file", "The holes' type is SYN.", "AGS files (*.ags)", made=False
        )
        add.report("Every method on left-out soundings, and those that fit nowhere.")
        add.score("RMSE", "RMSE of ln qc on left-out soundings")

    def execute(self, job: Job) -> None:

        import numpy as np

        from ...algorithms.interpretation.charts import CHARTS
        from ...algorithms.reports.synthetic import synthetic_report
        from ...algorithms.synthetic.ags_export import write_ags4
        from ...algorithms.synthetic.network import NetworkSettings, Shape
        from ...algorithms.synthetic.synthesis import SynthesisOptions, Targets, synthesise
        from ..looks import styles
        from ..steps.model_steps import UNIT_FIELDS
        from ..storage.layer_writer import Features

        readings, points = (
            job.readings(UNIT_FIELDS),
            job.points("TARGETS", ["hole_id", "ground_level"]),
        )
        measured, frame = job.in_metres(readings)
        blank = np.full(len(points.xy), np.nan)
        targets = Targets(
            points.columns.get("hole_id", blank),
            frame.to_metres(points.xy, points.crs),
            points.columns.get("ground_level", blank),
        )
        options = SynthesisOptions(
            job.choice("METHOD"),
            job.number("MAX_DEPTH"),
            job.number("STEP"),
            [name for name in job.words("EXCLUDE") if name],
            NetworkSettings(
                job.number("SMOOTHING"),
                job.flag("BATHYMETRY"),
                None if job.flag("GRID_SEARCH") else Shape(),
            ),
            job.raster("DEM", frame),
            job.rasters("RASTERS", frame),
            job.outputs.wants("REPORT"),
            job.integer("SEED"),
        )
        result = synthesise(measured, targets, options, job.progress)

        made, crs = result.soundings, readings.table.crs
        table = made.columns, frame.from_metres(made.xy, crs)[made.hole]
        look = (
            styles.classes("Synthetic readings", "sbt", CHARTS["ic"].legend)
            if "sbt" in made.columns
            else styles.plain_points("Synthetic readings")
        )
        job.outputs.points("OUTPUT", table, crs, look)
        features = Features([table], len(made.hole), Qgis.WkbType.PointZ, crs)
        job.outputs.file(
            "CSV", lambda path, progress: features.save(path, path.name, job.context, progress)
        )
        grid = frame.crs.authid() if frame.metres == 1 else f"{frame.crs.authid()} in metres"
        job.outputs.file("AGS4", lambda path, progress: write_ags4(path, made, grid, progress))
        job.outputs.score("RMSE", result.held_out.rmse(result.method))
        job.outputs.report(lambda: synthetic_report(result))
