from ...framework.parameters import Parameters
from ...framework.tool import Tool
from .parameters import declare_horizon, declare_kriging


class IndicatorKrige(Tool):
    """Maps the probability of each class, or of being at or below each threshold.

    Probabilities stay within 0 and 1. Those of classes sum to one, and those of thresholds rise in
    order. Each indicator gets its own variogram unless you give one.
    """

    ID, TITLE, GROUP, RESULT = "indicatorkrige", "Indicator kriging", "kriging", "Indicator kriging"
    TAGS = "probability, exceedance, threshold, categorical, cross-validation, geostatistics"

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
        declare_horizon(add)
        declare_kriging(add)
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
        add.report("The maps, and their cross-validation.")
        add.score("ACCURACY", "Share of points classed rightly in cross-validation")
