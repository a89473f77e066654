"""What 'Train a liquidity model' does when it is run."""

import numpy as np

from ....algorithms.core.table import run_starts
from ....algorithms.core.translation import tr
from ....algorithms.learning.liquidity import train_liquidity
from ....algorithms.reporting.reports.learning import liquidity_report
from ...framework.run_context import RunContext
from ...layers.layer_reader import as_numbers
from .training_data import logged_values


def execute(run: RunContext) -> None:
    field = run.parameters.field("VALUE_FIELD") or "liquidity_index"
    soundings, values, pairing = logged_values(run, field)
    values = as_numbers(values, field, tr("the logs"))
    # Without logs, a layer is a run of one value.
    layer = (
        pairing.row
        if pairing
        else np.searchsorted(run_starts(soundings.hole, values), np.arange(len(values)), "right")
    )
    spreads = run.parameters.flag("SPREAD") and not (pairing and pairing.is_of_samples)
    training = train_liquidity(
        soundings,
        values,
        layer,
        run.parameters.number("VARIATION") * spreads,
        run.parameters.integer("SEED"),
        run.progress,
    )

    run.outputs.model(training.model.KIND, training.model.content())
    run.outputs.score("RMSE", training.rmse("LSTM"))
    run.outputs.report(lambda: liquidity_report(training, pairing.pairs if pairing else []))
