"""What each vector format cannot hold, so that a failure is put down to its true cause."""

from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsVectorFileWriter

from ...algorithms.core.errors import CptError
from ...algorithms.core.translation import tr

# These take no fields but their own. PDS4, for planetary data, is what QGIS makes of '.xml'.
_FIXED_FIELDS = {"DGN", "GPX", "GeoRSS", "S57", "PDS4", "Geoconcept", "Interlis 1", "Interlis 2"}
_NEED_SHAPES = {"ESRI Shapefile", "DXF"}
_NEED_CRS = {"KML", "LIBKML", "GeoJSONSeq"}
SPREADSHEETS = {"XLSX", "ODS"}
_SPREADSHEET_ROWS = 2**20 - 1


def vector_driver(path: Path) -> str:
    driver = str(QgsVectorFileWriter.driverForExtension(path.suffix))
    if not driver:
        raise CptError(
            tr(
                "Layers cannot be saved as '{suffix}' ({path}). Use .gpkg.",
                suffix=path.suffix,
                path=path.name,
            )
        )
    if driver in _FIXED_FIELDS:
        instead = tr(".gpkg, or .dxf for CAD") if driver == "DGN" else ".gpkg"
        raise _refusal(path, tr("cannot hold this layer's fields"), instead)
    return driver


def require_fit(path: Path, wkb_type: Any, crs: Any, count: int) -> None:
    driver, is_spatial = vector_driver(path), wkb_type != Qgis.WkbType.NoGeometry
    if driver in _NEED_SHAPES and not is_spatial:
        raise _refusal(path, tr("is for shapes, and this table has none"), tr(".csv or .gpkg"))
    if driver in _NEED_CRS and is_spatial and not crs.isValid():
        raise _refusal(path, tr("is in longitude and latitude, and this layer has no CRS"), ".gpkg")
    if driver in SPREADSHEETS and count > _SPREADSHEET_ROWS:
        raise _refusal(
            path,
            tr("stops at {spreadsheet_rows:,} rows", spreadsheet_rows=_SPREADSHEET_ROWS),
            tr(".csv or .gpkg"),
        )


def _refusal(path: Path, cause: str, instead: str) -> CptError:
    return CptError(
        tr(
            "This layer cannot be saved as '{suffix}' ({path}): that format {cause}. Use "
            "{instead}.",
            suffix=path.suffix,
            path=path.name,
            cause=cause,
            instead=instead,
        )
    )


def format_failure(where: str, reason: str) -> CptError:
    """For a file whose disk is checked apart."""
    brief = reason.strip().partition("\n")[0].rstrip(". )")
    brief += ")" * (brief.count("(") - brief.count(")"))
    return CptError(
        tr(
            "Could not write {where} ({brief}). That format may be unable to hold this layer. Use "
            ".gpkg.",
            where=where,
            brief=brief,
        )
    )
