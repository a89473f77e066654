"""Soundings in bins of equal length, so that a model sees any logging step alike."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.soundings import GAP, Soundings
from ..core.table import Array, bin_index, group_means, run_starts

BIN = 0.1


@dataclass(frozen=True)
class Bins:
    """`of_reading` is -1 outside soil. A `stretch` is a run of bins with no gap between them."""

    of_reading: Array
    hole: Array
    depth: Array
    stretch: Array

    @classmethod
    def of(cls, soundings: Soundings) -> Bins:
        rows = np.flatnonzero(soundings.in_soil)
        hole, index = soundings.hole[rows], bin_index(soundings["depth"][rows], BIN)
        is_first = np.ones(len(rows), dtype=bool)
        is_first[1:] = (np.diff(hole) > 0) | (np.diff(index) > GAP / BIN)
        # Sparse readings leave empty bins within a stretch. They stay, to keep its scale.
        steps = np.where(is_first, 1, np.diff(index, prepend=0))
        number = np.cumsum(steps) - 1
        of_reading = np.full(len(soundings.hole), -1)
        of_reading[rows] = number
        every = np.arange(steps.sum())
        source = np.searchsorted(number, every)
        depth = (index[source] - (number[source] - every) + 0.5) * BIN
        return cls(of_reading, hole[source], depth, np.cumsum(is_first)[source])

    def __len__(self) -> int:
        return len(self.hole)

    def means(self, values: Array) -> Array:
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
        along = np.round(self.hole * 1e5 + self.depth / BIN - 0.5)
        low, high = (
            np.searchsorted(along, along + side * (length / BIN / 2 + 0.25)) for side in (-1, 1)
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
