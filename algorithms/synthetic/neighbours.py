"""What the soundings around a place say of each level there."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from ..core.table import Array, filled
from ..geostatistics.nearest import solve_neighbourhoods
from ..geostatistics.variogram import Variogram
from .profiles import BIN, Places, SiteProfiles

_KRIGED_HOLES = 24
_FAR = 1e12


class Neighbours:
    """Results are (place, level), for one variable: 0 for ln qc and 1 for the friction ratio.

    Places that are themselves soundings give their `spots`, and see nothing from their own.
    """

    def __init__(self, site: SiteProfiles, places: Places, spots: Array | None = None) -> None:
        self.site, self.places = site, places
        self.distance = cdist(places.xy, site.places.xy)
        self._is_hidden = (
            np.zeros(self.distance.shape, dtype=bool)
            if spots is None
            else spots[:, None] == site.spots
        )
        self.distance[self._is_hidden] = _FAR
        self.depth = places.ground[:, None] - site.levels

    def inverse_distance(self, power: float) -> Array:
        """Weights (place, hole). The offset keeps one near hole from drowning the rest."""
        weights = (self.distance / self.site.spacing + 0.3) ** -power
        return np.where(self._is_hidden, 0.0, weights)

    def kriging_weights(self, variogram: Variogram) -> Array:
        """Made positive, so that they can be shared out among the holes that reach a level."""
        nearest = self._ranked[:, :_KRIGED_HOLES]
        offsets = (self.site.places.xy[nearest] - self.places.xy[:, None]) / variogram.range
        errors = np.take_along_axis(self._is_hidden, nearest, axis=1) * _FAR + 1e-6
        solved, _ = solve_neighbourhoods(variogram, offsets, errors, np.ones((*nearest.shape, 1)))
        rest = self.inverse_distance(1)
        weights = 1e-3 * rest / np.maximum(rest.sum(axis=1, keepdims=True), 1e-30)
        weights[np.arange(len(nearest))[:, None], nearest] += np.maximum(solved, 0) * (errors < 1)
        return np.asarray(weights)

    def at_level(self, weights: Array, variable: int, power: int = 1) -> Array:
        return _average(weights, *self.site.level_terms[variable, : power + 1 : power])

    def at_depth(self, weights: Array, variable: int) -> Array:
        profile = _average(weights, *self.site.depth_terms[variable, :2])
        return np.take_along_axis(
            profile, np.clip(self.depth / BIN, 0, profile.shape[1] - 1).astype(int), axis=1
        )

    def distance_by_level(self) -> Array:
        """To the nearest hole that reaches each level. Where none does, to the farthest."""
        hole = self._nearest_holes(0)
        found = np.take_along_axis(self.distance, hole, axis=1)
        return np.where(hole >= 0, found, self.distance.max(axis=1, keepdims=True))

    def nearest_values(self, variable: int) -> Array:
        """From the nearest hole that reaches each level."""
        hole = self._nearest_holes(variable)
        found = np.take_along_axis(self.site.by_level[variable], hole, axis=0)
        return np.where(hole >= 0, found, np.nan)

    def _nearest_holes(self, variable: int) -> Array:
        """The nearest hole that reaches each level, or -1. Most are found among the first few."""
        reaches = self.site.level_terms[variable, 0]
        found, start = np.full(self.depth.shape, -1), 0
        while start < len(self.site):
            levels = np.flatnonzero((found < 0).any(axis=0) & (self.site.reaching[variable] > 0))
            if not len(levels):
                break
            holes = self._ranked[:, start : 2 * start + 8]
            has = (reaches[:, levels] > 0)[holes]
            has &= ~np.take_along_axis(self._is_hidden, holes, axis=1)[:, :, None]
            first = np.take_along_axis(holes, has.argmax(axis=1), axis=1)
            is_new = (found[:, levels] < 0) & has.any(axis=1)
            found[:, levels] = np.where(is_new, first, found[:, levels])
            start += holes.shape[1]
        return found

    def completed(self, values: Array, variable: int) -> Array:
        """Beyond the holes' reach, the last level that they do reach carries on."""
        result = values.copy()
        for row, known in zip(result, np.isfinite(values), strict=True):
            if not known.all():
                row[:] = (
                    np.interp(self.site.levels, self.site.levels[known], row[known])
                    if known.any()
                    else np.nanmean(self.site.level_means[variable])
                )
        return result

    def spread(self, variable: int) -> Array:
        """How much the nearby holes differ at and around each level."""
        weights = self.inverse_distance(2)
        variance = self.at_level(weights, variable, 2) - self.at_level(weights, variable) ** 2
        return np.sqrt(np.maximum(_smoothed(np.nan_to_num(variance), 2), 0))

    def features(self, variable: int) -> Array:
        """(place, level, feature), for the trees."""
        site, ground = self.site, self.places.ground[:, None]
        weights = [self.inverse_distance(power) for power in (0, 1, 2, 4)]
        span = float(np.hypot(*np.ptp(site.places.xy, axis=0))) + 1
        weights += [
            self.kriging_weights(Variogram("exponential", nugget, 1, reach))
            for nugget, reach in ((0.5, 0.3 * span), (0.3, 9 * site.spacing))
        ]
        # Holes at a like ground level are likelier to share their top soil.
        weights.append(weights[2] * np.exp(-np.minimum(np.abs(ground - site.places.ground), 30)))
        usual = self.completed(self.at_level(weights[2], variable), variable)
        level = [filled(self.at_level(w, variable), usual) for w in weights]
        features = [*level, *(filled(self.at_depth(w, variable), usual) for w in weights)]
        features += [_smoothed(usual, width) for width in (2, 6, 18)]
        features += [_smoothed(level[3], 4), _smoothed(level[4], 3), _smoothed(usual - level[0], 8)]
        near = np.pad(_smoothed(usual, 1.5), [(0, 0), (3, 3)], mode="edge")
        features += [
            near[:, :-6],
            near[:, 6:],
            filled(self.nearest_values(variable), usual),
            self.spread(variable),
        ]
        features.append(np.nan_to_num(self.at_level(weights[2], 1 - variable), nan=-4.0))
        features.append(np.log(weights[2] @ site.level_terms[variable, 0] + 1e-6))
        own, theirs = (
            np.column_stack([p.ground, p.covariates]) for p in (self.places, site.places)
        )
        around = _average(weights[2], np.isfinite(theirs), np.nan_to_num(theirs))
        features += list(np.hstack([own, np.nan_to_num(own - around)]).T[:, :, None])
        return np.stack(np.broadcast_arrays(*features, site.levels, self.depth), axis=2).astype(
            np.float32
        )

    @cached_property
    def _ranked(self) -> Array:
        """Each place's holes, nearest first."""
        return np.argsort(self.distance, axis=1)


def _average(weights: Array, is_known: Array, values: Array) -> Array:
    total = weights @ is_known
    return np.asarray(weights @ values / np.where(total > 0, total, np.nan))


def _smoothed(values: Array, width: float) -> Array:
    return np.asarray(gaussian_filter1d(values, width, axis=1, mode="nearest"))
