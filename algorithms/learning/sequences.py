"""Training and running an LSTM on windows of binned soundings, of any length and with any gaps."""

import numpy as np

from ..core.binning import Bins
from ..core.folds import folds_of
from ..core.parallel import blocks, map_jobs
from ..core.progress import Progress
from ..core.table import Array
from .lstm import Lstm
from .training import Batch, Loss, train

# In bins: 3.2 m, which shows a bed with its neighbours
_WINDOW = 32
# Adam's windows per step, its steps at most, and its first learning rate
_BATCH = 32
_STEPS = 500
_RATE = 0.01
# Few enough that checking when to stop costs less than the training
_HELD_OUT_WINDOWS = 256
# Per job, to bound the memory of the gates
_WINDOWS_AT_ONCE = 256


def _windows(bins: Bins, centres: Array) -> tuple[Array, Array]:
    """Bins (step, window), and which are real. A window repeats the end of its stretch."""
    wanted = centres + np.arange(-_WINDOW // 2, _WINDOW // 2)[:, None]
    rows = np.clip(wanted, *(limit[centres] for limit in bins.limits))
    return rows, rows == wanted


def fit_sequences(
    bins: Bins,
    inputs: Array,
    targets: Array,
    weights: Array,
    collocated: Array,
    loss: Loss,
    seed: int,
    progress: Progress,
) -> Lstm:
    """Bins of weight 0 are context only. A fifth of the `collocated` groups decide when to stop."""
    labelled = np.flatnonzero(weights > 0)
    group = collocated[bins.hole[labelled]]
    is_held = (
        folds_of(group, 5, seed) == 0
        if len(np.unique(group)) >= 4
        else np.zeros(len(group), dtype=bool)
    )
    inputs, targets = np.nan_to_num(inputs), np.nan_to_num(targets)

    def batch(centres: Array) -> Batch:
        rows, is_real = _windows(bins, centres)
        return inputs[rows], targets[rows], (weights[rows] * is_real)[:, :, None]

    network = Lstm.new(inputs.shape[1], targets.shape[1], np.random.default_rng(seed))
    held, fitted = labelled[is_held], labelled[~is_held]
    held_out = batch(held[:: len(held) // _HELD_OUT_WINDOWS + 1]) if len(held) else None
    train(
        network,
        loss,
        lambda rng: batch(rng.choice(fitted, _BATCH)),
        held_out,
        _STEPS,
        _RATE,
        seed,
        progress,
    )
    return network


def run_sequences(network: Lstm, bins: Bins, inputs: Array, progress: Progress) -> Array:
    """Outputs (bin, output), each from the middle half of a window placed by its own stretch."""
    kept = slice(_WINDOW // 4, 3 * _WINDOW // 4)
    starts = np.flatnonzero((np.arange(len(bins)) - bins.limits[0]) % (_WINDOW // 2) == 0)
    inputs, outputs = np.nan_to_num(inputs), np.empty((len(bins), len(network.parameters[-1])))

    def fill(block: slice) -> None:
        first = starts[block]
        wanted = first + np.arange(-_WINDOW // 4, 3 * _WINDOW // 4)[:, None]
        rows = np.clip(wanted, *(limit[first] for limit in bins.limits))
        is_real = (rows == wanted)[kept]
        outputs[rows[kept][is_real]] = network.forward(inputs[rows])[kept][is_real]

    map_jobs(fill, blocks(len(starts), _WINDOWS_AT_ONCE), progress)
    return outputs
