"""Contour lines and filled bands of a raster."""

import math

import numpy as np
from contourpy import ContourGenerator, contour_generator

from .errors import CptError
from .grid import Grid, round_up
from .table import Array
from .translation import tr

# More would merge into a solid fill on any sheet.
MAX_LEVELS = 500


def band_edges(values: Array, interval: float = 0.0) -> Array:
    """Round levels that enclose every value. All but the first and last are contours."""
    low, high = float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))
    if math.isnan(low):
        return np.empty(0)
    # Relief this slight is rounding error.
    noise = max(1e-6 * max(abs(low), abs(high)), 1e-30)
    interval = interval or round_up(max((high - low) / 14, 100 * noise), (1, 2, 5, 10))
    if (high - low) / interval > MAX_LEVELS:
        raise CptError(
            tr(
                "A contour interval of {interval:g} gives {high:,.0f} levels, past the limit of "
                "{max_levels}. Use {round_up:g} or more.",
                interval=interval,
                high=(high - low) / interval,
                max_levels=MAX_LEVELS,
                round_up=round_up((high - low) / 100),
            )
        )
    first = math.floor((low + noise) / interval)
    steps = range(first, max(math.ceil((high - noise) / interval), first + 1) + 1)
    return np.array([float(f"{step * interval:.12g}") for step in steps])


def is_major(edges: Array) -> Array:
    """Every fifth level is an index contour, or every fourth where that is rounder."""
    interval = edges[1] - edges[0]
    every = 4 if f"{interval:.3e}".startswith(("5.0", "2.5")) else 5
    return np.asarray(np.round(edges / interval) % every == 0)


def contour_lines(grid: Grid, values: Array, edges: Array) -> list[tuple[int, Array]]:
    """Each line as rows of x and y in metres, with the index of its level among the edges."""
    tracer = _tracer(grid, values)
    return [
        (i, np.asarray(line)) for i in range(1, len(edges) - 1) for line in tracer.lines(edges[i])
    ]


def contour_bands(grid: Grid, values: Array, edges: Array) -> list[tuple[int, list[Array]]]:
    """Each polygon's rings, outer first, with the index of its lower edge."""
    tracer = _tracer(grid, values)
    # Open ends keep values that equal the first or last edge from leaving holes.
    limits = [-np.inf, *edges[1:-1], np.inf]
    polygons = []
    for i in range(len(edges) - 1):
        points, offsets = tracer.filled(limits[i], limits[i + 1])[:2]
        for outline, starts in zip(points, offsets, strict=True):
            polygons.append((i, np.split(np.asarray(outline), np.asarray(starts)[1:-1])))
    return polygons


def _tracer(grid: Grid, values: Array) -> ContourGenerator:
    """The outer cells are repeated on the raster's edge, so that contours reach it."""
    x_min, y_min, x_max, y_max = grid.bounds
    x = [x_min, *(x_min + (np.arange(grid.width) + 0.5) * grid.cell), x_max]
    y = [y_min, *(y_min + (np.arange(grid.height) + 0.5) * grid.cell), y_max]
    padded = np.ma.masked_invalid(np.pad(values[::-1], 1, mode="edge"))
    return contour_generator(x, y, padded, line_type="Separate", fill_type="OuterOffset")
