"""Classes of readings, merged into layers."""

import heapq
from collections.abc import Mapping

import numpy as np

from .progress import Progress
from .soundings import GAP, Soundings
from .table import Array, Columns, run_starts, text_array


def interval_table(
    soundings: Soundings, holes: Array, tops: Array, bases: Array, labels: Array
) -> tuple[Columns, Array]:
    """An intervals layer's columns and positions, from holes' indices and depths (m)."""
    ground = soundings.ground_level[holes]
    columns = {
        "hole_id": soundings.ids[holes],
        "top_depth": tops.round(4),
        "base_depth": bases.round(4),
        "top_elevation": (ground - tops).round(4),
        "base_elevation": (ground - bases).round(4),
        "label": labels,
    }
    return columns, soundings.xy[holes]


def reading_spans(holes: Array, depth: Array) -> tuple[Array, Array, Array]:
    """The depths that each reading stands for, and whether it begins a hole or follows a gap."""
    step = np.diff(depth)
    same_hole = holes[1:] == holes[:-1]
    usual = np.zeros(holes.max(initial=0) + 1)
    starts = run_starts(holes)
    for hole, steps in zip(holes[starts], np.split(step, starts[1:]), strict=False):
        usual[hole] = np.median(steps[:-1]) if len(steps) > 1 else 0.0
    joined = same_hole & (step <= np.maximum(GAP, 2.5 * usual[holes[1:]]))
    half = np.where(joined, step / 2, 0.0)
    return depth - np.append(0.0, half), depth + np.append(half, 0.0), np.append(True, ~joined)


def merge_classes(
    soundings: Soundings,
    classes: Array,
    names: Mapping[int, str],
    min_thickness: float,
    class_field: str,
    progress: Progress | None = None,
) -> tuple[Columns, Array]:
    """Intervals of one class each. Gaps stay gaps, and thin layers join a thicker neighbour."""
    rows = np.flatnonzero(np.isfinite(classes))
    holes, codes = soundings.hole[rows], classes[rows].astype(int)
    tops = bases = np.empty(0)
    if len(rows):
        top, base, breaks = reading_spans(holes, soundings["depth"][rows])
        (progress or Progress()).check()
        stretch = np.cumsum(breaks)
        starts = run_starts(stretch, codes)
        ends = np.append(starts[1:], len(rows)) - 1
        kept, tops, bases = _absorb_thin(
            stretch[starts], codes[starts], top[starts], base[ends], min_thickness
        )
        holes, codes = holes[starts[kept]], codes[starts[kept]]
    labels = text_array([names[code] for code in codes.tolist()])
    columns, xy = interval_table(soundings, holes, tops, bases, labels)
    return columns | {class_field: codes}, xy


def _absorb_thin(
    stretches: Array, classes: Array, tops: Array, bases: Array, min_thickness: float
) -> tuple[Array, Array, Array]:
    """Remove runs thinnest first, from a linked list in which -1 ends each unbroken stretch."""
    linked = np.append(stretches[1:] == stretches[:-1], False)
    index = np.arange(len(classes))
    below = np.where(linked, index + 1, -1).tolist()
    above = np.where(np.roll(linked, 1), index - 1, -1).tolist()
    top, base, code = tops.tolist(), bases.tolist(), classes.tolist()
    alive = [True] * len(code)
    min_thickness -= 1e-9

    def join(run: int, into: int) -> None:
        alive[run] = False
        top[into], base[into] = min(top[into], top[run]), max(base[into], base[run])
        if above[run] >= 0:
            below[above[run]] = below[run]
        if below[run] >= 0:
            above[below[run]] = above[run]

    queue = [
        (base[run] - top[run], run) for run in np.flatnonzero(bases - tops < min_thickness).tolist()
    ]
    heapq.heapify(queue)
    while queue:
        thickness, run = heapq.heappop(queue)
        neighbours = [other for other in (above[run], below[run]) if other >= 0]
        if not alive[run] or thickness != base[run] - top[run] or not neighbours:
            continue
        host = max(neighbours, key=lambda other: base[other] - top[other])
        join(run, host)
        for other in neighbours:
            if other != host and code[other] == code[host]:
                join(other, host)
        if base[host] - top[host] < min_thickness:
            heapq.heappush(queue, (base[host] - top[host], host))
    tops, bases = np.array(top), np.array(base)
    kept = np.flatnonzero(np.array(alive) & (bases > tops))
    return kept, tops[kept], bases[kept]
