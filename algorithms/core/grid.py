"""The raster grid: square cells whose edges are multiples of their size, so that windows agree."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike
from scipy.spatial import cKDTree
from shapely.geometry.base import BaseGeometry

from .errors import CptError
from .outline import contains, convex_outline, touches_cells
from .parallel import blocks
from .progress import Progress
from .table import Array

Bounds = tuple[float, float, float, float]

# The most that a tool's rasters may take in memory, all together.
MOST_BYTES = 640_000_000
_AUTOMATIC_CELLS = 60_000
_CELLS_AT_ONCE = 500_000
# In cells: enough to interpolate the map at its outermost points
_LEAST_FRINGE = 1.5
_SITE_SAMPLE = 12_000


@dataclass(frozen=True)
class Grid:
    """`west` and `north` count cells from the origin. Row 0 is the northernmost."""

    cell: float
    west: int
    north: int
    width: int
    height: int

    @classmethod
    def covering(cls, bounds: Bounds, cell: float, bytes_per_cell: int) -> Grid:
        x_min, y_min, x_max, y_max = bounds
        area = (x_max - x_min + cell) * (y_max - y_min + cell)
        if area * bytes_per_cell > MOST_BYTES * cell**2:
            enough = round_up(math.sqrt(area * bytes_per_cell / MOST_BYTES) * 1.02)
            raise CptError(
                f"A cell size of {cell:g} m gives {area / cell**2:,.0f} cells, past this tool's "
                f"limit of {MOST_BYTES // bytes_per_cell:,}. Use {enough:g} m or a smaller extent."
            )
        # The tolerance keeps 0.3 / 0.1 from gaining a cell.
        west, south = (math.floor(edge / cell + 1e-6) for edge in (x_min, y_min))
        east, north = (math.ceil(edge / cell - 1e-6) for edge in (x_max, y_max))
        return cls(cell, west, north, max(east - west, 1), max(north - south, 1))

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def bounds(self) -> Bounds:
        edges = (self.west, self.north - self.height, self.west + self.width, self.north)
        x_min, y_min, x_max, y_max = (edge * self.cell for edge in edges)
        return x_min, y_min, x_max, y_max

    def centres(self, cells: Array) -> Array:
        """The centres of cells given by their flat index."""
        row, column = np.divmod(cells, self.width)
        return np.column_stack([self.west + column + 0.5, self.north - row - 0.5]) * self.cell


@dataclass(frozen=True)
class Raster:
    """`bands` has the shape (band, row, column), with NaN for NoData."""

    grid: Grid
    names: Sequence[str]
    bands: Array


@dataclass(frozen=True)
class MapRequest:
    """What the user asked of the rasters. A size or distance of 0 is automatic."""

    cell_size: float = 0.0
    extent: Bounds | None = None
    max_distance: float = 0.0
    mask: BaseGeometry | None = None
    # One of several that will be joined, so it may be empty
    is_tile: bool = False

    def grid_around(
        self, points: Array, bytes_per_cell: int, usual_cells: int = _AUTOMATIC_CELLS
    ) -> Grid:
        """Too large a one is refused."""
        margin = min(self.max_distance or _widest_reach(points), _margin(points))
        x_min, y_min, x_max, y_max = np.append(
            points.min(axis=0) - margin, points.max(axis=0) + margin
        )
        bounds = self.extent or (x_min, y_min, x_max, y_max)
        # The data set the automatic size, so that a window matches the whole map.
        own_area = (x_max - x_min) * (y_max - y_min)
        asked_area = (bounds[2] - bounds[0]) * (bounds[3] - bounds[1])
        cell = self.cell_size or round_up(
            math.sqrt(max(own_area, asked_area / 8) / max(usual_cells, 10 * len(points)))
        )
        return Grid.covering(bounds, cell, bytes_per_cell)

    def area_around(
        self,
        points: Array,
        bytes_per_cell: int,
        progress: Progress,
        usual_cells: int = _AUTOMATIC_CELLS,
        informed: float | None = None,
    ) -> MapArea:
        """`informed` is how far from a point the map knows more than the mean of the site.

        Without it, that is judged by the gaps between the points.
        """
        grid = self.grid_around(points, bytes_per_cell, usual_cells)
        outline = None
        if self.max_distance:
            reach = self.max_distance
            progress.note(f"Cells farther than {reach:g} m from any data are left empty.")
        elif self.mask is not None:
            reach = math.inf
        else:
            reach, fringe = _automatic_limits(points, informed)
            fringe = max(fringe, _LEAST_FRINGE * grid.cell)
            outline, reach = convex_outline(points, fringe), max(reach, fringe)
            progress.note(
                f"The map stops {fringe:g} m outside the data's outline, and {reach:g} m from the "
                "nearest data within it. For another area, give a mask or a maximum distance."
            )
        return MapArea(
            grid, cKDTree(points), max(reach, grid.cell), self.mask, outline, self.is_tile
        )


@dataclass(frozen=True)
class MapArea:
    """The cells that get a value: in `reach` of the data, touching a mask, within an outline."""

    grid: Grid
    data: cKDTree
    reach: float
    mask: BaseGeometry | None
    outline: BaseGeometry | None
    may_be_empty: bool = False

    def cells(self, block: slice) -> Array:
        """The flat indices of the cells in a stretch that get a value."""
        cells = np.arange(block.start, block.stop)
        if self.mask is not None:
            cells = cells[touches_cells(self.mask, self.grid.centres(cells), self.grid.cell)]
        if self.outline is not None:
            cells = cells[contains(self.outline, self.grid.centres(cells))]
        if math.isfinite(self.reach):
            centres = self.grid.centres(cells)
            distance, _ = self.data.query(centres, distance_upper_bound=self.reach, workers=-1)
            cells = cells[np.isfinite(distance)]
        return cells

    def evaluate(
        self,
        function: Callable[[Array, Progress], Iterable[Array]],
        band_count: int,
        dtype: DTypeLike,
        progress: Progress,
    ) -> Array:
        """Bands of a function of position, worked out a stretch of cells at a time."""
        count = self.grid.width * self.grid.height
        bands = np.full((band_count, count), np.nan, dtype=dtype)
        is_empty = True
        for block in blocks(count, max(_CELLS_AT_ONCE // max(band_count // 4, 1), 1000)):
            cells = self.cells(block)
            if len(cells):
                is_empty = False
                part = progress.part(block.start / count, block.stop / count)
                for band, values in zip(
                    bands, function(self.grid.centres(cells), part), strict=True
                ):
                    band[cells] = values
            progress.update(block.stop / count)
        if is_empty and not self.may_be_empty:
            raise CptError(
                "No cell of the extent or mask is near the data. Check their CRS, or raise "
                "MAX_DISTANCE. If it is a tile that may be empty, set TILE."
            )
        return bands.reshape(band_count, *self.grid.shape)


def looks_like_degrees(xy: Array) -> bool:
    known = xy[np.isfinite(xy).all(axis=1)]
    is_in_range = len(known) and (np.abs(known) <= [180, 90]).all()
    return bool(is_in_range and 0 < np.ptp(known, axis=0).max() < 1)


def spread_over(cells: Array, most: int) -> Array:
    """Some of the cells. Steps of the golden ratio spread them evenly without lining them up."""
    if len(cells) <= most:
        return cells
    return np.unique(cells[(np.arange(most) * 0.6180339887498949 % 1 * len(cells)).astype(int)])


def round_up(value: float, steps: Sequence[float] = (1, 2, 2.5, 5, 10)) -> float:
    """The next round number."""
    power = math.floor(math.log10(value))
    return next(r for step in steps if (r := float(f"{step}e{power}")) >= value * (1 - 1e-9))


def bridged_distances(points: Array) -> Array:
    """To the nearest point, from places spread evenly over the widest automatic map."""
    reach, fringe = _automatic_limits(points, math.inf)
    grid = MapRequest().grid_around(points, 1)
    places = grid.centres(spread_over(np.arange(grid.width * grid.height), _SITE_SAMPLE))
    places = places[contains(convex_outline(points, max(fringe, grid.cell)), places)]
    distances = cKDTree(points).query(places)[0]
    return np.append(0.0, distances[distances <= reach])


def _margin(points: Array) -> float:
    return float(0.05 * np.ptp(points, axis=0).max() + 1)


def _usual_gap(points: Array) -> float:
    """Three points in four have four others within this distance."""
    distances, _ = cKDTree(points).query(points, [min(len(points), 5)])
    return max(float(np.quantile(distances, 0.75)), 1.0) if len(points) > 1 else 50.0


def _widest_reach(points: Array) -> float:
    """Far enough to close the gaps between points, even where they come in clusters."""
    spread = np.hypot(*np.ptp(points, axis=0)) / math.sqrt(len(points))
    return round_up(max(_usual_gap(points), spread), (1, 1.5, 2, 3, 4, 5, 7, 10))


def _automatic_limits(points: Array, informed: float | None) -> tuple[float, float]:
    """How far a map reaches from the nearest point, and how far past the points' outline.

    The usual gaps between points are always filled, and wider ones as far as the map is informed.
    """
    gap = _usual_gap(points)
    if informed is None:
        # The second term joins clusters, but does not fill the bend of a corridor.
        informed = max(1.5 * gap, 2 * math.sqrt(convex_outline(points, 1e-3).area / len(points)))
    reach = min(max(informed, gap), _widest_reach(points))
    fringe = min(informed / 2, gap / 3, 0.6 * _margin(points))
    return float(f"{reach:.2g}"), float(f"{fringe:.2g}")
