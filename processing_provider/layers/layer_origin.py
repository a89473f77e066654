"""What a layer of the project says about itself, and about the run that made it."""

from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsRasterLayer, QgsVectorLayer

_RUN, _TITLE, _ON_SHEET = "cpt_mapper/run", "cpt_mapper/title", "cpt_mapper/on_sheet"


def mark_output(layer: Any, run: int, title: str) -> None:
    layer.setCustomProperty(_RUN, run)
    layer.setCustomProperty(_TITLE, title)


def mark_sheet_copy(layer: Any) -> None:
    layer.setCustomProperty(_ON_SHEET, 1)


def is_sheet_copy(layer: Any) -> bool:
    return bool(layer.customProperty(_ON_SHEET))


def is_empty(layer: Any) -> bool:
    nothing = Qgis.FeatureAvailability.NoFeaturesAvailable
    return isinstance(layer, QgsVectorLayer) and layer.hasFeatures() == nothing


def run_of(layer: Any) -> int:
    """A project's runs count from 1. A layer that the user added has 0."""
    return int(layer.customProperty(_RUN, 0))


def title_of(layer: Any) -> str:
    """The output's own title, which outlasts a renaming."""
    return str(layer.customProperty(_TITLE, "") or layer.name().partition(":")[0])


def provenance_of(layer: Any) -> str:
    if not isinstance(layer, QgsRasterLayer):
        return "".join(layer.metadata().history())
    from osgeo import gdal

    from .gdal_errors import gdal_errors

    if not Path(layer.source()).is_absolute():
        return ""
    with gdal_errors():
        raster = gdal.Open(layer.source())
        return str((raster and raster.GetMetadataItem("CPT_MAPPER")) or "")


def are_of_one_run(layer: Any, other: Any) -> bool:
    if run_of(layer) and run_of(other):
        return run_of(layer) == run_of(other)
    return provenance_of(layer) == provenance_of(other) != ""


def was_input(layer: Any, parameter: str, output: Any) -> bool:
    """Whether `layer` was given as `parameter` to the run that made `output`."""
    return f" {parameter}={layer.name()}," in provenance_of(output) + ","
