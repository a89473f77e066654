"""The liquidity index of cohesive soil, by an LSTM on soil type, qc, fs and depth."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ..clustering.scaling import Scaling
from ..core.binning import Bins
from ..core.errors import CptError
from ..core.folds import folds_of
from ..core.progress import Progress
from ..core.soundings import Soundings
from ..core.table import Array, Columns, group_means
from ..core.translation import tr
from ..interpretation.rows import Rows
from ..interpretation.soil_types import FINE_GRAINED, MAX_IC
from ..io.model_files import Content, numbers
from .attributes import BIN, NEEDED_FIELDS, sequence_features
from .lstm import Lstm
from .sequences import fit_sequences, run_sequences
from .soil_model import FOLDS, labelled_examples, read_range, require_soundings, training_range
from .training import squared_error

# The within-layer coefficient of variation of the index at the published site
PUBLISHED_VARIATION = 0.093
_INPUTS = ("ln qc", "ln fs / qc", "ln depth", "silt", "clay", "organic")
_SOIL_LIMITS = (FINE_GRAINED, MAX_IC["silt"], MAX_IC["clay"], MAX_IC["organic"])
# Wide limits for an index. Values past them are percentages, or mistakes.
_POSSIBLE = (-3.0, 6.0)


def spread_over_layers(means: Array, layer: Array, qc: Array, variation: float) -> Array:
    """Give a layer's softer readings a higher index than its mean, and its stiffer ones a lower."""
    known = np.flatnonzero(np.isfinite(means))
    own, count = layer[known], layer.max() + 1
    mean_qc = group_means(own, qc[known], count)
    softness = (mean_qc[own] - qc[known]) / mean_qc[own]
    usual = float(np.nanmean(np.sqrt(group_means(own, softness**2, count))))
    spread = means.copy()
    spread[known] += np.abs(means[known]) * variation * np.clip(softness / max(usual, 1e-9), -1, 1)
    return spread


def _inputs(soundings: Soundings, bins: Bins) -> Array:
    ic = bins.profile(soundings["ic"])
    types = [(ic > low) & (ic <= high) for low, high in pairwise(_SOIL_LIMITS)]
    return np.column_stack([sequence_features(soundings, bins), *types])


@dataclass(frozen=True)
class LiquidityModel:
    """A fitted LSTM, its scalings, and the range of readings that it was `trained_on`."""

    KIND = "liquidity"

    scaling: Scaling
    # The mean and standard deviation of the training values
    output: Array
    network: Lstm
    trained_on: Scaling

    @property
    def fields(self) -> list[str]:
        """Those that readings need, to be predicted."""
        return list(NEEDED_FIELDS)

    @classmethod
    def fit(
        cls, soundings: Soundings, values: Array, collocated: Array, seed: int, progress: Progress
    ) -> LiquidityModel:
        """To an index for each reading, which is NaN where it is not known."""
        bins = Bins.of(soundings, BIN)
        inputs, targets = _inputs(soundings, bins), bins.means(values)
        known = np.isfinite(targets)
        scaling, output = (
            Scaling.fit(inputs[known], _INPUTS),
            np.array([targets[known].mean(), targets[known].std() or 1.0]),
        )
        standard = (targets[:, None] - output[0]) / output[1]
        network = fit_sequences(
            bins,
            scaling.standardise(inputs),
            standard,
            known.astype(float),
            collocated,
            squared_error,
            seed,
            progress,
        )
        return cls(scaling, output, network, training_range(soundings, np.isfinite(values)))

    def index_of(self, soundings: Soundings, progress: Progress) -> Array:
        """NaN outside cohesive soil."""
        bins = Bins.of(soundings, BIN)
        standard = run_sequences(
            self.network, bins, self.scaling.standardise(_inputs(soundings, bins)), progress
        )
        return np.where(
            soundings["ic"] > FINE_GRAINED,
            self.output[0] + self.output[1] * bins.at_readings(standard[:, 0]),
            np.nan,
        )

    def predict(self, rows: Rows, progress: Progress) -> Columns:
        """Each reading's index, and whether it is outside the training range."""
        index = self.index_of(require_soundings(rows), progress)
        outside = self.trained_on.is_outside(self.trained_on(rows.columns))
        return {"predicted": index, "outside": np.where(np.isnan(index), np.nan, outside)}

    def content(self) -> dict[str, Any]:
        """What its file holds."""
        scalings = {"scaling": asdict(self.scaling), "trained_on": asdict(self.trained_on)}
        return scalings | {"output": self.output, "network": self.network.parameters}

    @classmethod
    def read(cls, content: Content) -> LiquidityModel:
        """The inverse of `content`."""
        scaling = Scaling.read(content["scaling"])
        if tuple(scaling.fields) != _INPUTS:
            raise ValueError("the LSTM's inputs are incomplete")
        network = Lstm.read(content["network"], len(_INPUTS), 1)
        return cls(
            scaling, numbers(content["output"], 2), network, read_range(content["trained_on"])
        )


