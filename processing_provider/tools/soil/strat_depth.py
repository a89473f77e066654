from ...framework.parameters import Parameters
from ...framework.tool import Tool


class StratDepth(Tool):
    """Adds z_strat, each point's height above a reference horizon, so that dipping beds line up."""

    ID, TITLE, GROUP, RESULT = "stratdepth", "Stratigraphic depth", "soil", "Stratigraphic depth"
    TAGS = "flatten, datum, reference horizon, stratigraphy, dip"

    def declare(self, add: Parameters) -> None:
        add.layer(
            "INPUT",
            "Readings or samples",
            "Points with an elevation, or a depth and a ground_level.",
        )
        add.raster(
            "REFERENCE",
            "Reference surface",
            "Elevations, such as a ground model's.",
            optional=False,
        )
        add.text("HORIZON", "Its band's name or number", "By default, the first.")
        add.layer_output("OUTPUT", "Points with z_strat", "Positive above the horizon.")
