from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..steps import kriging_steps
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class IndicatorKrige(Tool):
    """Maps the probability of each class, or of being at or below each threshold.

    Probabilities stay within 0 and 1. Those of classes sum to one, and those of thresholds rise in
    order. Each indicator gets its own variogram unless you give one.
    """

    ID, TITLE, GROUP, RESULT = "indicatorkrige", "Indicator kriging", "kriging", "Indicator kriging"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Points", "One value per position.")
        add.field(
            "FIELD", "Field", "Classes, or values to compare with the thresholds.", optional=False
        )
        add.text(
            "THRESHOLDS",
            "Thresholds",
            "With commas between and decimal points. If empty, the field holds classes.",
        )
        kriging_steps.declare_horizon(add)
        kriging_steps.declare_kriging(add)
        add.raster_output("PROBABILITY", "Probability", "A band per class or threshold.")
        add.raster_output(
            "OUTPUT", "Likeliest class", "With thresholds, the likeliest range between them.", True
        )
        add.raster_output(
            "UNCERTAINTY",
            "Uncertainty",
            "0 where one class is certain, 1 where all are alike.",
            True,
        )
        add.report("The maps, and each point predicted from the others.")
        add.score("ACCURACY", "Share of points whose class the others predict")

    def execute(self, job: Job) -> None:
        from dataclasses import replace

        import numpy as np

        from ...algorithms.categories import Categories
        from ...algorithms.drawings.map_facts import class_facts, run_of
        from ...algorithms.geostatistics.indicators import krige_indicators, threshold_classes
        from ...algorithms.reports.kriging import indicator_report
        from ..looks import raster_styles

        field, thresholds = job.field("FIELD"), sorted(set(job.numbers("THRESHOLDS")))
        table = kriging_steps.read_values(job)
        table.column(field)
        classes = (
            threshold_classes(table.numbers(field), thresholds)
            if thresholds
            else Categories.of(table.columns, field)
        )
        data, name, frame = kriging_steps.plan_points(
            job, table, np.where(classes.index >= 0, classes.index, np.nan)
        )
        classes = replace(classes, index=np.nan_to_num(data.values, nan=-1).astype(int))
        options = kriging_steps.kriging_options(job, "thresholds" if thresholds else "indicators")
        result = krige_indicators(
            data.points, classes, thresholds, options, job.map_request(frame), job.progress
        )

        chances, doubt = result.probability, result.uncertainty
        facts = replace(kriging_steps.estimate_facts(job, table, name), run=run_of(chances.bands))
        of_classes = class_facts(facts, "{band}")
        job.outputs.raster(
            "PROBABILITY",
            chances,
            frame,
            raster_styles.surface("Probability", chances.bands, chances.names, "chance"),
            of_classes["probability"].items(),
        )
        job.outputs.raster(
            "OUTPUT",
            result.likeliest,
            frame,
            raster_styles.class_raster("Likeliest class", classes.legend, is_visible=False),
            of_classes["class"].items(),
        )
        job.outputs.raster(
            "UNCERTAINTY",
            doubt,
            frame,
            raster_styles.surface("Uncertainty", doubt.bands, doubt.names, "doubt", 1),
            of_classes["uncertainty"].items(),
        )
        job.outputs.score("ACCURACY", result.accuracy)
        job.outputs.report(lambda: indicator_report(result, facts.title))
