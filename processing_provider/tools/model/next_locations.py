from qgis.core import Qgis

from ...framework.parameters import Parameters
from ...framework.tool import Tool


class NextLocations(Tool):
    """Proposes the places where new soundings would most reduce the surfaces' uncertainty.

    They are ranked, each allowing for those before it, with the depth to reach and the gain.
    """

    ID, TITLE, GROUP, RESULT = "nextlocations", "Where to test next", "model", "Next locations"
    TAGS = "site investigation, planning, sampling design, optimise, optimize, uncertainty"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Picks", "From 'Ground model', 'Find units' or 'Pick one horizon'.")
        add.number("COUNT", "Number of new soundings", "The first are the most useful.", 10, 1, 200)
        add.text(
            "HORIZONS",
            "Horizons that matter",
            "Names or numbers, with commas between. By default, all.",
        )
        add.layer(
            "EXCLUSIONS",
            "Exclusion zones",
            "Buildings, cables or anything else to keep off.",
            Qgis.ProcessingSourceType.VectorAnyGeometry,
            True,
        )
        add.number("CLEARANCE", "Clearance from them (m)", "Added around each zone.", 0.0, 0)
        add.number(
            "MIN_SPACING",
            "Minimum spacing (m)",
            "From each other, and from existing holes.",
            0.0,
            0,
        )
        add.raster("DEM", "Elevation model", "For the depth to reach.")
        add.grid()
        add.layer_output(
            "OUTPUT", "Proposed locations", "With rank, target_depth, gain and sd_after."
        )
        add.report("The proposals on a map of today's uncertainty.")
