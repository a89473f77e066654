from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class Krige(Tool):
    """Maps a field of any point layer by ordinary or universal kriging, with its uncertainty.

    Whatever you leave empty of the variogram is fitted, and models are compared by leaving out each
    point in turn. The total sill is the nugget plus the partial sill. The range is the practical
    one, at which 95% of the partial sill is reached (100% for the spherical model).
    """

    ID, TITLE, GROUP, RESULT = "krige", "Krige", "kriging", "Kriging"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Points", "One value per position.")
        add.field(
            "FIELD",
            "Field to map",
            "Points where it is empty are skipped.",
            "elevation",
            optional=False,
        )
        add.text("HORIZON", "Horizon, for a layer of picks", "Its name or number.")
        add.choice(
            "DRIFT",
            "Drift",
            "None is ordinary kriging; the others are universal.",
            ("none", "linear", "quadratic"),
        )
        add.choice(
            "VARIOGRAM",
            "Variogram model",
            "Automatic tries each.",
            ("auto", "spherical", "exponential", "gaussian"),
        )
        add.advanced.number("NUGGET", "Nugget", "If empty, it is fitted.", None, 0, 1e30)
        add.advanced.number(
            "PARTIAL_SILL",
            "Partial sill",
            "The sill less the nugget. If empty, it is fitted.",
            None,
            0,
            1e30,
        )
        add.advanced.number(
            "RANGE", "Practical range (m)", "Along the azimuth. If empty, it is fitted.", None, 0
        )
        add.advanced.number(
            "AZIMUTH", "Azimuth of the longest range (°)", "Clockwise from north.", 0.0, -360, 360
        )
        add.advanced.number(
            "ANISOTROPY", "Longest range over shortest", "1 is isotropic.", 1.0, 1, 1000
        )
        add.advanced.number(
            "NEIGHBOURS",
            "Neighbours (0 = automatic, -1 = all)",
            "Automatic uses all of up to 1,000 points, and seamless overlapping patches of more.",
            0,
            -1,
        )
        add.grid()
        add.raster_output("OUTPUT", "Estimate", "The kriged value.")
        add.raster_output("SD", "Standard deviation", "The root of the kriging variance.", True)
        add.contours()
        add.report("The variogram, and each point predicted from the others.")
        add.score("RMSE", "Leave-one-out RMSE")

    def execute(self, job: Job) -> None:
        from ...algorithms.geostatistics.fitting import Constraints
        from ...algorithms.geostatistics.kriging import KrigingOptions
        from ...algorithms.geostatistics.mapping import krige_map, one_per_position
        from ...algorithms.geostatistics.observations import Observations
        from ...algorithms.geostatistics.variogram import MODELS
        from ...algorithms.reports.kriging import kriging_report
        from .. import styles
        from ..contour_layers import write_contours

        field = job.text("FIELD")
        table = job.points("INPUT", [field, "horizon", "name", "depth", "top_depth"])
        frame = job.frame(table.xy, table.crs)
        data = Observations.of(frame.to_metres(table.xy, table.crs), table.numbers(field))
        data, name = one_per_position(
            data, table.columns, table.xyz[:, 2], field, job.text("HORIZON")
        )
        fixed = Constraints(
            job.optional_number("NUGGET"),
            job.optional_number("PARTIAL_SILL"),
            job.optional_number("RANGE"),
            azimuth=job.number("AZIMUTH"),
            ratio=job.number("ANISOTROPY"),
        )
        models = MODELS if job.choice("VARIOGRAM") == "auto" else (job.choice("VARIOGRAM"),)
        options = KrigingOptions(models, job.choice("DRIFT"), job.integer("NEIGHBOURS"), fixed)
        result = krige_map(data, name, options, job.map_request(frame), job.progress)

        job.outputs.raster(
            "OUTPUT", result.mean, frame, styles.surface(name, result.mean.bands, [name])
        )
        look = styles.surface("Standard deviation", result.sd.bands, [name], "doubt", rank=1)
        job.outputs.raster("SD", result.sd, frame, look)
        write_contours(job, result.mean, frame)
        job.outputs.score("RMSE", result.fitted.validation.rmse)
        job.outputs.report(lambda: kriging_report(result))
