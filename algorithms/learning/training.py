"""Adam with early stopping, and the losses, for both neural networks."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from ..core.parallel import single_threaded_blas
from ..core.progress import Progress
from ..core.table import Array

# From outputs, targets and each target's weight, to the loss and its gradient in the outputs
Loss = Callable[[Array, Array, Array], tuple[float, Array]]
Batch = tuple[Array, Array, Array]

# Steps between checks of the held-out loss, and the fewest vain checks before stopping
_CHECK_EVERY = 25
_PATIENCE = 5
# Gradients are clipped to this norm, so that one odd batch cannot undo the training.
_STEEPEST = 5.0


class Network(Protocol):
    """What `train` needs of a neural network. It changes the `parameters` in place."""

    parameters: list[Array]

    def forward(self, inputs: Array, rng: np.random.Generator | None = None) -> Array:
        """With a generator it is being trained, and remembers what `backward` needs."""

    def backward(self, gradient: Array) -> list[Array]:
        """From the gradient in the last training outputs to that in each parameter."""


def softmax(scores: Array) -> Array:
    """Scores to probabilities, along the last axis."""
    exponentials = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=-1, keepdims=True))


def cross_entropy(outputs: Array, targets: Array, weights: Array) -> tuple[float, Array]:
    """`targets` are one-hot, and `weights` have a last axis of one."""
    probabilities, shares = softmax(outputs), weights / max(weights.sum(), 1e-12)
    return float(-(shares * targets * np.log(probabilities + 1e-12)).sum()), shares * (
        probabilities - targets
    )


def squared_error(outputs: Array, targets: Array, weights: Array) -> tuple[float, Array]:
    """The weighted mean square error, and its gradient in the outputs."""
    errors, shares = outputs - targets, weights / max(weights.sum(), 1e-12)
    return float((shares * errors**2).sum()), 2 * shares * errors


def train(
    network: Network,
    loss: Loss,
    draw: Callable[[np.random.Generator], Batch],
    held_out: Batch | None,
    steps: int,
    rate: float,
    seed: int,
    progress: Progress,
) -> float:
    """Leaves the parameters that did best on the held-out batch, and gives their loss there.

    With nothing held out it runs all the steps.
    """
    rng, parameters = np.random.default_rng(seed), network.parameters
    momenta, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    best_loss, best, misses = np.inf, None, 0
    with single_threaded_blas():
        for step in range(1, steps + 1):
            inputs, targets, weights = draw(rng)
            gradients = network.backward(loss(network.forward(inputs, rng), targets, weights)[1])
            clip = min(
                1.0, _STEEPEST / (sum(float(np.vdot(g, g)) for g in gradients) ** 0.5 + 1e-12)
            )
            # The rate falls to nothing along a cosine, so the last steps only polish.
            size = rate * (1 + math.cos(math.pi * step / (steps + 1))) / 2
            size *= (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for parameter, gradient, momentum, square in zip(
                parameters, gradients, momenta, squares, strict=True
            ):
                momentum += 0.1 * (clip * gradient - momentum)
                square += 0.001 * ((clip * gradient) ** 2 - square)
                parameter -= size * momentum / (np.sqrt(square) + 1e-8)
            if step % _CHECK_EVERY:
                continue
            progress.update(step / steps)
            if held_out:
                current = loss(network.forward(held_out[0]), *held_out[1:])[0]
                misses += 1
                if current < best_loss:
                    best_loss, best, misses = current, [p.copy() for p in parameters], 0
                if misses >= max(_PATIENCE, steps // (4 * _CHECK_EVERY)):
                    break
    for parameter, kept in zip(parameters, best or parameters, strict=True):
        parameter[...] = kept
    return float(best_loss)
