"""k-means with its elbow and silhouettes, and x-means."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from ..core.optional import require
from ..core.progress import Progress
from ..core.table import Array
from ..core.translation import tr
from .mixture import Mixture, parameter_count
from .mixture_search import variance_floor

# A dozen centres are settled by this many rows, and more only cost time.
_FITTED_ROWS = 30_000
# A silhouette compares every pair of rows.
_SILHOUETTE_ROWS = 2_000


@dataclass(frozen=True)
class KMeansCurve:
    """For each count: its centres, the mean squared distance to them, and the mean silhouette."""

    counts: range
    centres: list[Array]
    inertia: Array
    silhouette: Array

    @property
    def elbow(self) -> int:
        """The count farthest below the chord of the inertia curve."""
        chord = np.linspace(self.inertia[0], self.inertia[-1], len(self.inertia))
        return self.counts[int(np.argmax(chord - self.inertia))]

    def best(self, min_count: int = 1) -> int:
        """The best silhouette from just before the elbow on. Alone, it favours two classes."""
        first = min(max(self.elbow - 1, min_count, self.counts[0]), self.counts[-1])
        return first + int(
            np.nan_to_num(self.silhouette[first - self.counts[0] :], nan=-1).argmax()
        )


def nearest_centre(values: Array, centres: Array) -> Array:
    """The index of each row's nearest centre."""
    return np.asarray(cdist(values, centres, "sqeuclidean").argmin(axis=1))


def as_mixture(values: Array, centres: Array) -> Mixture:
    """Equal, round classes: the likeliest is the nearest, and the others get a probability."""
    count, size = centres.shape
    variance = np.mean((values - centres[nearest_centre(values, centres)]) ** 2) + 1e-6
    return Mixture(
        np.full(count, 1 / count), centres, np.tile(variance * np.eye(size), (count, 1, 1))
    )


def silhouettes(values: Array, labels: Array) -> tuple[Array, Array]:
    """Of evenly spaced rows, since the cost is quadratic: their labels and silhouettes."""
    step = len(values) // _SILHOUETTE_ROWS + 1
    values, labels = values[::step], labels[::step]
    if not 1 < len(np.unique(labels)) < len(labels):
        return labels, np.full(len(labels), np.nan)
    return labels, require("sklearn.metrics", "k-means").silhouette_samples(values, labels)


def k_means_curve(values: Array, counts: range, seed: int, progress: Progress) -> KMeansCurve:
    """k-means of standardised rows, for each count of classes."""
    values = _sample(values, seed)
    centres, inertia, silhouette = [], [], []
    for i, count in enumerate(counts):
        progress.update(i / len(counts))
        centres.append(_k_means(values, count, seed, starts=10 if len(values) < 5000 else 4))
        labels = nearest_centre(values, centres[-1])
        inertia.append(((values - centres[-1][labels]) ** 2).sum(axis=1).mean())
        silhouette.append(silhouettes(values, labels)[1].mean())
    return KMeansCurve(counts, centres, np.array(inertia), np.array(silhouette))


def x_means(values: Array, counts: range, seed: int, progress: Progress) -> Array:
    """Centres, by splitting from two classes while BIC improves, then merging while it does."""
    values = _sample(values, seed)
    floor = np.diag(variance_floor(values))

    def score(parts: list[Array]) -> float:
        """BIC, higher being better, of rows divided among Gaussian classes."""
        total, size = sum(map(len, parts)), values.shape[1]
        if min(map(len, parts)) <= size + 1:
            return -np.inf
        spreads = [
            np.linalg.slogdet(np.cov(values[rows].T, bias=True) + floor)[1] for rows in parts
        ]
        fit = sum(
            len(rows) * (2 * np.log(len(rows) / total) - s)
            for rows, s in zip(parts, spreads, strict=True)
        )
        return float(fit - parameter_count("full", len(parts), size) * np.log(total))

    def divide(rows: Array, count: int = 2) -> list[Array]:
        if len(np.unique(values[rows[:2000]], axis=0)) < count:
            return [rows]
        labels = nearest_centre(values[rows], _k_means(values[rows], count, seed, starts=3))
        return [rows[labels == label] for label in np.unique(labels)]

    def split_gain(rows: Array) -> tuple[float, list[Array]]:
        progress.check()
        halves = divide(rows)
        if len(halves) < 2 or score(halves) == -np.inf:
            return -np.inf, halves
        # Evenly spread classes gain nothing from the first cut, only from the second.
        ahead = (
            score(halves)
            if score(halves) > score([rows])
            else score([q for h in halves for q in divide(h)])
        )
        return ahead - score([rows]), halves

    classes = divide(np.arange(len(values)), min(max(counts[0], 2), counts[-1]))
    options = [split_gain(rows) for rows in classes]
    while len(classes) < counts[-1] and max(gain for gain, _ in options) > 0:
        best = int(np.argmax([gain for gain, _ in options]))
        del classes[best]
        halves = options.pop(best)[1]
        classes += halves
        options += map(split_gain, halves)
        progress.update(0.9 * len(classes) / counts[-1])

    while True:
        centres = _k_means(
            values, len(classes), seed, np.array([values[rows].mean(axis=0) for rows in classes])
        )
        labels = nearest_centre(values, centres)
        classes = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        if len(classes) <= counts[0]:
            return centres
        pairs = list(combinations(range(len(classes)), 2))
        gains = [
            score([np.append(classes[a], classes[b])])
            - max(score([classes[a], classes[b]]), -1e300)
            for a, b in pairs
        ]
        if max(gains) <= 0:
            return centres
        a, b = pairs[int(np.argmax(gains))]
        classes[a] = np.append(classes[a], classes.pop(b))


def _sample(values: Array, seed: int) -> Array:
    return values[np.random.default_rng(seed).permutation(len(values))[:_FITTED_ROWS]]


def _k_means(
    values: Array, count: int, seed: int, start: Array | None = None, starts: int = 1
) -> Array:
    model = require("sklearn.cluster", tr("Clustering by k-means or x-means")).KMeans(
        count, init="k-means++" if start is None else start, n_init=starts, random_state=seed
    )
    # Its threads sum in any order. Rounding keeps one input and seed giving one output.
    return np.asarray(model.fit(values).cluster_centers_.round(10))
