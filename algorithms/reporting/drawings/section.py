"""A section along a line, as shapes in distance and elevation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.errors import CptError
from ...core.progress import Progress
from ...core.soundings import Soundings
from ...core.table import Array, Sampler, run_starts
from ...geostatistics.elevation import ground_at, krige_ground
from ...geostatistics.kriging import Kriging
from ...geostatistics.variogram import Z90
from ...stratigraphy.picks import unit_names
from ..colours import INK
from .log import Legend, Log, sounding_log, unit_legend

TRACE_RANGE = (0.1, 50.0)
_STATIONS = 400
# A sounding's column and trace take this share of the line's length.
_HOLE_WIDTH = 1 / 22


class Shape(NamedTuple):
    """A `kind` of unit, voxel, band or soil is a polygon, and horizon, hole or qc a line."""

    kind: str
    label: str
    colour: str
    points: Array


@dataclass(frozen=True)
class Voxels:
    """Each level's (base, top) and sampler, and the label and colour of any value."""

    levels: Sequence[tuple[float, float]]
    samplers: Sequence[Sampler]
    look: Callable[[float], tuple[str, str]]


@dataclass(frozen=True)
class Ground:
    """Soundings from `with_soils`, and the rasters of their model. All positions are in metres."""

    soundings: Soundings
    horizons: list[str]
    levels: Sequence[Sampler]
    sd: Sequence[Sampler] = ()
    dem: Sampler | None = None
    voxels: Voxels | None = None
    deepest_unit: str = ""

    @cached_property
    def legend(self) -> Legend:
        levels = np.array([sample(self.soundings.xy) for sample in self.levels])
        return unit_legend(self.soundings, unit_names(self.horizons, self.deepest_unit), levels)

    @cached_property
    def _kriged_ground(self) -> Kriging:
        if kriged := krige_ground(self.soundings.xy, self.soundings.ground_level, Progress()):
            return kriged
        raise CptError("No sounding has both a position and a ground level.")

    def column(self, points: Array) -> tuple[Array, Array]:
        """The ground and horizons (level, point), and the horizons' standard deviations."""
        levels = np.array([sample(points) for sample in self.levels])
        ground, _ = ground_at(points, self.dem, self._kriged_ground, Progress())
        sd = np.array([sample(points) for sample in self.sd]).reshape(-1, len(points))
        return np.vstack([np.maximum(ground, levels[0]), levels]), sd


class Placed(NamedTuple):
    """The offset is positive to the left of the line."""

    log: Log
    distance: float
    offset: float

    @property
    def caption(self) -> str:
        return (
            f"{self.log.title}\n{abs(self.offset):.0f} m {'left' if self.offset > 0 else 'right'}"
        )


@dataclass(frozen=True)
class Section:
    name: str
    line: Array
    length: float
    top: float
    bottom: float
    shapes: list[Shape]
    holes: list[Placed]

    @property
    def limits(self) -> tuple[float, float]:
        return -0.3 * _HOLE_WIDTH * self.length, (1 + _HOLE_WIDTH) * self.length

    @property
    def legend(self) -> Legend:
        soils = {(s.label, s.colour) for s in self.shapes if s.kind == "soil"}
        fills = ((s.label, s.colour) for s in self.shapes if s.kind in ("unit", "voxel"))
        return list(dict.fromkeys([*fills, *sorted(soils)]))


def points_along(line: Array, distances: Array) -> Array:
    along = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    return np.column_stack([np.interp(distances, along, axis) for axis in line.T])


def locate(line: Array, xy: Array) -> tuple[Array, Array]:
    """Each point's distance along the line and its offset. Past either end, both are NaN."""
    distance, offset, start = np.full(len(xy), np.nan), np.full(len(xy), np.inf), 0.0
    is_past = np.zeros(len(xy), dtype=bool)
    for i, (a, b) in enumerate(pairwise(line)):
        length = float(np.hypot(*(b - a)))
        direction = (b - a) / length
        along = (xy - a) @ direction
        foot = np.clip(along, 0, length)
        away = xy - a - foot[:, None] * direction
        signed = np.copysign(np.hypot(*away.T), away @ [-direction[1], direction[0]])
        nearer = np.abs(signed) < np.abs(offset)
        past = ((i == 0) & (along < -1)) | ((i == len(line) - 2) & (along > length + 1))
        distance[nearer], offset[nearer] = start + foot[nearer], signed[nearer]
        is_past[nearer] = past[nearer]
        start += length
    return np.where(is_past, np.nan, distance), np.where(is_past, np.nan, offset)


