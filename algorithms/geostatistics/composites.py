"""Readings or samples averaged over equal steps of height in each hole, and their variograms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from ..core.binning import SharedBins, bin_centres
from ..core.errors import CptError
from ..core.parallel import map_jobs
from ..core.progress import Progress
from ..core.table import Array
from ..core.translation import tr
from .sample_variogram import LAG_COUNT, SampleVariogram, fit_sills, usual_cutoff
from .variogram import Variogram, correlation

# Every hole takes memory for every level.
MAX_LEVELS = 2_000
# Horizontal pairs grow with the square of the holes, and this many settle a variogram.
_MAX_HOLES = 800
# Ranges are tried on a lattice, whose cost in 3D is the square of this.
_RANGE_STEPS = 18


@dataclass(frozen=True)
class Composites:
    """`values` is (hole, level, variable), with NaN where a hole has nothing. Level 0 is lowest."""

    xy: Array
    step: float
    lowest: int
    values: Array

    @classmethod
    def of(
        cls,
        xy: Array,
        hole: Array,
        height: Array,
        values: Array,
        step: float,
        progress: Progress | None = None,
    ) -> Composites:
        """`xy` is by hole. Holes with no value drop out."""
        known = np.isfinite(height + values[:, 0] + xy[hole, 0])
        if not known.any():
            raise CptError(tr("No point has a position, an elevation and a value."))
        progress = progress or Progress()
        has_values = np.bincount(hole[known], minlength=len(xy)) > 0
        holes, hole = np.flatnonzero(has_values), (np.cumsum(has_values) - 1)[hole[known]]
        bins = SharedBins.of(hole, height[known], step, len(holes))
        require_few_levels(bins.count, step)
        means = map_jobs(
            lambda column: bins.means(column[known]), list(values.T), progress.part(0, 0)
        )
        return cls(xy[holes], step, bins.first, np.stack(means, axis=2))

    @cached_property
    def is_known(self) -> Array:
        """Where there is a value: (hole, level)."""
        return np.asarray(np.isfinite(self.values[:, :, 0]))

    @property
    def heights(self) -> Array:
        """Of each level's middle (m)."""
        return bin_centres(self.lowest + np.arange(self.values.shape[1]), self.step)

    def select(
        self, holes: Array | slice = slice(None), variables: Sequence[int] | None = None
    ) -> Composites:
        """Some holes or some variables, on the same levels."""
        values = self.values[holes]
        return Composites(
            self.xy[holes],
            self.step,
            self.lowest,
            values if variables is None else values[:, :, variables],
        )

    def horizontal_variogram(
        self, lag_count: int = LAG_COUNT, cutoff: float = 0.0
    ) -> SampleVariogram:
        """Of pairs at one level, averaged over the variables."""
        some = self.select(slice(None, None, len(self.xy) // _MAX_HOLES + 1))
        known, values = (
            some.is_known.astype(float),
            np.nan_to_num(some.values - np.nanmean(some.values)),
        )
        flat, own = values.reshape(len(values), -1), (values**2).sum(axis=2) @ known.T
        squares = (own + own.T - 2 * flat @ flat.T) / values.shape[2]
        distance, pairs = cdist(some.xy, some.xy), known @ known.T
        cutoff = cutoff or usual_cutoff(self.xy) * (1 if len(self.xy) > 20 else 3)
        used = np.triu(distance <= cutoff, 1)
        lag = (distance[used] / cutoff * lag_count * (1 - 1e-12)).astype(int)
        sums = (
            np.bincount(lag, w[used], lag_count)
            for w in (pairs, pairs * distance, np.maximum(squares, 0))
        )
        return SampleVariogram.from_sums(*sums)

    def vertical_variogram(self, cutoff: float = 0.0) -> SampleVariogram:
        """Of pairs in one hole, averaged over the variables."""
        levels = self.values.shape[1]
        max_lag = round(cutoff / self.step) if cutoff else min(max(levels // 4, 3), 40)
        lags = np.arange(1, min(max_lag, levels - 1) + 1)
        sums = np.zeros((2, len(lags)))
        for i, lag in enumerate(lags):
            squares = ((self.values[:, lag:] - self.values[:, :-lag]) ** 2).mean(axis=2)
            sums[:, i] = np.isfinite(squares).sum(), np.nansum(squares)
        return SampleVariogram.from_sums(sums[0], sums[0] * lags * self.step, sums[1])


def require_few_levels(count: int, step: float) -> None:
    """Refuse a step (m) that gives more than MAX_LEVELS."""
    if count > MAX_LEVELS:
        raise CptError(
            tr(
                "Steps of {step:g} m give {count:,} levels, past the limit of {max_levels:,}.",
                step=step,
                count=count,
                max_levels=MAX_LEVELS,
            )
        )


def fit_layered(
    across: SampleVariogram,
    down: SampleVariogram,
    models: Sequence[str],
    progress: Progress | None = None,
) -> Variogram:
    """One model for both directions, with a range for each."""
    if not len(across.pairs) or not len(down.pairs):
        raise CptError(
            tr(
                "A 3D variogram needs several holes at the same levels, and several levels in a "
                "hole."
            )
        )

    def ranges(sample: SampleVariogram, beyond: float) -> Array:
        return np.geomspace(sample.distance.min(), beyond * sample.distance.max(), _RANGE_STEPS)

    fits = []
    for model in models:
        if progress:
            progress.check()
        # Level beds make the horizontal range far longer than any site.
        for reach in ranges(across, 60).tolist():
            level = 1 - correlation(model, across.distance / reach)
            for height in ranges(down, 4).tolist():
                upright = 1 - correlation(model, down.distance / height)
                fits.append((*fit_sills([across, down], [level, upright]), reach, height, model))
    _, nugget, partial_sill, reach, height, model = min(fits)
    return Variogram(
        model, max(nugget, 1e-3 * partial_sill), partial_sill, reach, vertical_range=height
    )


def fit_one_direction(sample: SampleVariogram, models: Sequence[str]) -> Variogram:
    """The best of these models for one sample variogram, by weighted least squares."""
    if not len(sample.pairs):
        raise CptError(tr("There are no pairs of points in that direction."))
    ranges = np.geomspace(sample.distance.min(), 4 * sample.distance.max(), 5 * _RANGE_STEPS)
    _, nugget, partial_sill, reach, model = min(
        (*fit_sills([sample], [1 - correlation(model, sample.distance / reach)]), reach, model)
        for model in models
        for reach in ranges.tolist()
    )
    return Variogram(model, nugget, partial_sill, reach)
