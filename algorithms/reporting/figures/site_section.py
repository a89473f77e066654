"""A cross-section through a ground model."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...core.table import Array
from ...geostatistics.variogram import Z90
from ...groundmodel.maps import GroundMaps
from ...stratigraphy.picks import FOUND, unit_names
from ...stratigraphy.units import Units
from ..colours import INK, soil_shades
from .canvas import add_legend, compass, long_axis, new_figure

_STATIONS = 400
_MOST_HOLES = 16
_UNNAMED_SOILS = ("silt", "sand", "silty clay", "silty sand", "stiff sand", "clay")


def section_figure(maps: GroundMaps, units: Units | None) -> Figure:
    picks, grid = maps.surfaces.picks, maps.levels.grid
    direction, centre = long_axis(picks.xy), picks.xy.mean(axis=0)
    along = (picks.xy - centre) @ direction
    across = np.abs((picks.xy - centre) @ [direction[1], -direction[0]])
    length = float(np.ptp(along))
    stations = np.linspace(-0.03 * length, 1.05 * length, _STATIONS)
    points = centre + (stations + along.min())[:, None] * direction
    column = maps.surfaces.at(points)
    # The section is blank where the maps are.
    cell = np.floor(points / grid.cell).astype(int)
    row, col = (
        np.clip(grid.north - 1 - cell[:, 1], 0, grid.height - 1),
        np.clip(cell[:, 0] - grid.west, 0, grid.width - 1),
    )
    blank = np.where(np.isfinite(maps.levels.bands[0, row, col]), 0.0, np.nan)
    blank = np.zeros(_STATIONS) if np.isnan(blank).all() else blank

    levels = np.array([column.ground.mean, *(level.mean for level in column.levels)]) + blank
    bottom = float(np.nanmin(levels) - 0.15 * (np.nanmax(levels) - np.nanmin(levels)) - 1)
    names = unit_names(maps.levels.names, maps.surfaces.picks.deepest_unit)
    colours = soil_shades([_UNNAMED_SOILS[i % len(_UNNAMED_SOILS)] for i in range(len(names))])
    legend = list(units.legend.values()) if units else list(zip(names, colours, strict=True))

    figure, (ax,) = new_figure(5.2)
    for top, base, (_, colour) in zip(levels, [*levels[1:], bottom + blank], legend, strict=True):
        ax.fill_between(stations, top, base, color=colour, linewidth=0)
        ax.plot(stations, top, color=INK, linewidth=0.7)
    for level in column.levels:
        for sign in (-1, 1):
            bound = np.fmin(level.mean + sign * Z90 * np.sqrt(level.variance), column.ground.mean)
            ax.plot(stations, bound + blank, ":", color=INK, linewidth=0.6)
    chainage = along - along.min()
    for hole in _nearest_holes(chainage, across, length):
        found = picks.elevation[picks.status[:, hole] == FOUND, hole]
        ax.plot(
            np.full(len(found), chainage[hole]),
            found,
            "o",
            color="white",
            markeredgecolor=INK,
            markersize=3.5,
            zorder=4,
        )
        if units and hole < len(units.soundings):
            _draw_trace(ax, units, hole, chainage[hole], 0.7 * length / _MOST_HOLES)
    start, end = compass(direction)
    ax.set(
        xlim=stations[[0, -1]],
        ylim=(bottom, None),
        ylabel="Elevation (m)",
        xlabel=f"Distance from {start} to {end} (m)",
    )
    add_legend(figure, legend)
    return figure


def _nearest_holes(chainage: Array, offset: Array, length: float) -> list[int]:
    """Those closest to the line, as far as their traces have room."""
    chosen: list[int] = []
    for hole in np.argsort(offset)[: max(len(offset) // 3, 3)].tolist():
        if all(
            abs(chainage[hole] - chainage[other]) > 0.8 * length / _MOST_HOLES for other in chosen
        ):
            chosen.append(hole)
    return chosen


def _draw_trace(ax: Any, units: Units, hole: int, chainage: float, width: float) -> None:
    soundings, rows = units.soundings, units.soundings.rows_of(hole)
    level = soundings.ground_level[hole] - soundings["depth"][rows]
    # The width spans 0.1 to 50 MPa.
    share = np.log(np.clip(soundings["qc"][rows], 0.1, 50) / 0.1) / np.log(500)
    ax.plot([chainage] * 2, [soundings.ground_level[hole], level[-1]], color=INK, linewidth=0.5)
    ax.plot(
        chainage + width * np.where(soundings.in_soil[rows], share, np.nan),
        level,
        color="black",
        linewidth=0.5,
    )
