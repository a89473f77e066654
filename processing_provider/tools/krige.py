from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..steps import kriging_steps
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class Krige(Tool):
    """Maps a field of any point layer by ordinary or universal kriging, with its uncertainty.

    Unless you give the sill, the variogram is the mean of all that fit the data, so the standard
    deviation includes the doubt about it. The total sill is the nugget plus the partial sill. The
    range is the practical one, at which 95% of the partial sill is reached (100% if spherical).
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
        kriging_steps.declare_horizon(add)
        kriging_steps.declare_kriging(add)
        add.advanced.rasters(
            "DRIFT_RASTERS",
            "Drift rasters",
            "The value is taken to follow these, as a level follows the ground.",
        )
        add.advanced.field(
            "ERROR_FIELD", "Measurement error", "Each point's standard deviation.", numeric=True
        )
        add.advanced.choice(
            "TRANSFORM",
            "Transform",
            "Krige logarithms, and map the mean (log) or the median.",
            ("none", "log", "log_median"),
        )
        add.advanced.number(
            "MINIMUM",
            "Minimum possible value",
            "If empty, it is 0 where no value is negative, unless the field is a level.",
        )
        add.advanced.number("MAXIMUM", "Maximum possible value", "If empty, there is none.")
        add.advanced.layer(
            "TARGETS", "Points to predict at", "They need not lie within the map.", optional=True
        )
        add.raster_output("OUTPUT", "Estimate", "The kriged value.")
        add.raster_output("SD", "Standard deviation", "The root of the kriging variance.", True)
        add.contours()
        add.layer_output(
            "PREDICTIONS",
            "Predictions",
            "Those points, with estimate and estimate_sd.",
            optional=True,
        )
        add.report("The variogram, and each point predicted from the others.")
        add.score("RMSE", "Cross-validation RMSE")

    def execute(self, job: Job) -> None:
        import numpy as np

        from ...algorithms.drawings.map_facts import run_of
        from ...algorithms.geostatistics.mapping import krige_map, value_limits
        from ...algorithms.reports.kriging import kriging_report
        from ..looks import raster_styles, styles
        from ..steps.contour_layers import write_contours

        field, error_field = job.text("FIELD"), job.text("ERROR_FIELD")
        table = kriging_steps.read_values(job, error_field)
        errors = np.nan_to_num(table.numbers(error_field)) ** 2 if error_field else None
        data, name, frame = kriging_steps.plan_points(job, table, table.numbers(field), errors)
        facts = kriging_steps.estimate_facts(job, table, name)
        of = "values" if job.choice("TRANSFORM") == "none" else "logarithms"
        options, drifts = (
            kriging_steps.kriging_options(job, of),
            job.rasters("DRIFT_RASTERS", frame),
        )
        result = krige_map(
            data,
            facts.title,
            options,
            job.map_request(frame),
            job.progress,
            job.choice("TRANSFORM"),
            drifts,
            value_limits(data.values, field, *map(job.optional_number, ("MINIMUM", "MAXIMUM"))),
        )

        facts = replace(facts, run=run_of(result.mean.bands))
        for rank, (output, raster, own) in enumerate(
            (("OUTPUT", result.mean, facts), ("SD", result.sd, facts.of_its_sd()))
        ):
            look = raster_styles.surface(own.title, raster.bands, raster.names, own.ramp, rank)
            job.outputs.raster(output, raster, frame, look, own.items())
        write_contours(job, result.mean, frame)
        if job.is_set("TARGETS"):
            targets = job.points("TARGETS")
            mean, sd = result.predict(
                frame.to_metres(targets.xy, targets.crs), job.progress.part(1, 1)
            )
            predictions = targets.columns | {"estimate": mean, "estimate_sd": sd}, targets.xy
            job.outputs.points(
                "PREDICTIONS",
                predictions,
                targets.crs,
                styles.plain_points("Predictions", True),
                targets.fields,
            )
        else:
            job.outputs.drop("PREDICTIONS")
        job.outputs.score("RMSE", result.rmse)
        job.outputs.report(lambda: kriging_report(result))
