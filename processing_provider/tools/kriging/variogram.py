from ...framework.parameters import TABLE, Parameters
from ...framework.tool import Tool
from .parameters import MODEL_CHOICES, declare_horizon, declare_variogram


class VariogramTool(Tool):
    """Shows how a field, or one class of it, varies with distance, and saves the fitted model.

    Points with one value per position give variograms in plan. Readings or samples down holes give
    a horizontal and a vertical one, and a model for 'Voxel model'. With a drift, they are of the
    residuals.
    """

    ID, TITLE, GROUP, RESULT = "variogram", "Variogram", "kriging", "Variogram"
    TAGS = (
        "semivariogram, correlation length, scale of fluctuation, anisotropy, nugget, sill, "
        "range, geostatistics"
    )

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Points or readings", "Any point layer.")
        add.field("FIELD", "Field", "Values, or classes.", "elevation", optional=False)
        add.text("CLASS", "Class", "If given, the variogram is of this class's indicator.")
        declare_horizon(add)
        add.choice(
            "DIRECTION",
            "Directions",
            "Automatic is layered (horizontal and vertical) down holes, and else omnidirectional.",
            ("auto", "omnidirectional", "directional", "layered", "vertical"),
        )
        declare_variogram(add, (*MODEL_CHOICES, "hole-effect"))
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