def cut_section(
    ground: Ground, name: str, line: Array, reach: float, progress: Progress
) -> Section:
    """Soundings within `reach` of the line are drawn. 0 means a tenth of its length."""
    line = line[run_starts(*line.T)]
    length = float(np.hypot(*np.diff(line, axis=0).T).sum())
    if not length > 0.1:
        raise CptError(f"The line {name} has no length.")
    stations = np.linspace(0, length, _STATIONS)
    points = points_along(line, stations)
    levels, sd = ground.column(points)
    if np.isnan(levels).all():
        raise CptError(f"The line {name} does not cross the surfaces. Check it and its CRS.")
    holes = _holes_near(ground.soundings, name, line, length, reach or length / 10, progress)
    top = max([float(np.nanmax(levels)), *(hole.log.ground for hole in holes)])
    ends = (hole.log.ground - hole.log.final_depth for hole in holes)
    bottom = min([float(np.nanmin(levels)) - 2, *ends]) - 1

    shapes: list[Shape] = []
    if ground.voxels:
        shapes += _voxels(ground.voxels, stations, points, bottom)
    else:
        bases = [*levels[1:], np.full(_STATIONS, bottom)]
        for upper, lower, unit in zip(levels, bases, ground.legend, strict=True):
            shapes += [Shape("unit", *unit, ring) for ring in _rings(stations, upper, lower)]
    for horizon, level, spread in zip(ground.horizons, levels[1:], Z90 * sd, strict=False):
        upper, lower = np.minimum(level + spread, levels[0]), np.maximum(level - spread, bottom)
        shapes += [Shape("band", horizon, INK, ring) for ring in _rings(stations, upper, lower)]
    for horizon, level in zip(["Ground", *ground.horizons], levels, strict=True):
        shapes += [Shape("horizon", horizon, INK, part) for part in _lines(stations, level)]
    for hole in holes:
        shapes += _sounding(hole, _HOLE_WIDTH * length)
    return Section(name, line, length, top, bottom, shapes, holes)


def _holes_near(
    soundings: Soundings, name: str, line: Array, length: float, reach: float, progress: Progress
) -> list[Placed]:
    """The nearest first, as far as their traces have room."""
    distance, offset = locate(line, soundings.xy)
    near = np.flatnonzero((np.abs(offset) <= reach) & np.isfinite(soundings.ground_level))
    chosen: list[int] = []
    for hole in near[np.argsort(np.abs(offset[near]))].tolist():
        if (np.abs(distance[chosen] - distance[hole]) > 1.1 * _HOLE_WIDTH * length).all():
            chosen.append(hole)
    progress.note(
        f"{name} has room for {len(chosen)} of the {len(near)} soundings within {reach:.0f} m."
    )
    return [
        Placed(sounding_log(soundings, i), float(distance[i]), float(offset[i])) for i in chosen
    ]


def _stretches(is_in: Array) -> Iterator[slice]:
    edges = np.flatnonzero(np.diff(is_in, prepend=False, append=False)).tolist()
    return (slice(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if b - a > 1)


def _lines(x: Array, y: Array) -> list[Array]:
    return [np.column_stack([x[part], y[part]]) for part in _stretches(np.isfinite(x + y))]


def _rings(x: Array, upper: Array, lower: Array) -> Iterator[Array]:
    """A polygon for each stretch that has a thickness, tapering to where it pinches out."""
    is_thick = upper - lower > 1e-3
    beside = np.convolve(is_thick, np.ones(3), "same") > 0
    for part in _stretches(beside & np.isfinite(upper + lower)):
        over, under = (np.column_stack([x[part], y[part]]) for y in (upper, lower))
        yield np.vstack([over, under[::-1], over[:1]])


def _box(left: float, right: float, base: float, top: float) -> Array:
    return np.array([[left, top], [right, top], [right, base], [left, base], [left, top]])


def _sounding(hole: Placed, width: float) -> Iterator[Shape]:
    log, x = hole.log, hole.distance
    for bed in log.soils:
        box = _box(x - 0.2 * width, x, log.ground - bed.base, log.ground - bed.top)
        yield Shape("soil", bed.label, bed.colour, box)
    stem = np.array([[x, log.ground], [x, log.ground - log.final_depth]])
    yield Shape("hole", log.title, INK, stem)
    low, high = TRACE_RANGE
    share = np.log(np.clip(log.curves["qc"], low, high) / low) / np.log(high / low)
    for part in _lines(x + 0.8 * width * share, log.ground - log.depth):
        yield Shape("qc", log.title, "#000000", part)


def _voxels(voxels: Voxels, stations: Array, points: Array, bottom: float) -> Iterator[Shape]:
    middles = (points[1:] + points[:-1]) / 2
    for (base, top), sample in zip(voxels.levels, voxels.samplers, strict=True):
        if top <= bottom:
            continue
        looks = [voxels.look(v) if v == v else None for v in sample(middles).tolist()]
        starts = [i for i, look in enumerate(looks) if not i or look != looks[i - 1]]
        for a, b in pairwise([*starts, len(looks)]):
            if look := looks[a]:
                yield Shape("voxel", *look, _box(stations[a], stations[b], max(base, bottom), top))
