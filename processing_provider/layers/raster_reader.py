"""Values from input rasters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from osgeo import gdal
from qgis.core import Qgis, QgsRectangle
from scipy.ndimage import map_coordinates

from ...algorithms.core.errors import CptError
from ...algorithms.core.grid import MOST_BYTES, Grid
from ...algorithms.core.progress import Progress
from ...algorithms.core.table import Array, over_runs, run_starts
from ...algorithms.stratigraphy.picks import find_named
from .gdal_errors import gdal_errors
from .input_layers import InputLayer
from .working_crs import WorkingCrs

_TILE = 512


def raster_sampler(
    layer: InputLayer,
    working: WorkingCrs,
    progress: Progress,
    band: int = 1,
    is_nearest: bool = False,
) -> Callable[[Array], Array]:
    """Bilinear values at points in metres of the working CRS, with NaN where there is no data."""
    provider, extent = layer.raster, layer.raster.extent()
    size = np.array([provider.xSize(), provider.ySize()])
    if not size.all():
        raise CptError(f"The raster '{layer.name}' is a picture service, with no values to read.")
    corner = np.array([extent.xMinimum(), extent.yMaximum()])
    step = np.array([extent.width(), -extent.height()]) / size

    def sample(points: Array) -> Array:
        # Readings come in long runs at one position.
        progress.check()
        starts = run_starts(*points.T)
        return over_runs(sample_each(points[starts]), starts, len(points))

    def sample_each(points: Array) -> Array:
        pixel = (working.from_metres(points, layer.crs) - corner) / step
        values = np.full(len(points), np.nan)
        rows = np.flatnonzero(((pixel >= 0) & (pixel <= size)).all(axis=1))
        tile = (pixel[rows] // _TILE).astype(int) @ [1, 2**31]
        order = np.argsort(tile, kind="stable")
        for group in np.split(rows[order], run_starts(tile[order])[1:]) if len(rows) else []:
            progress.check()
            low = np.maximum(pixel[group].min(axis=0).astype(int) - 1, 0)
            high = np.minimum(pixel[group].max(axis=0).astype(int) + 2, size)
            window = QgsRectangle(*(corner + low * step).tolist(), *(corner + high * step).tolist())
            cells = block_values(provider.block(band, window, *(high - low).tolist()), layer.name)
            at = (pixel[group] - low - 0.5).T[::-1]
            total, weight = (
                map_coordinates(part, at, order=0 if is_nearest else 1, mode="nearest")
                for part in (np.nan_to_num(cells), np.isfinite(cells).astype(float))
            )
            values[group] = total / np.where(weight > 0.25, weight, np.nan)
        return values

    return sample


def block_values(block: Any, name: str) -> Array:
    if not block.isValid():
        raise CptError(f"The raster '{name}' could not be read.")
    values = block.as_numpy(use_masking=False).astype(float)
    if block.hasNoDataValue():
        values[np.isclose(values, block.noDataValue(), rtol=1e-7, atol=0)] = np.nan
    elif block.hasNoData():
        values.flat[[i for i in range(values.size) if block.isNoData(i)]] = np.nan
    return np.asarray(values)


def geotransform(grid: Grid, metres: float) -> list[float]:
    x_min, _, _, y_max = grid.bounds
    return [x_min / metres, grid.cell / metres, 0.0, y_max / metres, 0.0, -grid.cell / metres]


def band_names(layer: InputLayer) -> list[str]:
    numbers = range(1, layer.raster.bandCount() + 1)
    return [layer.raster.bandDescription(number) or f"Band {number}" for number in numbers]


def raster_metadata(layer: InputLayer) -> dict[str, str]:
    if layer.raster.name() != "gdal":
        return {}
    with gdal_errors():
        dataset = gdal.Open(layer.raster.dataSourceUri())
        return dict(dataset.GetMetadata()) if dataset else {}


def band_number(layer: InputLayer, wanted: str) -> int:
    return find_named(band_names(layer), wanted, f"band of '{layer.name}'") + 1


def read_band(layer: InputLayer, band: int) -> tuple[Array, list[float]]:
    """A whole band, and its geotransform."""
    provider, extent = layer.raster, layer.raster.extent()
    width, height = provider.xSize(), provider.ySize()
    if not 0 < width * height * 16 <= MOST_BYTES:
        raise CptError(f"'{layer.name}' must have from 1 to {MOST_BYTES // 16:,} cells.")
    values = block_values(provider.block(band, extent, width, height), layer.name)
    if provider.dataType(band) != Qgis.DataType.Float64:
        values = values.astype(np.float32)
    steps = [float(f"{step:.12g}") for step in (extent.width() / width, -extent.height() / height)]
    return values, [extent.xMinimum(), steps[0], 0.0, extent.yMaximum(), 0.0, steps[1]]
