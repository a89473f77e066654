"""Readings averaged in bins of equal length, so that any logging step is seen alike."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .soundings import GAP, Soundings
from .table import Array, group_means, run_starts


def bin_index(values: Array, size: float, includes_end: bool = False) -> Array:
    """Each value's bin, where bin n starts at n times the size. Rounding moves none off an edge.

    A value on an edge starts a bin. With `includes_end`, which is for depths, it ends one.
    """
    if includes_end:
        return np.asarray((values / size - 1e-9).astype(int))
    return np.asarray(np.floor(values / size + 1e-4).astype(int))


def bin_centres(index: Array, size: float) -> Array:
    """The middles of numbered bins, in the unit of their size."""
    return np.asarray((index + 0.5) * size)


@dataclass(frozen=True)
class SharedBins:
    """The same `count` bins in every hole, from number `first` on, for comparing across holes."""

    first: int
    count: int
    hole_count: int
    of_reading: Array

    @classmethod
    def of(
        cls, hole: Array, along: Array, size: float, hole_count: int, first: int | None = None
    ) -> SharedBins:
        """From each reading's hole and its height or depth (m). By default they span the data."""
        index = bin_index(along, size)
        first = int(index.min()) if first is None else first
        count = int(index.max()) - first + 1
        return cls(first, count, hole_count, hole * count + index - first)

    def means(self, values: Array) -> Array:
        """(reading) to (hole, bin), with NaN where a bin has no value."""
        means = group_means(self.of_reading, values, self.hole_count * self.count)
        return means.reshape(self.hole_count, self.count)


@dataclass(frozen=True)
class Bins:
    """Each sounding's own bins of depth, one after another, with their `hole` and `index`.

    `of_reading` is -1 outside soil. A `stretch` is a run of bins with no gap between them.
    """

    size: float
    of_reading: Array
    hole: Array
    index: Array
    stretch: Array

    @classmethod
    def of(
        cls, soundings: Soundings, size: float, max_gap: float = GAP, includes_end: bool = False
    ) -> Bins:
        """Bins of `size` metres. Empty ones stay where readings are within `max_gap` metres."""
        rows = np.flatnonzero(soundings.in_soil)
        hole, index = soundings.hole[rows], bin_index(soundings["depth"][rows], size, includes_end)
        is_first = np.ones(len(rows), dtype=bool)
        is_first[1:] = (np.diff(hole) > 0) | (np.diff(index) > max_gap / size)
        steps = np.where(is_first, 1, np.diff(index, prepend=0))
        number = np.cumsum(steps) - 1
        of_reading = np.full(len(soundings.hole), -1)
        of_reading[rows] = number
        every = np.arange(steps.sum())
        source = np.searchsorted(number, every)
        index = index[source] - (number[source] - every)
        return cls(size, of_reading, hole[source], index, np.cumsum(is_first)[source])

    @cached_property
    def depth(self) -> Array:
        """Of each bin's middle (m)."""
        return bin_centres(self.index, self.size)

    def __len__(self) -> int:
        return len(self.hole)

    def means(self, values: Array) -> Array:
        """(reading) to (bin), with NaN where a bin has no value."""
        inside = self.of_reading >= 0
        return group_means(self.of_reading[inside], values[inside], len(self))

    def profile(self, values: Array) -> Array:
        """The means, with a bin that has no reading taking those of the next."""
        occupied = np.unique(self.of_reading[self.of_reading >= 0])
        return np.asarray(
            self.means(values)[occupied[np.searchsorted(occupied, np.arange(len(self)))]]
        )

    def at_readings(self, values: Array) -> Array:
        """(bin, ...) to (reading, ...), with NaN outside soil."""
        return np.asarray(
            np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)])[self.of_reading]
        )

    def running_mean(self, values: Array, length: float) -> Array:
        """Over a window within the hole, which may span a gap."""
        along = np.round(self.hole * 1e5 + self.depth / self.size - 0.5)
        low, high = (
            np.searchsorted(along, along + side * (length / self.size / 2 + 0.25))
            for side in (-1, 1)
        )
        known = np.isfinite(values)
        counts, sums = (
            np.append(0, np.cumsum(part)) for part in (known, np.where(known, values, 0))
        )
        return np.asarray(
            (sums[high] - sums[low])
            / np.where(counts[high] > counts[low], counts[high] - counts[low], np.nan)
        )

    @cached_property
    def limits(self) -> tuple[Array, Array]:
        """The first and last bin of each bin's stretch."""
        starts = run_starts(self.stretch)
        sizes = np.diff(starts, append=len(self))
        return np.repeat(starts, sizes), np.repeat(starts + sizes - 1, sizes)
