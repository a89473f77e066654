from ....algorithms.core.fields import CORRELATIONS
from ...framework.parameters import Parameters
from ...framework.tool import Tool


class Interpret(Tool):
    """Adds stresses, Robertson's normalised parameters and, on request, design correlations.

    The water table comes from the raster, else the field, else the one value, else the readings'
    own water_depth. The log and the report state every assumption. Readings above a pre-drilled
    depth are not interpreted.
    """

    ID, TITLE, GROUP, RESULT = (
        "interpret",
        "Interpret CPT (CPTu) readings",
        "soil",
        "Interpretation",
    )
    TAGS = (
        "cptu, piezocone, normalise, normalize, robertson, qt, ic, effective stress, unit weight, "
        "undrained shear strength, su, ocr, friction angle, relative density, modulus, shear wave "
        "velocity, permeability, water table"
    )

    def declare(self, add: Parameters) -> None:
        add.readings()
        add.number(
            "WATER_DEPTH", "Water table depth (m)", "For all soundings. Negative under open water."
        )
        add.field(
            "WATER_FIELD", "Or a field of water table depths", "Metres below ground.", numeric=True
        )
        add.raster(
            "WATER_RASTER", "Or a raster of water levels", "Elevations, on the soundings' datum."
        )
        add.choices(
            "CORRELATIONS",
            "Correlations",
            "Undrained shear strength (su), OCR, friction angle (phi), relative density (dr), "
            "constrained modulus and shear-wave velocity (vs), each only in the soils where it "
            "holds.",
            CORRELATIONS,
        )
        add.advanced.choice(
            "ZERO_REFERENCE",
            "Under open water, the cone was zeroed at",
            "Automatic follows the file, else the first pore pressures, else takes the seabed.",
            ("auto", "seabed", "surface"),
        )
        add.advanced.number(
            "AREA_RATIO", "Net area ratio, where none is stated", "Of the cone.", 0.8, 0.3, 1
        )
        add.advanced.number(
            "UNIT_WEIGHT", "Unit weight (kN/m³)", "If empty, estimated per reading.", None, 10, 30
        )
        add.advanced.number("NKT", "Cone factor Nkt", "su = qn / Nkt.", 14.0, 5, 40)
        add.layer_output("OUTPUT", "Interpreted readings", "The readings with the new fields.")
        add.report("The assumptions, and each parameter against depth.")
