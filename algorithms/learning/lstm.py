"""An LSTM that reads a profile both downwards and upwards, and gives an output at every depth."""

from __future__ import annotations

import numpy as np

from ..core.table import Array
from ..io.model_files import numbers

# Cells in each direction: few, since a site has few labelled soundings
HIDDEN = 16


class Lstm:
    """Inputs are (step, sequence, feature). Arrays have an axis for the two directions.

    The gates are input, forget and output, then the candidate.
    """

    def __init__(self, parameters: list[Array]) -> None:
        self.parameters = parameters

    @classmethod
    def new(
        cls, features: int, outputs: int, rng: np.random.Generator, hidden: int = HIDDEN
    ) -> Lstm:
        """With random weights, ready to train."""

        def weights(*shape: int) -> Array:
            return rng.normal(0, shape[-2] ** -0.5, shape)

        bias = np.zeros((2, 1, 4 * hidden))
        # Open forget gates let gradients reach far from the start.
        bias[:, :, hidden : 2 * hidden] = 1.0
        return cls(
            [
                weights(2, features, 4 * hidden),
                weights(2, hidden, 4 * hidden),
                bias,
                weights(2 * hidden, outputs),
                np.zeros(outputs),
            ]
        )

    @classmethod
    def read(cls, stored: list[object], features: int, outputs: int) -> Lstm:
        """From saved `parameters`, whose shapes must suit these sizes."""
        hidden = numbers(stored[1], 2, -1, -1).shape[1]
        shapes = [
            (2, features, 4 * hidden),
            (2, hidden, 4 * hidden),
            (2, 1, 4 * hidden),
            (2 * hidden, outputs),
            (outputs,),
        ]
        return cls([numbers(values, *shape) for values, shape in zip(stored, shapes, strict=True)])

    def forward(self, inputs: Array, rng: np.random.Generator | None = None) -> Array:
        """Outputs (step, sequence, output). With a generator, it prepares for `backward`."""
        from_input, from_state, bias, to_output, output_bias = self.parameters
        size, both = from_state.shape[1], np.stack([inputs, inputs[::-1]], axis=1)
        gates = both @ from_input + bias
        states = np.zeros((len(inputs) + 1, *gates.shape[1:3], size))
        cells = np.zeros_like(states)
        # One tanh serves all four, since sigmoid(x) = (1 + tanh(x / 2)) / 2.
        scale = np.repeat([0.5, 0.5, 0.5, 1.0], size)
        for step, gate in enumerate(gates):
            gate += states[step] @ from_state
            gate[...] = np.tanh(gate * scale) * scale + (1 - scale)
            cells[step + 1] = (
                gate[..., size : 2 * size] * cells[step] + gate[..., :size] * gate[..., 3 * size :]
            )
            states[step + 1] = gate[..., 2 * size : 3 * size] * np.tanh(cells[step + 1])
        joined = np.concatenate([states[1:, 0], states[:0:-1, 1]], axis=2)
        if rng:
            self._memory = both, gates, states, cells, joined
        return np.asarray(joined @ to_output + output_bias)

    def backward(self, gradient: Array) -> list[Array]:
        """Backpropagation through time: from the outputs' gradient to the parameters'."""
        both, gates, states, cells, joined = self._memory
        _, from_state, _, to_output, _ = self.parameters
        downwards, upwards = np.split(gradient @ to_output.T, 2, axis=2)
        from_above = np.stack([downwards, upwards[::-1]], axis=1)
        entering, forgetting, leaving, candidate = np.split(gates, 4, axis=3)
        squashed = np.tanh(cells[1:])
        state_to_cell = leaving * (1 - squashed**2)
        # Each gate's slope times what it multiplies. The loop then applies the gradient there.
        at_gates = np.concatenate(
            [
                candidate * entering * (1 - entering),
                cells[:-1] * forgetting * (1 - forgetting),
                squashed * leaving * (1 - leaving),
                entering * (1 - candidate**2),
            ],
            axis=3,
        )
        of_state, of_cell = np.zeros_like(states[0]), np.zeros_like(states[0])
        back = np.ascontiguousarray(from_state.swapaxes(1, 2))
        for step in reversed(range(len(gates))):
            of_state += from_above[step]
            of_cell += of_state * state_to_cell[step]
            at_gates[step] *= np.concatenate([of_cell, of_cell, of_state, of_cell], axis=2)
            of_state = at_gates[step] @ back
            of_cell *= forgetting[step]

        def by_direction(values: Array) -> Array:
            return values.swapaxes(0, 1).reshape(2, -1, values.shape[-1])

        flat = by_direction(at_gates)
        return [
            by_direction(both).swapaxes(1, 2) @ flat,
            by_direction(states[:-1]).swapaxes(1, 2) @ flat,
            flat.sum(axis=1, keepdims=True),
            np.tensordot(joined, gradient, ([0, 1], [0, 1])),
            gradient.sum(axis=(0, 1)),
        ]
