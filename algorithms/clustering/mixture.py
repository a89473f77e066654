"""Gaussian mixtures by expectation-maximisation, many candidates at a time.

A Gaussian's log-density is linear in (1, x, xx'), and its fit needs only the sums of the same
terms. With those worked out once, each step is two matrix products.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.parallel import blocks
from ..core.table import Array

FAMILIES = ("full", "tied", "diagonal", "spherical")
# Few enough to stay in a core's cache
_BLOCK_VALUES = 65_536


@dataclass(frozen=True)
class Mixture:
    """Weights (..., class), means (..., class, axis) and covariances. A batch has a first axis."""

    weights: Array
    means: Array
    covariances: Array

    def __getitem__(self, index: int | Array | None) -> Mixture:
        return Mixture(self.weights[index], self.means[index], self.covariances[index])

    @property
    def class_count(self) -> int:
        """The number of Gaussian components."""
        return int(self.weights.shape[-1])

    @classmethod
    def batch(cls, mixtures: list[Mixture]) -> Mixture:
        """Mixtures of one size, stacked so that they are improved together."""
        parts = zip(*((m.weights, m.means, m.covariances) for m in mixtures), strict=True)
        return cls(*map(np.stack, parts))

    def coefficients(self) -> Array:
        """The multipliers of `expand`'s terms in each class's weighted log-density."""
        size = self.means.shape[-1]
        precision = np.linalg.inv(self.covariances)
        linear = (precision @ self.means[..., None])[..., 0]
        spread = np.linalg.slogdet(self.covariances)[1] + size * np.log(2 * np.pi)
        constant = np.log(self.weights) - 0.5 * (spread + (linear * self.means).sum(axis=-1))
        row, column = np.triu_indices(size)
        quadratic = precision[..., row, column] * np.where(row == column, -0.5, -1.0)
        return np.concatenate([constant[..., None], linear, quadratic], axis=-1)

    def classify(self, values: Array) -> tuple[Array, Array]:
        """Each row's probabilities (class, row), and its log-likelihood."""
        coefficients = self.coefficients()
        probabilities, likelihood = np.empty((self.class_count, len(values))), np.empty(len(values))
        for rows in blocks(len(values), _BLOCK_VALUES // self.class_count):
            block = coefficients @ expand(values[rows])
            likelihood[rows] = _normalise(block)
            probabilities[:, rows] = block
        return probabilities, likelihood


def expand(values: Array) -> Array:
    """The terms (1, x, xx') of each row, as columns."""
    axes = values.T
    row, column = np.triu_indices(len(axes))
    return np.vstack([np.ones((1, len(values)), values.dtype), axes, axes[row] * axes[column]])


def parameter_count(family: str, classes: int, size: int) -> int:
    """The free parameters of a mixture over `size` fields, for BIC."""
    triangle = size * (size + 1) // 2
    spread = {"full": classes * triangle, "tied": triangle, "diagonal": classes * size}
    return classes - 1 + classes * size + spread.get(family, classes)


def _normalise(scores: Array) -> Array:
    """Turn log-densities (..., class, row) into probabilities in place. Gives their log-sum."""
    peak = scores.max(axis=-2, keepdims=True)
    scores -= peak
    # Values near underflow make matrix products very slow.
    np.maximum(scores, -40.0, out=scores)
    np.exp(scores, out=scores)
    total = scores.sum(axis=-2, keepdims=True)
    scores *= 1 / total
    return np.asarray((np.log(total) + peak)[..., 0, :])


@dataclass(frozen=True)
class Fitter:
    """`floor` is the minimum variance on each axis. It keeps a class off a heap of equal values."""

    family: str
    floor: Array

    def step(self, terms: Array, batch: Mixture) -> tuple[Mixture, Array]:
        """The improved mixtures, and the mean log-likelihood of the ones given."""
        coefficients = batch.coefficients().astype(terms.dtype)
        flat = coefficients.reshape(-1, len(terms))
        sums, likelihood = np.zeros(flat.shape), np.zeros(len(coefficients))
        for rows in blocks(terms.shape[1], max(2 * _BLOCK_VALUES // len(flat), 512)):
            scores = flat @ terms[:, rows]
            likelihood += _normalise(scores.reshape(*batch.weights.shape, -1)).sum(axis=-1)
            sums += scores @ terms[:, rows].T
        return self.from_sums(sums.reshape(coefficients.shape)), likelihood / terms.shape[1]

    def from_sums(self, sums: Array) -> Mixture:
        """The M step: from each class's weighted sums of `expand`'s terms to a mixture."""
        size = len(self.floor)
        counts = sums[..., 0] + 1e-10
        means = sums[..., 1 : 1 + size] / counts[..., None]
        row, column = np.triu_indices(size)
        moments = np.empty((*counts.shape, size, size))
        moments[..., row, column] = moments[..., column, row] = (
            sums[..., 1 + size :] / counts[..., None]
        )
        weights = counts / counts.sum(axis=-1, keepdims=True)
        covariances = moments - means[..., :, None] * means[..., None, :]
        # A class of a few rows would otherwise shrink onto them.
        loose = 0.1 * np.eye(size) / (counts[..., None, None] + 1) ** 2
        return Mixture(weights, means, self._constrained(covariances + loose, weights))

    def _constrained(self, covariances: Array, weights: Array) -> Array:
        identity = np.eye(len(self.floor))
        if self.family == "tied":
            pooled = (weights[..., None, None] * covariances).sum(axis=-3, keepdims=True)
            covariances = np.broadcast_to(pooled, covariances.shape)
        elif self.family == "diagonal":
            covariances = covariances * identity
        covariances = covariances + np.diag(self.floor)
        if self.family == "spherical":
            covariances = (
                np.einsum("...ii", covariances)[..., None, None] / len(identity) * identity
            )
        # Sums in single precision can leave a very thin class with a negative variance.
        thinnest = np.linalg.eigvalsh(covariances)[..., :1, None]
        return np.asarray(covariances + np.maximum(self.floor.min() - thinnest, 0.0) * identity)
