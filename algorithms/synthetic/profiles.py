"""Measured soundings in bins of equal elevation and of equal depth, and places to predict at."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import cKDTree

from ..core.binning import SharedBins, bin_centres
from ..core.soundings import Soundings
from ..core.spacing import collocated_groups, usual_spacing
from ..core.table import Array

# In metres. Thinner beds do not carry from one hole to the next.
BIN = 0.2
# In MPa and as a ratio. These keep the logarithms of drifting readings finite.
MIN_QC = 0.01
FRICTION_RATIOS = (0.001, 0.2)


@dataclass(frozen=True)
class Places:
    """`covariates` has a column per further raster."""

    xy: Array
    ground: Array
    covariates: Array

    def __len__(self) -> int:
        return len(self.xy)

    def take(self, rows: Array | slice) -> Places:
        """Some of them, by index, mask or slice."""
        return Places(self.xy[rows], self.ground[rows], self.covariates[rows])


def log_values(soundings: Soundings) -> Array:
    """ln qc and ln (fs / qc) of each reading in soil. Predicting these keeps qc and fs in step."""
    qc = np.where(soundings.in_soil, np.maximum(soundings["qc"], MIN_QC), np.nan)
    return np.log([qc, np.clip(soundings["fs"] / qc, *FRICTION_RATIOS)])


@dataclass(frozen=True)
class SiteProfiles:
    """`by_level` and `by_depth` are (variable, hole, bin). Levels rise from bin number `lowest`."""

    soundings: Soundings
    places: Places
    lowest: int
    by_level: Array
    by_depth: Array
    # Each sounding as the network prepared it. That needs no other, so all folds share it.
    prepared: dict[tuple[str, float], tuple[Array, Array]] = field(default_factory=dict)

    @classmethod
    def of(cls, soundings: Soundings, covariates: Array | None = None) -> SiteProfiles:
        """From soundings with positions (m) and ground levels, and any rasters' values there."""
        rows, count = np.flatnonzero(soundings.in_soil), len(soundings)
        hole, depth, values = (
            soundings.hole[rows],
            soundings["depth"][rows],
            log_values(soundings)[:, rows],
        )
        by_level = SharedBins.of(hole, soundings.ground_level[hole] - depth, BIN, count)
        by_depth = SharedBins.of(hole, depth, BIN, count, first=0)

        def binned(bins: SharedBins) -> Array:
            return _bridged(np.array([bins.means(variable) for variable in values]))

        places = Places(
            soundings.xy,
            soundings.ground_level,
            np.empty((count, 0)) if covariates is None else covariates,
        )
        return cls(soundings, places, by_level.first, binned(by_level), binned(by_depth))

    def __len__(self) -> int:
        return len(self.places)

    def select(self, holes: Array) -> SiteProfiles:
        """On the same levels."""
        return SiteProfiles(
            self.soundings.select(holes),
            self.places.take(holes),
            self.lowest,
            self.by_level[:, holes],
            self.by_depth[:, holes],
            self.prepared,
        )

    @cached_property
    def levels(self) -> Array:
        """The elevation of each bin's middle (m), rising."""
        return bin_centres(self.lowest + np.arange(self.by_level.shape[2]), BIN)

    @cached_property
    def level_terms(self) -> Array:
        """For weighted means of `by_level`: (variable, power 0 to 2, hole, bin)."""
        return _terms(self.by_level)

    @cached_property
    def depth_terms(self) -> Array:
        """The same for `by_depth`."""
        return _terms(self.by_depth)

    @cached_property
    def reaching(self) -> Array:
        """How many holes have a value: (variable, level)."""
        return np.asarray(self.level_terms[:, 0].sum(axis=1))

    @cached_property
    def collocated(self) -> Array:
        """Each hole's collocated group."""
        return collocated_groups(self.places.xy)

    @cached_property
    def tree(self) -> cKDTree:
        """For finding the holes nearest a place."""
        return cKDTree(self.places.xy)

    @cached_property
    def spacing(self) -> float:
        """The usual distance between holes (m)."""
        return usual_spacing(self.places.xy)

    @cached_property
    def level_means(self) -> Array:
        """(variable, level). A level that no hole reaches takes that of the nearest that do."""
        known = np.isfinite(self.by_level)
        means = np.nansum(self.by_level, axis=1) / np.maximum(known.sum(axis=1), 1)
        return np.array(
            [
                np.interp(self.levels, self.levels[has], mean[has])
                if has.any()
                else np.full(len(mean), np.nan)
                for mean, has in zip(means, known.sum(axis=1) > 0, strict=True)
            ]
        )


def _bridged(bins: Array) -> Array:
    """Readings up to half a metre apart skip one or two bins, which are interpolated."""
    for gap in range(1, min(3, bins.shape[2] - 1)):
        is_empty = sliding_window_view(np.isnan(bins), gap + 2, axis=2)
        is_gap = ~is_empty[..., 0] & ~is_empty[..., -1] & is_empty[..., 1:-1].all(axis=-1)
        variable, hole, start = np.nonzero(is_gap)
        above, below = bins[variable, hole, start], bins[variable, hole, start + gap + 1]
        for step in range(1, gap + 1):
            bins[variable, hole, start + step] = above + (below - above) * step / (gap + 1)
    return bins


def _terms(values: Array) -> Array:
    """What weighted means are summed from: (variable, power 0 to 2, hole, bin), 0 where unknown."""
    known = np.nan_to_num(values)
    return np.stack([np.isfinite(values), known, known**2], axis=1)
