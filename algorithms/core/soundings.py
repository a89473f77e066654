"""The columnar table of soundings that every stage works on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .derived import with_current_levels, with_result
from .errors import CptError, Need, counted, some_of
from .fields import MEASURED_FIELDS
from .progress import Progress
from .table import Array, Columns, distinct_texts, filled, run_starts, take, text_array
from .translation import tr

REQUIRED_FIELDS = ("hole_id", "depth", "qc")
# Readings farther apart than this have a gap between them, unless the whole sounding is as sparse.
GAP = 0.5


@dataclass(frozen=True)
class Soundings:
    """Readings sorted by sounding and depth: sounding i has rows offsets[i] to offsets[i + 1].

    `is_current` says that the derived columns are known to follow from the measured ones.
    `crs`, such as "EPSG:28992", is that of `xy`. It is empty if unknown, and in the QGIS tools.
    """

    ids: Array
    xy: Array
    offsets: Array
    columns: Columns
    is_current: bool = False
    crs: str = ""

    @classmethod
    def from_readings(
        cls, columns: Mapping[str, Array], xy: Array, progress: Progress | None = None
    ) -> Soundings:
        """Group readings that come in any order. `xy` has a row for each reading."""
        progress = progress or Progress()
        missing = [name for name in REQUIRED_FIELDS if name not in columns]
        if missing:
            raise CptError(
                tr("The readings have no field named {names}.", names=some_of(missing)),
                need=Need.FIELD_NAMES,
            )
        names, codes = distinct_texts(columns["hole_id"])
        ids, recoded = np.unique(text_array(names), return_inverse=True)
        codes = recoded[codes]
        rows = np.flatnonzero((ids != "")[codes] & np.isfinite(columns["depth"]))
        if not len(rows):
            raise CptError(tr("The input has no readings with a hole_id and a depth."))
        if len(rows) < len(codes):
            progress.warn(
                tr(
                    "Left out {readings} with no hole_id or depth.",
                    readings=counted(len(codes) - len(rows), "reading"),
                )
            )
        progress.check()
        rows = _in_order(rows, codes, columns["depth"])
        progress.check()
        starts = run_starts(codes[rows])
        offsets = np.append(starts, len(rows))
        ordered = dict(columns)
        if len(rows) < len(codes) or (np.diff(rows) < 0).any():
            xy = xy[rows]
            for name, column in columns.items():
                progress.check()
                ordered[name] = column[rows]
        top_xy = np.column_stack([_first_known(axis, offsets) for axis in xy.T])
        ordered = with_current_levels(ordered, progress)
        return cls(ids[codes[rows[starts]]], top_xy, offsets, ordered)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, name: str) -> Array:
        """A numeric column. One that the table lacks is all missing."""
        if name in self.columns:
            return np.asarray(self.columns[name], dtype=float)
        return np.full(self.offsets[-1], np.nan)

    @cached_property
    def hole(self) -> Array:
        """Each reading's sounding, as an index into `ids`."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def ground_level(self) -> Array:
        """Each sounding's ground level, as stated or as its readings' elevations imply."""
        implied = _first_known(self["elevation"] + self["depth"], self.offsets)
        return filled(self.per_hole("ground_level"), implied)

    @cached_property
    def in_soil(self) -> Array:
        """Readings of undisturbed soil: a positive qc, below the ground and any pre-drilling."""
        top = np.fmax(self.per_hole("predrill_depth"), 0.0)
        return np.asarray((self["qc"] > 0) & (self["depth"] >= top[self.hole] - 1e-6))

    def per_hole(self, name: str) -> Array:
        """Each sounding's first known value of a field, or NaN."""
        return _first_known(self[name], self.offsets)

    def rows_of(self, hole: int) -> slice:
        """The readings of the sounding with this index."""
        return slice(self.offsets[hole], self.offsets[hole + 1])

    def with_columns(self, columns: Mapping[str, Array]) -> Soundings:
        """With these added or replaced. Unlike `with_result`, it drops nothing."""
        is_current = self.is_current and not MEASURED_FIELDS & columns.keys()
        return replace(self, columns={**self.columns, **columns}, is_current=is_current)

    def with_result(self, result: Columns, progress: Progress) -> Soundings:
        """With a tool's fields, and without those that they put out of date."""
        return replace(self, columns=with_result(self.columns, result, progress))

    def with_ground_level(self, levels: Array) -> Soundings:
        """With the given level for each sounding that lacks one."""
        ground = filled(self.ground_level, levels)[self.hole]
        return self.with_columns({"ground_level": ground, "elevation": ground - self["depth"]})

    def select(self, keep: Array) -> Soundings:
        """The soundings that a mask marks."""
        if keep.all():
            return self
        offsets = np.append(0, np.cumsum(np.diff(self.offsets)[keep]))
        columns = take(self.columns, keep[self.hole])
        return replace(self, ids=self.ids[keep], xy=self.xy[keep], offsets=offsets, columns=columns)

    def only(self, hole: int) -> Soundings:
        """The sounding with this index, sharing its columns' memory."""
        rows = self.rows_of(hole)
        columns = {name: column[rows] for name, column in self.columns.items()}
        offsets = np.array([0, rows.stop - rows.start])
        return replace(
            self, ids=self.ids[[hole]], xy=self.xy[[hole]], offsets=offsets, columns=columns
        )

    def datum(self) -> str:
        """The one vertical datum of the levels, or "" where none is stated."""
        return (
            one_datum(self.columns["datum"][self.offsets[:-1]]) if "datum" in self.columns else ""
        )


def synthetic_to_leave_out(synthetic: Array, progress: Progress) -> Array:
    """Synthetic CPTs never mix with measured ones. Alone, they can be modelled like any others."""
    is_synthetic = synthetic > 0
    if not is_synthetic.all():
        return is_synthetic
    progress.warn(tr("All these readings are synthetic. The result is no evidence of the ground."))
    return ~is_synthetic


def one_datum(datums: Array) -> str:
    """The vertical datum that a column states, or "". Several are an error."""
    stated = set(distinct_texts(datums)[0] if datums.dtype == object else []) - {""}
    if len({name.casefold() for name in stated}) > 1:
        raise CptError(
            tr(
                "The levels refer to different vertical datums ({names}). Select the holes of one "
                "datum, or convert the levels and give them all the same datum.",
                names=some_of(sorted(stated)),
            )
        )
    return min(stated, default="")


def _in_order(rows: Array, codes: Array, depth: Array) -> Array:
    """By sounding and depth. Most are in order of depth already, which spares a slow sort."""
    rows = rows[np.argsort(codes[rows], kind="stable")]
    codes, depth = codes[rows], depth[rows]
    starts = run_starts(codes)
    ends = np.append(starts[1:], len(rows))
    rises = np.flatnonzero((depth[1:] < depth[:-1]) & (codes[1:] == codes[:-1]))
    for hole in np.unique(np.searchsorted(starts, rises, "right") - 1).tolist():
        own = slice(starts[hole], ends[hole])
        rows[own] = rows[own][np.argsort(depth[own], kind="stable")]
    return rows


def _first_known(values: Array, offsets: Array) -> Array:
    """Each sounding's first value that is not missing."""
    first = values[offsets[:-1]]
    if np.isnan(first).any():
        known = np.append(np.flatnonzero(~np.isnan(values)), len(values))
        rows = known[np.searchsorted(known, offsets[:-1])]
        inside = rows < offsets[1:]
        first[inside] = values[rows[inside]]
    return np.asarray(first)
