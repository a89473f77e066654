"""Good optima for every class count: split upwards, merge downwards, then polish on all rows."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..core.parallel import map_jobs, single_threaded_blas
from ..core.progress import Progress
from ..core.table import Array
from .mixture import Fitter, Mixture, expand

# Rows, steps and the candidates kept after them, in each round of a contest between starts
_ROUNDS = ((2_000, 8, 4), (6_000, 16, 2), (20_000, 10, 1))
# The many polishing steps take this many rows, and only the last few take all.
_POLISH_ROWS = 60_000
# Random starts for each count, in case no split of the last leads to the best fit
_FRESH_STARTS = 4
# The pairs to try merging. The rest lose too much to win.
_MERGES = 5
# A gain in mean log-likelihood far under any that could change the count of classes
_CONVERGED = 3e-5


@dataclass(frozen=True)
class FittedMixture:
    """The best mixture found for one count of classes and one of the FAMILIES."""

    mixture: Mixture
    family: str
    # The mean over the rows
    log_likelihood: float


def variance_floor(values: Array) -> Array:
    """The variance of rounding to each axis's own resolution."""
    steps = [np.diff(np.unique(axis)) for axis in values[:: len(values) // 20_000 + 1].T]
    return np.array([np.median(step) ** 2 / 12 if len(step) else 0.0 for step in steps]) + 1e-6


def fit_mixtures(
    values: Array,
    counts: range,
    family: str = "full",
    seed: int = 1,
    progress: Progress | None = None,
) -> dict[int, FittedMixture]:
    """`values` are standardised."""
    progress, rng = progress or Progress(), np.random.default_rng(seed)
    fitter = Fitter(family, variance_floor(values))
    shuffled = values[rng.permutation(len(values))].astype(np.float32)
    progress.check()
    terms = expand(shuffled)

    def contest(starts: list[Mixture]) -> tuple[Mixture, float]:
        batch = Mixture.batch(starts)
        for rows, steps, kept in _ROUNDS:
            for _ in range(steps):
                progress.check()
                batch, scores = fitter.step(terms[:, :rows], batch)
            batch = batch[np.argsort(-scores, kind="stable")[:kept]]
        return batch[0], float(scores.max())

    whole = fitter.from_sums(terms.sum(axis=1, dtype=float)[None])
    best = {1: (whole, 0.0)}
    # One class past the last lets the last be reached by merging too.
    top = min(counts[-1] + 1, len(values))
    with single_threaded_blas():
        for count in range(2, top + 1):
            fresh = [
                _seeded(shuffled[: _ROUNDS[0][0]], count, fitter, rng) for _ in range(_FRESH_STARTS)
            ]
            best[count] = contest([*_splits(best[count - 1][0], rng), *fresh])
            progress.update(0.45 * (count / top) ** 2)
        for count in range(top - 1, max(counts[0], 2) - 1, -1):
            merged = contest(_merges(best[count + 1][0]))
            best[count] = max(best[count], merged, key=lambda entry: entry[1])

    def polish(count: int) -> FittedMixture:
        batch = best[count][0][None]
        for rows, steps in ((_POLISH_ROWS, 60), (len(values), 3)):
            previous = -np.inf
            for _ in range(steps):
                progress.check()
                fitted = batch
                batch, (score,) = fitter.step(terms[:, :rows], fitted)
                if score - previous < _CONVERGED:
                    break
                previous = score
        return FittedMixture(fitted[0], family, float(score))

    largest_first = counts[::-1]
    polished = map_jobs(polish, largest_first, progress.part(0.6, 1))
    return dict(zip(counts, reversed(polished), strict=True))


def _seeded(values: Array, count: int, fitter: Fitter, rng: np.random.Generator) -> Mixture:
    """Classes around centres drawn as in k-means++."""
    distances = []
    nearest = np.ones(len(values))
    for _ in range(count):
        centre = values[rng.choice(len(values), p=nearest / nearest.sum())]
        distances.append(((values - centre) ** 2).sum(axis=1, dtype=float))
        nearest = np.min(distances, axis=0) + 1e-12
    members = np.argmin(distances, axis=0) == np.arange(count)[:, None]
    return fitter.from_sums(members @ expand(values.astype(float)).T)


def _splits(mixture: Mixture, rng: np.random.Generator) -> list[Mixture]:
    """Each class in two: along its longest axis, and as a core within a halo."""
    starts = []
    for k in range(mixture.class_count):
        variances, axes = np.linalg.eigh(mixture.covariances[k])
        along = 0.75 * np.sqrt(variances[-1]) * axes[:, -1]
        anywhere = 0.3 * axes @ (np.sqrt(variances) * rng.normal(size=len(axes)))
        covariance, narrowed = (
            mixture.covariances[k],
            mixture.covariances[k] - np.outer(along, along),
        )
        for shift, spreads in (
            (along, [narrowed] * 2),
            (anywhere, [0.4 * covariance, 1.4 * covariance]),
        ):
            means = [mixture.means[k] + shift, mixture.means[k] - shift]
            starts.append(_replaced(mixture, [k], [mixture.weights[k] / 2] * 2, means, spreads))
    return starts


def _merges(mixture: Mixture) -> list[Mixture]:
    """The pairs whose merging loses least, by Runnalls's bound."""
    log_spread = np.linalg.slogdet(mixture.covariances)[1]
    merged = []
    for pair in map(list, combinations(range(mixture.class_count), 2)):
        weight = mixture.weights[pair].sum()
        shares = mixture.weights[pair] / weight
        gap = mixture.means[pair[0]] - mixture.means[pair[1]]
        covariance = np.tensordot(shares, mixture.covariances[pair], 1) + shares.prod() * np.outer(
            gap, gap
        )
        loss = weight * (np.linalg.slogdet(covariance)[1] - shares @ log_spread[pair])
        merged.append((loss, pair, [weight], [shares @ mixture.means[pair]], [covariance]))
    return [
        _replaced(mixture, *entry[1:]) for entry in sorted(merged, key=lambda e: e[0])[:_MERGES]
    ]


def _replaced(
    mixture: Mixture,
    gone: list[int],
    weights: list[float],
    means: list[Array],
    covariances: list[Array],
) -> Mixture:
    old = (mixture.weights, mixture.means, mixture.covariances)
    new = (np.array(weights), np.array(means), np.array(covariances))
    return Mixture(
        *(np.concatenate([np.delete(a, gone, axis=0), b]) for a, b in zip(old, new, strict=True))
    )
