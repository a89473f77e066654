from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..steps import learning_steps
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class TrainLiquidity(Tool):
    """Learns the liquidity index of cohesive soil from layer means or laboratory samples.

    It is an LSTM on soil type, qc, fs and depth. The method has not been proven on real data here,
    so rely on the report's validation for your own site.
    """

    ID, TITLE, GROUP, RESULT = "trainliquidity", "Train a liquidity model", "soil", "Liquidity"

    def declare(self, add: Parameters) -> None:
        learning_steps.declare_logs(add, "If empty, the index is a field of the readings.")
        add.text("VALUE_FIELD", "Name of the index's field", "By default, liquidity_index.")
        add.flag(
            "SPREAD",
            "Spread each layer's mean by its qc",
            "Softer readings then get a higher index. It does not apply to samples.",
            True,
        )
        add.advanced.number(
            "VARIATION",
            "Variation of the index within a layer",
            "Its coefficient of variation, for the spreading.",
            0.093,
            0,
            1,
        )
        add.advanced.seed()
        add.model_output("For 'Apply a model'.", optional=False)
        add.report("The model beside a regression on qc, on left-out soundings.")
        add.score("RMSE", "RMSE on left-out soundings")

    def execute(self, job: Job) -> None:
        import numpy as np

        from ...algorithms.learning.liquidity import train_liquidity
        from ...algorithms.reports.learning import liquidity_report
        from ...algorithms.table import run_starts
        from ..storage.layer_reader import as_numbers

        field = job.field("VALUE_FIELD") or "liquidity_index"
        soundings, values, pairing = learning_steps.logged_values(job, field)
        values = as_numbers(values, field, "the logs")
        # Without logs, a layer is a run of one value.
        layer = (
            pairing.row
            if pairing
            else np.searchsorted(
                run_starts(soundings.hole, values), np.arange(len(values)), "right"
            )
        )
        spreads = job.flag("SPREAD") and not (pairing and pairing.is_of_samples)
        training = train_liquidity(
            soundings,
            values,
            layer,
            job.number("VARIATION") * spreads,
            job.integer("SEED"),
            job.progress,
        )

        job.outputs.model(training.model.KIND, training.model.content())
        job.outputs.score("RMSE", training.rmse("LSTM"))
        job.outputs.report(lambda: liquidity_report(training, pairing.pairs if pairing else []))
