from ...framework.parameters import Parameters
from ...framework.tool import Tool
from .parameters import declare_logs


class TrainLiquidity(Tool):
    """Learns the liquidity index of cohesive soil from layer means or laboratory samples.

    It is an LSTM on soil type, qc, fs and depth. The method has not been proven on real data here,
    so rely on the report's validation for your own site.
    """

    ID, TITLE, GROUP, RESULT = "trainliquidity", "Train a liquidity model", "soil", "Liquidity"
    TAGS = "liquidity index, atterberg, consistency, lstm, machine learning, cross-validation"

    def declare(self, add: Parameters) -> None:
        declare_logs(add, "If empty, the index is a field of the readings.")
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
        add.report("The model beside a regression on qc, in cross-validation.")
        add.score("RMSE", "Cross-validation RMSE")
