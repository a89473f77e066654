"""Values from input rasters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsRectangle

from ...algorithms.core.errors import CptError
from ...algorithms.core.grid import MAX_BYTES, Grid, interpolate_cells, window_around
from ...algorithms.core.progress import Progress
from ...algorithms.core.table import Array, over_runs, run_starts
from ...algorithms.core.translation import tr
from ...algorithms.stratigraphy.picks import find_named
from .input_layers import InputLayer
from .raster_metadata import band_names
from .working_crs import WorkingCrs

# Points are read a square of so many cells at a time, so that a huge DEM is never read whole.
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
        raise CptError(
            tr(
                "The raster '{layer}' is a picture service, with no values to read.",
                layer=layer.name,
            )
        )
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
            low, high = window_around(pixel[group], size)
            window = QgsRectangle(*(corner + low * step).tolist(), *(corner + high * step).tolist())
            cells = block_values(provider.block(band, window, *(high - low).tolist()), layer.name)
            values[group] = interpolate_cells(cells, pixel[group] - low, is_nearest)
        return values

    return sample


def block_values(block: Any, name: str) -> Array:
    """A block of the raster with that name, as (row, column) with NaN for NoData."""
    if not block.isValid():
        raise CptError(tr("The raster '{name}' could not be read.", name=name))
    values = block.as_numpy(use_masking=False).astype(float)
    if block.hasNoDataValue():
        values[np.isclose(values, block.noDataValue(), rtol=1e-7, atol=0)] = np.nan
    elif block.hasNoData():
        values.flat[[i for i in range(values.size) if block.isNoData(i)]] = np.nan
    return np.asarray(values)


def geotransform(grid: Grid, metres: float) -> list[float]:
    """GDAL's six numbers for a grid, in a CRS whose unit is so many `metres`."""
    x_min, _, _, y_max = grid.bounds
    return [x_min / metres, grid.cell / metres, 0.0, y_max / metres, 0.0, -grid.cell / metres]


def band_number(layer: InputLayer, wanted: str) -> int:
    """Counted from 1, for a band's name or number as a user typed it."""
    return find_named(band_names(layer), wanted, tr("band of '{layer}'", layer=layer.name)) + 1


def read_band(layer: InputLayer, band: int) -> tuple[Array, list[float]]:
    """A whole band, and its geotransform."""
    provider, extent = layer.raster, layer.raster.extent()
    width, height = provider.xSize(), provider.ySize()
    if not 0 < width * height * 16 <= MAX_BYTES:
        raise CptError(
            tr(
                "'{layer}' must have from 1 to {max_bytes:,} cells.",
                layer=layer.name,
                max_bytes=MAX_BYTES // 16,
            )
        )
    values = block_values(provider.block(band, extent, width, height), layer.name)
    if provider.dataType(band) != Qgis.DataType.Float64:
        values = values.astype(np.float32)
    steps = [float(f"{step:.12g}") for step in (extent.width() / width, -extent.height() / height)]
    return values, [extent.xMinimum(), steps[0], 0.0, extent.yMaximum(), 0.0, steps[1]]
