"""What 'Indicator kriging' does when it is run."""

from dataclasses import replace

import numpy as np

from ....algorithms.core.categories import Categories
from ....algorithms.core.translation import tr
from ....algorithms.geostatistics.indicators import krige_indicators, threshold_classes
from ....algorithms.io.map_facts import class_facts, run_of
from ....algorithms.reporting.legends import category_legend
from ....algorithms.reporting.reports.kriging import indicator_report
from ...framework.run_context import RunContext
from ...styling import raster_styles
from .inputs import estimate_facts, kriging_options, plan_points, read_values


def execute(run: RunContext) -> None:
    field, thresholds = (
        run.parameters.field("FIELD"),
        sorted(set(run.parameters.numbers("THRESHOLDS"))),
    )
    table = read_values(run)
    table.column(field)
    classes = (
        threshold_classes(table.numbers(field), thresholds)
        if thresholds
        else Categories.of(table.columns, field)
    )
    data, name, working = plan_points(
        run, table, np.where(classes.index >= 0, classes.index, np.nan)
    )
    classes = replace(classes, index=np.nan_to_num(data.values, nan=-1).astype(int))
    options = kriging_options(run, "thresholds" if thresholds else "indicators")
    result = krige_indicators(
        data.points, classes, thresholds, options, run.inputs.map_request(working), run.progress
    )

    probabilities, uncertainty = result.probability, result.uncertainty
    facts = replace(estimate_facts(run, table, name), run=run_of(probabilities.bands))
    of_classes = class_facts(facts, "{band}")
    run.outputs.raster(
        "PROBABILITY",
        probabilities,
        working,
        raster_styles.surface(
            tr("Probability"), probabilities.bands, probabilities.names, "probability"
        ),
        of_classes["probability"].items(),
    )
    run.outputs.raster(
        "OUTPUT",
        result.likeliest,
        working,
        raster_styles.class_raster(
            tr("Likeliest class"), category_legend(classes), is_visible=False
        ),
        of_classes["class"].items(),
    )
    run.outputs.raster(
        "UNCERTAINTY",
        uncertainty,
        working,
        raster_styles.surface(
            tr("Uncertainty"), uncertainty.bands, uncertainty.names, "uncertainty", 1
        ),
        of_classes["uncertainty"].items(),
    )
    run.outputs.score("ACCURACY", result.accuracy)
    run.outputs.report(lambda: indicator_report(result, facts.title))
