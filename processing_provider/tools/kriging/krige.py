from ...framework.parameters import Parameters
from ...framework.tool import Tool
from .parameters import declare_horizon, declare_kriging


class Krige(Tool):
    """Maps a field of any point layer by ordinary or universal kriging, with its uncertainty.

    Unless you give the sill, the variogram is the mean of all that fit the data, so the standard
    deviation includes its uncertainty. The total sill is the nugget plus the partial sill. The
    range is the practical one, at which 95% of the partial sill is reached (100% if spherical).
    """

    ID, TITLE, GROUP, RESULT = "krige", "Krige", "kriging", "Kriging"
    TAGS = (
        "kriging, interpolation, ordinary, universal, external drift, grid, contours, "
        "cross-validation, geostatistics"
    )

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Points", "One value per position.")
        add.field(
            "FIELD",
            "Field to map",
            "Points where it is empty are skipped.",
            "elevation",
            optional=False,
        )
        declare_horizon(add)
        declare_kriging(add)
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
        add.report("The variogram, and its cross-validation.")
        add.score("RMSE", "Cross-validation RMSE")
