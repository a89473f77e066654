"""Bands to a raster file, in the format that its extension names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array
from qgis.core import Qgis, QgsRasterFileWriter

from ...algorithms.core.errors import CptError, write_failure
from ...algorithms.core.progress import Progress
from ...algorithms.core.table import Array
from ...algorithms.core.translation import tr
from .gdal_errors import gdal_errors

# The lowest number of single precision, which is usual in GIS
NO_DATA = -3.4028234663852886e38
_GEOTIFF_OPTIONS = [
    "COMPRESS=DEFLATE",
    "PREDICTOR=3",
    "ZLEVEL=1",
    "TILED=YES",
    "INTERLEAVE=BAND",
    "BIGTIFF=IF_SAFER",
]


def raster_driver(path: Path) -> Any:
    """GDAL's driver for a file's extension."""
    driver = gdal.GetDriverByName(QgsRasterFileWriter.driverForExtension(path.suffix) or "none")
    # A virtual raster would point at data that only ever existed in memory.
    if driver is None or driver.ShortName == "VRT":
        raise CptError(
            tr(
                "Rasters cannot be saved as '{suffix}' ({path}). Use .tif.",
                suffix=path.suffix,
                path=path.name,
            )
        )
    return driver


def save_raster(
    path: Path,
    bands: Array,
    names: Sequence[str],
    transform: Sequence[float],
    crs: Any,
    metadata: Mapping[str, str],
    progress: Progress,
) -> None:
    """NaN is swapped for NoData in place while the file is written, to spare a copy."""
    driver = raster_driver(path)
    if driver.ShortName == "GPKG" and (len(bands) > 1 or bands.dtype != np.float32):
        raise CptError(
            tr("A GeoPackage cannot hold this raster ({path}). Use .tif.", path=path.name)
        )
    missing = np.isnan(bands)
    bands[missing] = NO_DATA
    with gdal_errors() as failures:
        source = gdal_array.OpenArray(bands)
        source.SetGeoTransform(list(transform))
        if crs.isValid():
            source.SetProjection(crs.toWkt(Qgis.CrsWktVariant.PreferredGdal))
        source.SetMetadata(dict(metadata))
        for number, name in enumerate(names, 1):
            source.GetRasterBand(number).SetDescription(name)
            source.GetRasterBand(number).SetNoDataValue(NO_DATA)
        copy = driver.CreateCopy(
            str(path),
            source,
            options=_GEOTIFF_OPTIONS if driver.ShortName == "GTiff" else [],
            callback=lambda *_: not (progress.listener and progress.listener.is_cancelled()),
        )
        is_made = copy is not None
        del copy
    bands[missing] = np.nan
    progress.check()
    if failures or not is_made:
        raise write_failure(path.name, next(iter(failures), tr("GDAL gave no reason")))
