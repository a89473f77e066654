"""A line in plan, straight or bent, with chainage along it and offsets from it. All in metres."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry import LineString, Point

from ..core.errors import CptError
from ..core.outline import contains
from ..core.table import Array, run_starts
from ..core.translation import tr

# shapely 1.8 takes one point at a time.
_TAKES_ARRAYS = hasattr(shapely, "line_locate_point")
# A shorter line is a double click.
_MIN_LENGTH = 0.1
# A line that is drawn from hole to hole may stop this short of one.
_END_TOLERANCE = 1.0
# The line's direction is taken over this distance each way, so at a bend it is that of both legs.
_TANGENT_STEP = 0.01


@dataclass(frozen=True)
class Alignment:
    """Chainage runs from the line's first vertex, and offsets are positive to its left."""

    line: LineString

    @classmethod
    def through(cls, vertices: Array, name: str) -> Alignment:
        """From rows of x and y. A line of no length is refused by its `name`."""
        vertices = vertices[run_starts(*vertices.T)]
        if len(vertices) > 1 and np.isfinite(vertices).all():
            line = LineString(vertices)
            if line.length > _MIN_LENGTH:
                return cls(line)
        raise CptError(tr("The line {name} has no length.", name=name))

    @property
    def length(self) -> float:
        return float(self.line.length)

    @property
    def vertices(self) -> Array:
        """Rows of x and y."""
        return np.array(self.line.coords)

    def points_at(self, chainage: Array) -> Array:
        """The x and y at each chainage, which stops at the line's ends. NaN gives NaN."""
        x, y = self.vertices.T
        at_vertices = np.append(0.0, np.hypot(np.diff(x), np.diff(y)).cumsum())
        return np.column_stack([np.interp(chainage, at_vertices, axis) for axis in (x, y)])

    def locate(self, xy: Array, max_offset: float) -> tuple[Array, Array]:
        """Each point's chainage and offset. Both are NaN past either end, or past `max_offset`."""
        chainage, offset = np.full((2, len(xy)), np.nan)
        # A buffer's arcs are chords, which fall up to 0.5% short.
        near = np.flatnonzero(contains(self.line.buffer(1.01 * max_offset), xy))
        if _TAKES_ARRAYS:
            along = shapely.line_locate_point(self.line, shapely.points(xy[near]))
        else:
            along = np.array([self.line.project(Point(point)) for point in xy[near].tolist()])
        away = xy[near] - self.points_at(along)
        tangent = self.points_at(along + _TANGENT_STEP) - self.points_at(along - _TANGENT_STEP)
        aside = np.copysign(
            np.hypot(*away.T), tangent[:, 0] * away[:, 1] - tangent[:, 1] * away[:, 0]
        )
        overshoot = np.abs((away * tangent).sum(axis=1))
        is_past = np.minimum(along, self.length - along) < _TANGENT_STEP
        is_past &= overshoot > _END_TOLERANCE * np.hypot(*tangent.T)
        kept = ~is_past & (np.abs(aside) <= max_offset)
        chainage[near[kept]], offset[near[kept]] = along[kept], aside[kept]
        return chainage, offset


def nearest_with_room(chainage: Array, offset: Array, spacing: float) -> list[int]:
    """Which located points to show: the nearest first, over `spacing` apart in chainage."""
    near = np.flatnonzero(np.isfinite(offset))
    chosen: list[int] = []
    for point in near[np.argsort(np.abs(offset[near]))].tolist():
        if (np.abs(chainage[chosen] - chainage[point]) > spacing).all():
            chosen.append(point)
    return chosen
