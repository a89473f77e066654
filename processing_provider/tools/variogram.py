from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import TABLE, Parameters
from ..steps import kriging_steps
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class VariogramTool(Tool):
    """Shows how a field, or one class of it, varies with distance, and saves the fitted model.

    Points with one value per position give variograms in plan. Readings or samples down holes give
    a horizontal and a vertical one, and a model for 'Voxel model'. With a drift, they are of the
    residuals.
    """

    ID, TITLE, GROUP, RESULT = "variogram", "Variogram", "kriging", "Variogram"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Points or readings", "Any point layer.")
        add.field("FIELD", "Field", "Values, or classes.", "elevation", optional=False)
        add.text("CLASS", "Class", "If given, the variogram is of this class's indicator.")
        kriging_steps.declare_horizon(add)
        add.choice(
            "DIRECTION",
            "Directions",
            "Automatic is layered (horizontal and vertical) down holes, and else omnidirectional.",
            ("auto", "omnidirectional", "directional", "layered", "vertical"),
        )
        kriging_steps.declare_variogram(add, (*kriging_steps.MODEL_CHOICES, "hole-effect"))
        add.advanced.flag(
            "LOG", "Use logarithms", "For a model that kriging will use with its log transform."
        )
        add.advanced.number("LAGS", "Number of lags", "Of equal width.", 15, 2, 200)
        add.advanced.number(
            "MAX_LAG",
            "Longest lag (m, 0 = automatic)",
            "Automatic is a third of the diagonal.",
            0.0,
            0,
        )
        add.advanced.number(
            "STEP",
            "Composite length (m, 0 = automatic)",
            "Down holes, values are averaged over this.",
            0.0,
            0,
        )
        add.layer_output("OUTPUT", "Sample variogram", "A row per direction and lag.", TABLE)
        add.model_output("For the kriging tools' saved variogram.")
        add.report("The plots, with their counts of pairs.")

    def execute(self, job: Job) -> None:
        from ...algorithms.geostatistics.exploration import (
            explore_holes,
            explore_points,
            without_trend,
        )
        from ...algorithms.geostatistics.mapping import StackedError
        from ...algorithms.geostatistics.voxels import composite
        from ...algorithms.reports.kriging import variogram_report
        from ...algorithms.variogram_files import KIND, variogram_content
        from ..looks.presentation import Look

        table, of = kriging_steps.read_values(job), kriging_steps.chosen_kind(job)
        values, name = kriging_steps.chosen_values(job, table)
        options, direction = kriging_steps.kriging_options(job, of), job.choice("DIRECTION")
        lags = job.integer("LAGS"), job.number("MAX_LAG")
        found = None
        if direction not in ("layered", "vertical"):
            try:
                data, _, _ = kriging_steps.plan_points(job, table, values)
                found = explore_points(
                    data, options, direction == "directional", *lags, job.progress
                )
            except StackedError:
                if direction != "auto":
                    raise
        if found is None:
            holes, _ = kriging_steps.depth_points(job, table, values[:, None], name)
            composites = without_trend(
                composite(holes, job.number("STEP"), progress=job.progress)[0], options.drift
            )
            found = explore_holes(composites, options.models, direction == "vertical", *lags)

        job.progress.note(f"Variogram: {found.variogram.describe()}.")
        job.outputs.table("OUTPUT", found.table(), Look("Sample variogram"))
        if direction == "vertical":
            job.progress.note(
                "A vertical variogram alone cannot be kriged with, so no model is saved."
            )
            job.outputs.drop("MODEL")
        job.outputs.model(KIND, variogram_content(found.variogram, of, found.for_kriging))
        job.outputs.report(lambda: variogram_report(found, name))
