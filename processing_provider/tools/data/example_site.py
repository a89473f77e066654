from qgis.core import QgsProcessingParameterFolderDestination

from ...framework.parameters import Parameters
from ...framework.tool import Tool


class ExampleSite(Tool):
    """Makes the files of a synthetic site whose true ground model is known.

    It has a cover over dipping units, a pinch-out, lenses, short and pre-drilled soundings, and a
    few boreholes. Give the folder to 'Import files'. The true surfaces and picks are in its
    subfolder 'truth'.
    """

    ID, TITLE, GROUP, RESULT = "examplesite", "Example site", "data", "Example site"
    TAGS = "demo, sample data, tutorial, test data"

    def declare(self, add: Parameters) -> None:
        add.number("SOUNDINGS", "Number of soundings", "About 1,600 readings each.", 60, 1, 10_000)
        add.seed()
        add.advanced.number(
            "UNIT_COUNT", "Number of units (0 = by the seed)", "From 2 to 8.", 0, 0, 8
        )
        add.other(
            QgsProcessingParameterFolderDestination("OUTPUT", "Folder"), "A new or empty folder."
        )
