"""The fields of the layers, and the names that people see for them."""

LABELS = {
    "hole_id": "Hole",
    "depth": "Depth (m)",
    "elevation": "Elevation (m)",
    "ground_level": "Ground level (m)",
    "datum": "Vertical datum",
    "predrill_depth": "Pre-drilled depth (m)",
    "qc": "Cone resistance qc (MPa)",
    "fs": "Sleeve friction fs (MPa)",
    "u2": "Pore pressure u2 (MPa)",
    "area_ratio": "Net area ratio",
    "water_depth": "Water table depth (m)",
    "zero_reference": "Cone zeroed at",
    "synthetic": "Synthetic",
    # Interpretation
    "qt": "Corrected resistance qt (MPa)",
    "rf": "Friction ratio Rf (%)",
    "unit_weight": "Unit weight (kN/m³)",
    "sigma_v": "Total stress (kPa)",
    "u0": "Hydrostatic pressure (kPa)",
    "sigma_eff": "Effective stress (kPa)",
    "qn": "Net resistance qn (MPa)",
    "qt_norm": "Normalised resistance Qt",
    "qtn": "Normalised resistance Qtn",
    "n": "Stress exponent n",
    "fr": "Normalised friction Fr (%)",
    "bq": "Pore pressure ratio Bq",
    "ic": "Behaviour index Ic",
    "ic_qt": "Behaviour index Ic, from Qt",
    "isbt": "Behaviour index ISBT",
    "ib": "Behaviour index IB",
    "cd": "Dilatancy index CD",
    "k": "Hydraulic conductivity (m/s)",
    "su": "Undrained strength (kPa)",
    "ocr": "Overconsolidation ratio",
    "phi": "Friction angle (°)",
    "dr": "Relative density (%)",
    "modulus": "Constrained modulus (MPa)",
    "vs": "Shear-wave velocity (m/s)",
    "sbt": "Soil behaviour zone",
    "sbt_name": "Soil behaviour type",
    "off_chart": "Outside the chart",
    # Locations, intervals and problems
    "final_depth": "Final depth (m)",
    "readings": "Readings",
    "source": "Source",
    "retest_of": "Retest of",
    "top_depth": "Top depth (m)",
    "base_depth": "Base depth (m)",
    "top_elevation": "Top elevation (m)",
    "base_elevation": "Base elevation (m)",
    "label": "Label",
    "lithology": "Lithology",
    "formation": "Formation",
    "description": "Description",
    "line": "Line",
    "severity": "Severity",
    "message": "Message",
    # Samples
    "moisture": "Moisture content (%)",
    "liquid_limit": "Liquid limit (%)",
    "plastic_limit": "Plastic limit (%)",
    "plasticity_index": "Plasticity index (%)",
    "liquidity_index": "Liquidity index",
    "bulk_density": "Bulk density (Mg/m³)",
    "dry_density": "Dry density (Mg/m³)",
    "particle_density": "Particle density (Mg/m³)",
    "porosity": "Porosity (%)",
    "ucs": "Compressive strength (MPa)",
    "point_load": "Point load index Is50 (MPa)",
    # Units, picks and contours
    "unit": "Unit",
    "horizon": "Horizon",
    "name": "Name",
    "sd": "Standard deviation (m)",
    "bound": "Bounding elevation (m)",
    "status": "Status",
    "review": "Reason to review",
    "area": "Mapped area (m²)",
    "thickness": "Mean thickness (m)",
    "volume": "Volume (m³)",
    "volume_p05": "Volume, 5% bound (m³)",
    "volume_p95": "Volume, 95% bound (m³)",
    "band": "Band",
    "level": "Level",
    "upper": "Upper level",
    "major": "Index contour",
}
# These are written as integers, though they travel as floats where some are missing.
WHOLE_NUMBER_FIELDS = {"sbt", "unit", "horizon", "readings", "line", "off_chart", "band"}
TEXT_FIELDS = {
    *("hole_id", "datum", "zero_reference", "sbt_name", "source", "retest_of", "label"),
    *("lithology", "formation", "description", "severity", "message", "name", "status", "review"),
}
_SPELT_OUT = {name[:10]: name for name in LABELS} | {name: name for name in LABELS}


def standard_name(field: str) -> str:
    """Our name for a field in another letter case, or cut to a Shapefile's ten letters."""
    return _SPELT_OUT.get(field.lower(), field)


def label_of(field: str) -> str:
    return LABELS.get(field, field)
