"""The published network: from position and depth to qc and fs, with its data preparation."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy.interpolate import make_smoothing_spline

from ..core.folds import folds_of
from ..core.progress import Progress
from ..core.soundings import Soundings
from ..core.table import Array, group_means
from ..learning.training import Batch, squared_error, train
from .profiles import Places, SiteProfiles, log_values

# The 27 shapes to search: hidden layers, slopes of the LeakyReLU, and rates of dropout
DEPTHS, SLOPES, DROPOUTS = (2, 3, 4), (0.01, 0.1, 0.3), (0.0, 0.1, 0.2)
# Units in a hidden layer: few enough to train without a GPU
_WIDTH = 64
# Elastic net: the weights of the absolute values and of the squares
_L1, _L2 = 1e-7, 1e-7
# Rows per step of Adam
_BATCH = 256
# A short training ranks the shapes, and only the best gets a long one, at the same rate.
_SEARCH_STEPS, _STEPS, _RATE = 400, 2500, 0.01
# Of the coordinates' range
_JITTER = 0.03
# In metres. Readings are averaged to this step, so that all soundings count alike.
_SAMPLING = 0.1
# A refusal is a rise of qc by this factor, within these last metres.
_REFUSAL_LENGTH, _REFUSAL_RISE = 0.5, 3.0


@dataclass(frozen=True)
class Shape:
    """The defaults are those that the paper found best."""

    depth: int = 3
    slope: float = 0.1
    dropout: float = 0.2


@dataclass(frozen=True)
class NetworkSettings:
    """`smoothing` is de Boor's p, where 1 follows the readings. No `shape` means a search."""

    smoothing: float = 0.9
    uses_ground: bool = True
    shape: Shape | None = None
    is_averaged: bool = True


class Perceptron:
    """A fully connected network with LeakyReLU, dropout and an elastic net."""

    def __init__(self, features: int, outputs: int, shape: Shape, rng: np.random.Generator) -> None:
        self.shape = shape
        sizes = [features, *[_WIDTH] * shape.depth, outputs]
        weights = [rng.normal(0, (2 / a) ** 0.5, (a, b)) for a, b in pairwise(sizes)]
        biases = [np.zeros(size) for size in sizes[1:]]
        # Inputs span 0 to 1, so the first layer's kinks start spread over that range.
        weights[0] *= 3
        biases[0] = -(weights[0] * rng.random(weights[0].shape)).sum(axis=0)
        weights[-1] *= 0.1
        self.parameters = [p.astype(np.float32) for p in (*weights, *biases)]

    def forward(self, inputs: Array, rng: np.random.Generator | None = None) -> Array:
        """(row, output). With a generator it drops units out, and prepares for `backward`."""
        count, (slope, dropout) = self.shape.depth + 1, (self.shape.slope, self.shape.dropout)
        layers, slopes = [inputs], []
        for weights, bias in zip(
            self.parameters[: count - 1], self.parameters[count:], strict=False
        ):
            summed = layers[-1] @ weights + bias
            factor = (summed > 0).astype(summed.dtype) * (1 - slope) + slope
            if rng and dropout:
                factor *= (rng.random(factor.shape, dtype=np.float32) >= dropout) * np.float32(
                    1 / (1 - dropout)
                )
            layers.append(summed * factor)
            slopes.append(factor)
        if rng:
            self._memory = layers, slopes
        return np.asarray(layers[-1] @ self.parameters[count - 1] + self.parameters[-1])

    def backward(self, gradient: Array) -> list[Array]:
        """From the outputs' gradient to the parameters', with the elastic net's added."""
        layers, slopes = self._memory
        of_weights, of_biases = [], []
        for i in reversed(range(len(layers))):
            weights = self.parameters[i]
            of_weights.append(layers[i].T @ gradient + _L1 * np.sign(weights) + 2 * _L2 * weights)
            of_biases.append(gradient.sum(axis=0))
            if i:
                gradient = gradient @ weights.T * slopes[i - 1]
        return of_weights[::-1] + of_biases[::-1]


def without_refusal(depth: Array, log_qc: Array) -> int:
    """How many readings to keep, less any spike where the cone met an obstacle and stopped."""
    is_tail = depth > depth[-1] - _REFUSAL_LENGTH
    before = log_qc[~is_tail & (depth > depth[-1] - 3 * _REFUSAL_LENGTH)]
    is_spike = (
        is_tail & (log_qc > np.median(before) + np.log(_REFUSAL_RISE))
        if len(before)
        else is_tail & False
    )
    return int(is_spike.argmax()) if is_spike[-1] else len(depth)


def prepared(sounding: Soundings, smoothing: float) -> tuple[Array, Array]:
    """One sounding's trimmed and smoothed values (row, variable), and their depths."""
    values, depth = log_values(sounding)[:, sounding.in_soil], sounding["depth"][sounding.in_soil]
    kept = without_refusal(depth, values[0])
    steps, index, counts = np.unique(
        np.round(depth[:kept] / _SAMPLING), return_inverse=True, return_counts=True
    )
    depth = steps * _SAMPLING
    means = np.array([group_means(index, variable[:kept], len(steps)) for variable in values])
    for mean, known in zip(means, np.isfinite(means), strict=True):
        if known.sum() >= 5 and smoothing < 1:
            roughness = (1 - smoothing) / smoothing
            spline = make_smoothing_spline(depth[known], mean[known], counts[known], roughness)
            mean[known] = spline(depth[known])
    return means.T, depth


