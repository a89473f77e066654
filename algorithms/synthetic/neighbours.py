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

# Holes beyond these are screened by the nearer ones, and get next to no kriging weight.
_KRIGED_HOLES = 24
# In metres: the distance of a hole that a place must not see
_FAR = 1e12
# In bins: how far above and below a level the trees also look
_SHIFT = 3
# In metres. A higher step in ground level counts as this, so that no weight underflows to 0.
_MAX_STEP = 30
# A friction ratio of about 2%, for levels at which no neighbour has one
_USUAL_LOG_FRICTION = -4.0


class Neighbours:
    """Results are (place, level), for one variable: 0 for ln qc and 1 for the friction ratio.

    Places that are themselves soundings give their `collocated` group, and see nothing from it.
    """

    def __init__(self, site: SiteProfiles, places: Places, collocated: Array | None = None) -> None:
        self.site, self.places = site, places
        self.distance = cdist(places.xy, site.places.xy)
        self._is_hidden = (
            np.zeros(self.distance.shape, dtype=bool)
            if collocated is None
            else collocated[:, None] == site.collocated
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
        """The weighted mean of the holes' values, or their squares, at each elevation."""
        return _average(weights, *self.site.level_terms[variable, : power + 1 : power])

    def at_depth(self, weights: Array, variable: int) -> Array:
        """The weighted mean of the holes' values at each level's depth below ground."""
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
        """`named_features` as one array for the trees: (place, level, feature)."""
        features = np.broadcast_arrays(*self.named_features(variable).values())
        return np.stack(features, axis=2).astype(np.float32)

    def named_features(self, variable: int) -> dict[str, Array]:
        """What the trees are told of each place and level. Each broadcasts to (place, level).

        The trees choose among the averages and smoothings, so those only need to span the scales
        at which ground varies. Where an average has no hole to go by, the usual one stands in.
        """
        site, weights = self.site, self._weightings()
        usual_weights = weights["inverse distance squared"]
        usual = self.completed(self.at_level(usual_weights, variable), variable)
        level = {name: filled(self.at_level(w, variable), usual) for name, w in weights.items()}
        features = {f"at this level, by {name}": values for name, values in level.items()}
        for name, w in weights.items():
            features[f"at this depth, by {name}"] = filled(self.at_depth(w, variable), usual)
        # A contact may lie higher or lower here than in the neighbours. Widths are in bins.
        padded = np.pad(_smoothed(usual, 1.5), [(0, 0), (_SHIFT, _SHIFT)], mode="edge")
        features |= {
            "bed": _smoothed(usual, 2),
            "layer": _smoothed(usual, 6),
            "unit": _smoothed(usual, 18),
            "closest holes, smoothed": _smoothed(level["inverse distance to the fourth"], 4),
            "kriged, smoothed": _smoothed(level["kriging over the site"], 3),
            "departure from the site's mean": _smoothed(usual - level["equal weights"], 8),
            "just below": padded[:, : -2 * _SHIFT],
            "just above": padded[:, 2 * _SHIFT :],
            "nearest hole": filled(self.nearest_values(variable), usual),
            "spread of the neighbours": self.spread(variable),
            "other variable": np.nan_to_num(
                self.at_level(usual_weights, 1 - variable), nan=_USUAL_LOG_FRICTION
            ),
            "weight of the data": np.log(usual_weights @ site.level_terms[variable, 0] + 1e-6),
        }
        return features | self._setting(usual_weights) | {"level": site.levels, "depth": self.depth}

    def _weightings(self) -> dict[str, Array]:
        """Ways to share a place's attention among the holes: (place, hole)."""
        site, squared = self.site, self.inverse_distance(2)
        span = float(np.hypot(*np.ptp(site.places.xy, axis=0))) + 1
        # Holes at a like ground level are likelier to share their top soil.
        step = np.minimum(np.abs(self.places.ground[:, None] - site.places.ground), _MAX_STEP)
        return {
            "equal weights": self.inverse_distance(0),
            "inverse distance": self.inverse_distance(1),
            "inverse distance squared": squared,
            "inverse distance to the fourth": self.inverse_distance(4),
            "kriging over the site": self.kriging_weights(
                Variogram("exponential", 0.5, 1, 0.3 * span)
            ),
            "kriging over some spacings": self.kriging_weights(
                Variogram("exponential", 0.3, 1, 9 * site.spacing)
            ),
            "like ground level": squared * np.exp(-step),
        }

    def _setting(self, weights: Array) -> dict[str, Array]:
        """The ground level and each raster here, and their excess over the neighbours'."""
        own, theirs = (
            np.column_stack([p.ground, p.covariates]) for p in (self.places, self.site.places)
        )
        excess = np.nan_to_num(own - _average(weights, np.isfinite(theirs), np.nan_to_num(theirs)))
        names = ["ground level", *(f"raster {i}" for i in range(1, own.shape[1]))]
        names += [f"{name} over the neighbours'" for name in names]
        return dict(zip(names, np.hstack([own, excess]).T[:, :, None], strict=True))

    @cached_property
    def _ranked(self) -> Array:
        """Each place's holes, nearest first."""
        return np.argsort(self.distance, axis=1)


def _average(weights: Array, is_known: Array, values: Array) -> Array:
    total = weights @ is_known
    return np.asarray(weights @ values / np.where(total > 0, total, np.nan))


def _smoothed(values: Array, width: float) -> Array:
    return np.asarray(gaussian_filter1d(values, width, axis=1, mode="nearest"))