@dataclass(frozen=True)
class LiquidityTraining:
    """`held_out` has each method's index for the cohesive readings of `soundings`."""

    model: LiquidityModel
    soundings: Soundings
    held_out: dict[str, Array]

    def by_layer(self, values: Array) -> Array:
        """Only a layer's or sample's mean was measured, so that is what is scored."""
        known = np.isfinite(self.soundings["logged"])
        layers, layer = np.unique(self.soundings["layer"][known], return_inverse=True)
        return group_means(layer, values[known], len(layers))

    def rmse(self, method: str) -> float:
        """One method's error in cross-validation, over layers or samples."""
        return float(
            np.sqrt(np.mean(self.by_layer(self.held_out[method] - self.soundings["logged"]) ** 2))
        )


def train_liquidity(
    soundings: Soundings,
    values: Array,
    layer: Array,
    variation: float,
    seed: int,
    progress: Progress,
) -> LiquidityTraining:
    """`values` and `layer` are by reading. A `variation` of 0 switches the spreading off."""
    if ((values < _POSSIBLE[0]) | (values > _POSSIBLE[1])).sum() > 0.2 * np.isfinite(values).sum():
        raise CptError(
            tr(
                "Those values are no liquidity indices, which lie near 0 to 1. Are they "
                "percentages?"
            )
        )
    is_usable = (
        (soundings["ic"] > FINE_GRAINED) & (values >= _POSSIBLE[0]) & (values <= _POSSIBLE[1])
    )
    progress.note(
        tr(
            "{count:,} of the {other_count:,} readings with a value are cohesive (Ic over "
            "{fine_grained}), and are used.",
            count=is_usable.sum(),
            other_count=np.isfinite(values).sum(),
            fine_grained=FINE_GRAINED,
        )
    )
    examples = labelled_examples(
        soundings.with_columns({"logged": values, "layer": layer}), np.where(is_usable, 0, -1), 1
    )
    soundings = examples.soundings.with_columns(
        {"logged": np.where(examples.labels == 0, examples.soundings["logged"], np.nan)}
    )

    def fit(holes: Array, part: Progress) -> LiquidityModel:
        own = soundings.select(holes)
        targets = spread_over_layers(own["logged"], own["layer"].astype(int), own["qc"], variation)
        return LiquidityModel.fit(own, targets, examples.collocated[holes], seed, part)

    folds, logged = folds_of(examples.collocated, FOLDS, seed), soundings["logged"]
    log_qc = np.log(np.maximum(soundings["qc"], 1e-3))
    held_out = {
        name: np.full(len(logged), np.nan) for name in ("LSTM", tr("Regression on ln qc"), "Mean")
    }
    for fold in range(folds.max() + 1):
        part, rows = (
            progress.part(fold / (FOLDS + 1), (fold + 1) / (FOLDS + 1)),
            (folds == fold)[soundings.hole],
        )
        held_out["LSTM"][rows] = fit(folds != fold, part).index_of(
            soundings.select(folds == fold), part.part(1, 1)
        )
        train = ~rows & np.isfinite(logged)
        line = np.linalg.lstsq(np.vander(log_qc[train], 2), logged[train], rcond=None)[0]
        held_out[tr("Regression on ln qc")][rows], held_out["Mean"][rows] = (
            np.polyval(line, log_qc[rows]),
            logged[train].mean(),
        )
    result = LiquidityTraining(
        fit(np.ones(len(soundings), dtype=bool), progress.part(FOLDS / (FOLDS + 1), 1)),
        soundings,
        held_out,
    )
    progress.note(
        tr(
            "RMSE in cross-validation: {names}.",
            names=", ".join(f"{name} {result.rmse(name):.3f}" for name in held_out),
        )
    )
    if min(held_out, key=result.rmse) != "LSTM":
        progress.warn(tr("The LSTM is no better here than a regression on qc, or the plain mean."))
    return result
