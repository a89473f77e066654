from ...framework.parameters import Parameters
from ...framework.tool import Tool


class Classify(Tool):
    """Gives each reading its soil behaviour type on one of Robertson's charts, and merges layers.

    Readings that have not been interpreted yet get the default assumptions.
    """

    ID, TITLE, GROUP, RESULT = "classify", "Classify by chart", "soil", "Soil behaviour type"
    TAGS = (
        "soil behaviour type, soil behavior type, sbt, sbtn, robertson, soil classification, "
        "lithology"
    )

    def declare(self, add: Parameters) -> None:
        add.readings()
        add.choice(
            "CHART",
            "Chart",
            "ic is the Ic ranges from Qtn (Robertson 2009), and ic_qt the same from Qt. The 1986 "
            "and 2010 charts need no stresses.",
            ("ic", "ic_qt", "robertson1986", "robertson1990", "robertson2010", "robertson2016"),
        )
        add.minimum_thickness()
        add.layer_output(
            "OUTPUT", "Classified readings", "The readings with sbt, sbt_name and off_chart."
        )
        add.layer_output(
            "INTERVALS", "Soil intervals", "A point per layer in each sounding.", optional=True
        )
        add.report("The chart with the site's readings on it, and each zone's share.")