def _prepared_site(
    site: SiteProfiles, smoothing: float, progress: Progress
) -> tuple[Array, Array, Array]:
    """The values of all soundings, with each row's hole and depth."""
    keys = [(name, smoothing) for name in site.soundings.ids]
    for hole, key in enumerate(keys):
        progress.check()
        if key not in site.prepared:
            site.prepared[key] = prepared(site.soundings.only(hole), smoothing)
    values, depths = zip(*(site.prepared[key] for key in keys), strict=True)
    holes = np.repeat(np.arange(len(keys)), [len(depth) for depth in depths])
    return np.concatenate(values), holes, np.concatenate(depths)


class NetworkPredictor:
    """`search` has the held-out error of every shape tried: (depth, slope, dropout)."""

    def __init__(
        self, site: SiteProfiles, settings: NetworkSettings, seed: int, progress: Progress
    ) -> None:
        self._levels, self._uses_ground = site.levels, settings.uses_ground
        values, hole, depth = _prepared_site(site, settings.smoothing, progress)
        inputs = self._inputs(site.places.take(hole), depth)
        self._input_range = inputs.min(axis=0), np.maximum(np.ptp(inputs, axis=0), 1e-6)
        low, high = (extreme.reduce(values) for extreme in (np.fmin, np.fmax))
        self._output_range = low, np.maximum(high - low, 1e-6)
        rows = (
            self._scaled(inputs),
            np.nan_to_num((values - low) / self._output_range[1]).astype(np.float32),
            np.isfinite(values).astype(np.float32),
        )

        def fit(
            shape: Shape, is_held: Array, steps: int, part: Progress
        ) -> tuple[Perceptron, float]:
            fitted, held = (
                np.flatnonzero(~is_held),
                np.flatnonzero(is_held)[:: is_held.sum() // 2000 + 1],
            )

            def draw(rng: np.random.Generator) -> Batch:
                chosen = rng.choice(fitted, _BATCH)
                batch = rows[0][chosen]
                batch[:, :2] += rng.normal(0, _JITTER, (_BATCH, 2))
                return batch, rows[1][chosen], rows[2][chosen]

            network = Perceptron(inputs.shape[1], 2, shape, np.random.default_rng(seed))
            held_out = (rows[0][held], rows[1][held], rows[2][held]) if len(held) else None
            return network, train(network, squared_error, draw, held_out, steps, _RATE, seed, part)

        self.shape, self.search = settings.shape or Shape(), None
        folds, can_hold_out = (
            folds_of(site.collocated, 4, seed),
            len(np.unique(site.collocated)) >= 4,
        )
        if settings.shape is None and can_hold_out:
            shapes = [Shape(*choice) for choice in product(DEPTHS, SLOPES, DROPOUTS)]
            is_held = (folds == 0)[hole]
            share = 0.6 / len(shapes)
            errors = [
                fit(s, is_held, _SEARCH_STEPS, progress.part(i * share, (i + 1) * share))[1]
                for i, s in enumerate(shapes)
            ]
            self.shape, self.search = (
                shapes[int(np.argmin(errors))],
                np.reshape(errors, (len(DEPTHS), len(SLOPES), -1)),
            )
        # Each member stops early on its own quarter of the soundings, and all are learnt from.
        is_averaged = can_hold_out and settings.is_averaged
        members = [(folds == fold)[hole] for fold in range(4)] if is_averaged else [hole < 0]
        self._networks = [
            fit(self.shape, is_held, _STEPS, progress.part(0.6 + 0.1 * i, 0.7 + 0.1 * i))[0]
            for i, is_held in enumerate(members)
        ]

    def predict(self, places: Places) -> Array:
        """The mean of the networks: (variable, place, level)."""
        place = np.repeat(np.arange(len(places)), len(self._levels))
        depth = (places.ground[:, None] - self._levels).ravel()
        # Past the data a network runs off in a straight line, so it is held at their edge.
        inputs = np.clip(self._scaled(self._inputs(places.take(place), depth)), 0, 1)
        outputs = np.mean([network.forward(inputs) for network in self._networks], axis=0)
        values = self._output_range[0] + np.clip(outputs, 0, 1) * self._output_range[1]
        return np.asarray(values.T.reshape(2, len(places), -1))

    def _inputs(self, places: Places, depth: Array) -> Array:
        """Bathymetry enters as the ground level, and as the elevation that it gives each depth."""
        bathymetry = [places.ground, places.ground - depth] if self._uses_ground else []
        return np.column_stack([places.xy, depth, *bathymetry, places.covariates])

    def _scaled(self, inputs: Array) -> Array:
        return np.asarray((inputs - self._input_range[0]) / self._input_range[1], dtype=np.float32)
