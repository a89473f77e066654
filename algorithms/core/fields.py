"""The fields of the layers, and the names that people see for them."""

import re
from typing import NamedTuple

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
    "used_depth": "Depth when interpreted (m)",
    "used_ratio": "Net area ratio assumed",
    "used_zero": "Cone taken as zeroed at",
    "sbt": "Soil behaviour zone",
    "sbt_name": "Soil behaviour type",
    "off_chart": "Outside the chart",
    # Classes and models
    "z_strat": "Stratigraphic height (m)",
    "cluster": "Class",
    "cluster_name": "Class name",
    "grade": "Grade",
    "grade_name": "Grade name",
    "predicted": "Prediction",
    "probability": "Probability",
    "uncertainty": "Uncertainty (0 to 1)",
    "outside": "Outside the training data",
    "qc_p05": "qc, 5% bound (MPa)",
    "qc_p95": "qc, 95% bound (MPa)",
    "fs_p05": "fs, 5% bound (MPa)",
    "fs_p95": "fs, 95% bound (MPa)",
    "measured": "Length measured (m)",
    "coverage": "Share of the range measured",
    "quantity": "Quantity",
    "value_unit": "Unit of the value",
    "limits": "Range summarised",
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
    "unit_name": "Unit name",
    "unit_below": "Name of the deepest unit",
    "original": "The pick as it was written",
    "horizon": "Horizon",
    "name": "Name",
    "sd": "Standard deviation (m)",
    "bound": "Bounding elevation (m)",
    "status": "Status",
    "review": "Reason to review",
    "area": "Mapped area (m²)",
    "thickness": "Thickness (m)",
    "volume": "Volume (m³)",
    "section": "Section",
    "kind": "Kind",
    "colour": "Colour",
    "mapped_volume": "Volume between the mapped surfaces (m³)",
    "volume_p05": "Volume, 5% bound (m³)",
    "volume_p95": "Volume, 95% bound (m³)",
    "code": "Class code",
    "share": "Share of the volume",
    "expected_volume": "Volume by probability (m³)",
    "expected_share": "Share by probability",
    "rank": "Rank",
    "target_level": "Level to reach (m)",
    "target_depth": "Depth to reach (m)",
    "gain": "Share of the variance removed",
    "sd_after": "Standard deviation left (m)",
    "estimate": "Estimate",
    "estimate_sd": "Standard deviation of the estimate",
    "band": "Band",
    "level": "Level",
    "upper": "Upper level",
    "major": "Index contour",
}
# These are written as integers, though they travel as floats where some are missing.
WHOLE_NUMBER_FIELDS = {
    "sbt",
    "unit",
    "horizon",
    "readings",
    "line",
    "off_chart",
    "band",
    "cluster",
    "grade",
    "outside",
}
TEXT_FIELDS = {
    *("cluster_name", "grade_name", "section", "kind", "colour"),
    *("hole_id", "datum", "zero_reference", "sbt_name", "source", "retest_of", "label"),
    *("lithology", "formation", "description", "severity", "message", "name", "status", "review"),
    *("used_zero", "unit_name", "unit_below", "original", "quantity", "value_unit", "limits"),
}
# What the `value` of a slice is
SLICE_FIELDS = ("quantity", "value_unit", "limits")
# These are heights above a vertical datum.
LEVEL_FIELDS = {
    *("elevation", "ground_level", "bound", "top_elevation", "base_elevation", "target_level"),
}
# What an interpretation starts from, what it adds, and its record of what it went by
MEASURED_FIELDS = {
    *("depth", "qc", "fs", "u2", "area_ratio", "water_depth", "zero_reference", "predrill_depth"),
}
INTERPRETED_FIELDS = {
    *("qt", "rf", "unit_weight", "sigma_v", "u0", "sigma_eff", "qn", "bq", "qt_norm", "qtn", "n"),
    *("fr", "ic", "ic_qt", "isbt", "ib", "cd", "k"),
}
CORRELATIONS = ("su", "ocr", "phi", "dr", "modulus", "vs")
USED_FIELDS = ("used_depth", "used_ratio", "used_zero")
NEEDED_DOWNSTREAM = {"qt", "rf", "qt_norm", "qtn", "fr", "ic", "sigma_v", "sigma_eff"}
# To be read from a layer, if its interpretation is to be checked and remade
CHECKED_FIELDS = (*sorted(MEASURED_FIELDS | NEEDED_DOWNSTREAM), *USED_FIELDS, "unit_weight")
# To be read from a layer, to find or draw units
UNIT_FIELDS = ("hole_id", "elevation", "ground_level", "datum", "synthetic", *CHECKED_FIELDS)


class Result(NamedTuple):
    """The fields that one tool adds. A layer has it if it has all the `marks`.

    One alone, such as a `cluster` with no `cluster_name`, is the user's own.
    """

    tool: str
    marks: tuple[str, ...]
    others: tuple[str, ...]
    derived_from: set[str]

    @property
    def fields(self) -> tuple[str, ...]:
        return (*self.marks, *self.others)


# A layer does not say which fields its classes were fitted to, so any of these may be one.
_FITTED_TO = {*MEASURED_FIELDS, *INTERPRETED_FIELDS, *CORRELATIONS, "z_strat"}
_PREDICTED = ("predicted", "outside")
ZONES = Result("Classify by chart", ("sbt", "sbt_name"), ("off_chart",), INTERPRETED_FIELDS)
RESULTS = (
    ZONES,
    Result("Stratigraphic depth", ("z_strat",), (), set()),
    Result("Cluster", ("cluster", "cluster_name"), ("probability", "uncertainty"), _FITTED_TO),
    Result("Grade samples", ("grade", "grade_name"), ("cluster",), _FITTED_TO),
    Result("Apply a model", _PREDICTED, (), _FITTED_TO),
    Result("Apply a model", (*_PREDICTED, "label", "probability"), ("uncertainty",), _FITTED_TO),
    Result("Find units", ("unit", "unit_name"), (), {"used_depth", "qt", "rf"}),
)
_SPELT_OUT = {name[:10]: name for name in LABELS} | {name: name for name in LABELS}


def needed_to_check(field: str) -> set[str]:
    """The fields that tell whether a derived one is ours and up to date. Others need none."""
    marks = {mark for result in RESULTS if field in result.fields for mark in result.marks}
    is_derived = marks or field in INTERPRETED_FIELDS or field in CORRELATIONS
    return {*marks, *CHECKED_FIELDS, "hole_id", "z_strat"} if is_derived else set()


def standard_name(field: str) -> str:
    """Our name for a field in another letter case, or cut to a Shapefile's ten letters."""
    return _SPELT_OUT.get(field.lower(), field)


def label_of(field: str) -> str:
    return LABELS.get(field, field)


def quantity_and_unit(field: str) -> tuple[str, str]:
    """A field's label in its two parts, such as "Sleeve friction fs" and "MPa"."""
    parts = re.fullmatch(r"(.+) \((.+)\)", label_of(field))
    return (parts[1], parts[2]) if parts else (label_of(field), "")


def in_a_sentence(label: str) -> str:
    """Without its capital, unless that belongs to a symbol such as Ic or OCR."""
    return label[0].lower() + label[1:] if re.match(r"[A-Z][a-z]{2}", label) else label
