"""What a raster says of itself, read without its values."""

from typing import Any

from osgeo import gdal

from .gdal_errors import gdal_errors
from .input_layers import InputLayer

# The item that has the tool, version and parameters
PROVENANCE = "CPT_MAPPER"


def band_names(layer: InputLayer) -> list[str]:
    """Each band's description, or else its number."""
    numbers = range(1, layer.raster.bandCount() + 1)
    return [layer.raster.bandDescription(number) or f"Band {number}" for number in numbers]


def raster_metadata(provider: Any) -> dict[str, str]:
    """The items of metadata in the file behind a raster's data provider."""
    if provider.name() != "gdal":
        return {}
    with gdal_errors():
        dataset = gdal.Open(provider.dataSourceUri())
        return dict(dataset.GetMetadata()) if dataset else {}
