"""Cross-validation by whole soundings, and the prediction bounds that its errors justify."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from ..core.folds import folds_of
from ..core.parallel import blocks, map_jobs
from ..core.progress import Progress
from ..core.table import Array
from .neighbours import Neighbours
from .network import NetworkSettings, Shape
from .predictors import PLACES_AT_ONCE, as_qc_and_fs, fit_predictor, predict_logs
from .profiles import Places, SiteProfiles

# Each fold refits every method, and still leaves four soundings in five to learn from.
FOLDS = 5
# Bounds widen at least as this power of the distance from the data.
_MIN_WIDENING = 0.1


@dataclass(frozen=True)
class Uncertainty:
    """What makes a prediction uncertain: the neighbours' spread (place, level) and distance."""

    spread: Array
    remoteness: Array

    @classmethod
    def at(cls, site: SiteProfiles, places: Places, progress: Progress) -> Uncertainty:
        """For any places, from the site's soundings."""
        whole_spread = np.nanstd(site.by_level[0])

        def around(rows: slice) -> Array:
            near = Neighbours(site, places.take(rows))
            # One hole has no spread, so the whole site's stands in.
            spread = np.where(site.reaching[0] >= 2, near.spread(0), whole_spread)
            return np.array([spread, near.distance_by_level()])

        parts = map_jobs(around, blocks(len(places), PLACES_AT_ONCE), progress)
        spread, distance = np.concatenate(parts, axis=1)
        return cls(spread, np.log1p(distance / site.spacing))


@dataclass(frozen=True)
class Bounds:
    """An error is expected to be (base + slope * spread) * exp(widening * remoteness) in size."""

    base: float
    slope: float
    widening: float
    quantiles: Array

    @classmethod
    def fit(cls, errors: Array, uncertainty: Uncertainty, holes: int) -> Bounds:
        """`errors` are measured less predicted, and NaN where not to be used."""
        known = np.isfinite(errors)
        if not known.any():
            return cls(1.0, 0.0, 0.0, np.full(2, np.nan))
        size, spread, remoteness = (
            np.abs(errors[known]),
            uncertainty.spread[known],
            uncertainty.remoteness[known],
        )
        base, slope = nnls(np.column_stack([np.ones_like(spread), spread]), size)[0]
        base = max(base, 0.2 * size.mean(), 1e-6)
        relative, offset = size / (base + slope * spread), remoteness - remoteness.mean()
        trend = relative @ offset / (offset @ offset + 1e-9) / max(relative.mean(), 1e-9)
        unscaled = cls(base, slope, float(np.clip(trend, _MIN_WIDENING, 0.5)), np.ones(2))
        # Errors come in whole soundings, so a few of those understate the tails.
        tail = 0.05 * holes / (holes + 1)
        return replace(
            unscaled,
            quantiles=np.quantile(
                (errors / unscaled.offsets(uncertainty)[0])[known], [tail, 1 - tail]
            ),
        )

    def offsets(self, uncertainty: Uncertainty) -> Array:
        """From a prediction to its 5% and 95% bounds: (bound, place, level)."""
        scale = (self.base + self.slope * uncertainty.spread) * np.exp(
            self.widening * uncertainty.remoteness
        )
        return np.asarray(self.quantiles[:, None, None] * scale)


@dataclass(frozen=True)
class HeldOut:
    """`measured` and each prediction are (ln qc or ln fs, hole, level). Unscored bins are NaN."""

    folds: Array
    measured: Array
    predicted: dict[str, Array]
    uncertainty: Uncertainty
    distance: Array

    def errors(self, method: str) -> Array:
        """Measured less predicted, as natural logarithms."""
        return np.asarray(self.measured - self.predicted[method])

    def rmse(self, method: str, variable: int = 0) -> float:
        """Of ln qc, or for variable 1 of ln fs."""
        errors = self.errors(method)[variable]
        return float(np.sqrt(np.nanmean(errors**2))) if np.isfinite(errors).any() else np.nan

    def bounds(self, method: str, holes: Array | None = None) -> list[Bounds]:
        """Those of ln qc and ln fs, fitted to all holes or to those that a mask marks."""
        used = np.ones(len(self.folds), dtype=bool) if holes is None else holes
        return [
            Bounds.fit(np.where(used[:, None], errors, np.nan), self.uncertainty, int(used.sum()))
            for errors in self.errors(method)
        ]

    def offsets(self, method: str) -> Array:
        """(variable, bound, hole, level), each fold's calibrated on the other folds alone."""
        result = np.empty((2, 2, *self.measured.shape[1:]))
        for fold in np.unique(self.folds):
            own = self.folds == fold
            result[:, :, own] = [
                bounds.offsets(self.uncertainty)[:, own] for bounds in self.bounds(method, ~own)
            ]
        return result

    def is_covered(self, method: str) -> Array:
        """(variable, hole, level): 1 within the bounds, 0 outside, NaN unscored."""
        errors, (low, high) = self.errors(method), self.offsets(method).swapaxes(0, 1)
        return np.where(np.isfinite(errors + low), (low <= errors) & (errors <= high), np.nan)


def hold_out(
    site: SiteProfiles,
    methods: Sequence[str],
    network: NetworkSettings,
    seed: int,
    progress: Progress,
    folds: Array | None = None,
) -> HeldOut:
    """A bin is scored where two training soundings reach its level (one, if that is all)."""
    folds = folds_of(site.collocated, FOLDS, seed) if folds is None else folds
    measured, shape = as_qc_and_fs(site.by_level), site.by_level.shape[1:]
    predicted = {method: np.empty((2, *shape)) for method in methods}
    uncertainty, distance = Uncertainty(np.empty(shape), np.empty(shape)), np.empty(len(site))
    # A network that is only there for comparison is a single one, of the paper's shape.
    if methods[0] != "network":
        network = replace(network, shape=network.shape or Shape(), is_averaged=False)
    count = folds.max() + 1
    for fold in range(count):
        own, part = folds == fold, progress.part(fold / count, (fold + 1) / count)
        train, places = site.select(~own), site.places.take(own)
        for method in methods:
            part.check()
            fitting = part if method == methods[0] else part.part(1, 1)
            predicted[method][:, own] = predict_logs(
                fit_predictor(train, method, network, seed, fitting), places, part.part(1, 1)
            )
        found = Uncertainty.at(train, places, part.part(1, 1))
        uncertainty.spread[own], uncertainty.remoteness[own] = found.spread, found.remoteness
        distance[own] = train.tree.query(places.xy)[0]
        is_reached = train.reaching >= min(2, len(train))
        measured[:, own] = np.where(is_reached[:, None], measured[:, own], np.nan)
    return HeldOut(folds, measured, predicted, uncertainty, distance)
