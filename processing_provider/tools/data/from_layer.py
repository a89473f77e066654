from ...framework.parameters import TABLE, Parameters
from ...framework.tool import Tool
from .parameters import declare_units

# The parameter, title and quantity of each field that can be chosen
FIELD_PARAMETERS = (
    ("ID_FIELD", "Sounding id", "hole_id"),
    ("DEPTH_FIELD", "Depth", "depth"),
    ("QC_FIELD", "Cone resistance qc", "qc"),
    ("FS_FIELD", "Sleeve friction fs", "fs"),
    ("U2_FIELD", "Pore pressure u2", "u2"),
    ("GROUND_LEVEL_FIELD", "Ground level", "ground_level"),
    ("ELEVATION_FIELD", "Elevation of the reading", "elevation"),
    ("PREDRILL_FIELD", "Pre-drilled depth", "predrill_depth"),
    ("WATER_DEPTH_FIELD", "Water table depth", "water_depth"),
    ("AREA_RATIO_FIELD", "Net area ratio", "area_ratio"),
    ("DATUM_FIELD", "Vertical datum", "datum"),
    ("X_FIELD", "Easting, for a table without points", "x"),
    ("Y_FIELD", "Northing, for a table without points", "y"),
)


_COMMON_FIELDS = 6


class FromLayer(Tool):
    """Turns your own point layer or table, with its own field names and units, into readings.

    A field that you leave empty is looked for by its usual names. Without an id field, each
    position is one sounding.
    """

    ID, TITLE, GROUP, RESULT = "fromlayer", "Readings from a layer", "data", "Site investigation"
    TAGS = "convert, table, spreadsheet, field mapping, columns, units of measure"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Layer or table", "One feature per reading.", TABLE)
        for i, (name, title, _) in enumerate(FIELD_PARAMETERS):
            (add if i < _COMMON_FIELDS else add.advanced).field(
                name, title, "If empty, it is found by name."
            )
        declare_units(add, "It overrides a unit in the field's name.")
        add.advanced.crs("CRS", "CRS, for a layer without one", "That of the easting and northing.")
        add.raster(
            "DEM", "Elevation model", "It supplies missing ground levels, and checks the others."
        )
        add.layer_output("OUTPUT", "Readings", "A point per reading, in metres and MPa.")
        add.layer_output("LOCATIONS", "Locations", "A point per sounding.", optional=True)
