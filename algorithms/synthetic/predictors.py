"""The ways to predict a sounding. Each gives (variable, place, level) on the site's levels."""

from typing import Any

import numpy as np

from ..core.optional import require
from ..core.parallel import blocks, map_jobs
from ..core.progress import Progress
from ..core.table import Array
from ..core.translation import tr
from ..geostatistics.composites import Composites, fit_one_direction
from ..geostatistics.variogram import Variogram
from .neighbours import Neighbours
from .network import NetworkPredictor, NetworkSettings
from .profiles import BIN, Places, SiteProfiles

TITLES = {
    "trees": "Trees and regression",
    "network": "The paper's network",
    "kriging": "Kriging",
    "idw": "Inverse distance",
    "nearest": "Nearest sounding",
    "mean": "Mean at each level",
}
# Per job, since each place takes memory for every level and every hole
PLACES_AT_ONCE = 64
# These three bound the time of a fit, which every fold repeats: trees, bins and soundings.
_TREES = 40
_MAX_EXAMPLES = 30_000
_MAX_DESCRIBED = 600
# Per example. The features are nearly collinear, so plain least squares would be unstable.
_RIDGE = 0.03


class PlainPredictor:
    """Kriging, inverse distance, the nearest sounding or the mean, level by level."""

    def __init__(self, site: SiteProfiles, method: str) -> None:
        self._site, self._method = site, method
        self._variogram = Variogram("exponential", 0.5, 1, 10 * site.spacing)
        if method == "kriging":
            # One variogram serves every level.
            departures = (site.by_level[0] - site.level_means[0])[:, :, None]
            sample = (
                Composites(site.places.xy, BIN, site.lowest, departures).horizontal_variogram()
                if len(site) > 1
                else None
            )
            if sample and len(sample.pairs) >= 3:
                self._variogram = fit_one_direction(sample, ["exponential"])

    def predict(self, places: Places) -> Array:
        """ln qc and ln (fs / qc): (variable, place, level)."""
        near = Neighbours(self._site, places)
        if self._method == "nearest":
            return np.array([near.completed(near.nearest_values(v), v) for v in (0, 1)])
        if self._method == "kriging":
            weights = near.kriging_weights(self._variogram)
        else:
            weights = (
                (near.distance + 0.01) ** -2
                if self._method == "idw"
                else np.ones_like(near.distance)
            )
        return np.array([near.completed(near.at_level(weights, v), v) for v in (0, 1)])


class TreePredictor:
    """The mean of extra trees and a ridge regression on what the neighbours say.

    Each training sounding is described by the others alone, just as a new place will be.
    """

    def __init__(self, site: SiteProfiles, seed: int, progress: Progress) -> None:
        self._site = site
        self._models = [self._fit(v, seed, progress.part(v / 2, (v + 1) / 2)) for v in (0, 1)]

    def predict(self, places: Places) -> Array:
        """ln qc and ln (fs / qc). Without a model, they are by inverse distance."""
        near = Neighbours(self._site, places)
        result = np.array(
            [near.completed(near.at_level(near.inverse_distance(2), v), v) for v in (0, 1)]
        )
        wanted = near.depth > -2 * BIN
        for variable, model in enumerate(self._models):
            if model and wanted.any():
                trees, mean, weights, limits = model
                features = near.features(variable)[wanted]
                by_trees = np.mean(
                    [tree.predict(features, check_input=False) for tree in trees], axis=0
                )
                by_line = np.clip((features - mean) @ weights[:-1] + weights[-1], *limits)
                result[variable][wanted] = (by_trees + by_line) / 2
        return result

    def _fit(
        self, variable: int, seed: int, progress: Progress
    ) -> tuple[list[Any], Array, Array, Array] | None:
        grow = require(
            "sklearn.tree", tr("The default method"), tr("Or set METHOD to kriging.")
        ).ExtraTreeRegressor
        progress.check()
        site, rng = self._site, np.random.default_rng(seed)
        known = np.isfinite(site.by_level[variable])
        if len(np.unique(site.collocated[known.any(axis=1)])) < 3:
            return None
        # On a large site, some hundreds of holes give all the examples that the trees can use.
        described = np.flatnonzero(known.any(axis=1))
        if len(described) > _MAX_DESCRIBED:
            described = np.sort(rng.permutation(described)[:_MAX_DESCRIBED])
            known &= np.isin(np.arange(len(site)), described)[:, None]
        known &= rng.random(known.shape) < _MAX_EXAMPLES / known.sum()

        def describe(block: slice) -> Array:
            holes = described[block]
            return np.asarray(
                Neighbours(site, site.places.take(holes), site.collocated[holes]).features(
                    variable
                )[known[holes]]
            )

        features = np.concatenate(
            map_jobs(describe, blocks(len(described), PLACES_AT_ONCE), progress.part(0, 0.3))
        )
        values = site.by_level[variable][known]

        def one_tree(tree_seed: int) -> Any:
            return grow(min_samples_leaf=10, max_features=0.33, random_state=tree_seed).fit(
                features, values
            )

        trees = map_jobs(one_tree, rng.integers(2**31, size=_TREES).tolist(), progress.part(0.3, 1))
        mean, sd = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float) + 1e-3
        standard = (features - mean) / sd
        penalty = _RIDGE * len(values) * np.eye(len(mean))
        weights = (
            np.linalg.solve(standard.T @ standard + penalty, standard.T @ (values - values.mean()))
            / sd
        )
        return (
            trees,
            mean,
            np.append(weights, values.mean()),
            np.array([values.min(), values.max()]),
        )


Predictor = PlainPredictor | TreePredictor | NetworkPredictor


def fit_predictor(
    site: SiteProfiles, method: str, network: NetworkSettings, seed: int, progress: Progress
) -> Predictor:
    """The predictor that one of the TITLES names, fitted to the site."""
    if method == "network":
        return NetworkPredictor(site, network, seed, progress)
    return (
        TreePredictor(site, seed, progress) if method == "trees" else PlainPredictor(site, method)
    )


def as_qc_and_fs(values: Array) -> Array:
    """(ln qc, ln fs) from (ln qc, ln (fs / qc))."""
    return np.cumsum(values, axis=0)


def predict_logs(predictor: Predictor, places: Places, progress: Progress) -> Array:
    """(ln qc or ln fs, place, level)"""
    parts = map_jobs(
        lambda rows: predictor.predict(places.take(rows)),
        blocks(len(places), PLACES_AT_ONCE),
        progress,
    )
    return as_qc_and_fs(np.concatenate(parts, axis=1))
