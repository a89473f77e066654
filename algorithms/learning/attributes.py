"""What each kind of classifier is shown of the readings."""

import numpy as np

from ..core.binning import Bins
from ..core.soundings import Soundings
from ..core.table import Array
from ..interpretation.normalise import ATMOSPHERE, positive

# In metres. Saved models were trained on bins of this length, so it cannot change.
BIN = 0.1
# The published sets. "Qa" is the net resistance over atmospheric pressure, which is that paper's
# Qt. Ours is over effective stress, as in Robertson (1990).
ATTRIBUTE_SETS = {
    "combined": ("Qt", "Fr", "Qt*Fr", "Qt/Fr"),
    "normalised": ("Qt", "Fr"),
    "raw": ("qt", "fs"),
    "raw_stress": ("qt", "fs", "sigma_v", "sigma_eff"),
    "combined_atmospheric": ("Qa", "Fr", "Qa*Fr", "Qa/Fr"),
    "normalised_atmospheric": ("Qa", "Fr"),
}
NEEDED_FIELDS = ("qt", "rf", "qn", "qt_norm", "qtn", "fr", "ic", "bq", "u0", "sigma_v", "sigma_eff")
# In metres: about a bed, and about a layer
_WINDOWS = (0.5, 2.0)
# Seven quantities, and a mean and a spread of six of them in each window
CONTEXT_SIZE = 7 + 6 * 2 * len(_WINDOWS)


def base_attributes(names: tuple[str, ...]) -> list[str]:
    """Those of a set that are not products or ratios of others."""
    return [name for name in names if name.isidentifier()]


def log_attributes(soundings: Soundings, names: tuple[str, ...]) -> Array:
    """The logarithms of the attributes that are not products of others: (reading, attribute)."""
    renamed = {
        "Qt": soundings["qt_norm"],
        "Fr": soundings["fr"],
        "Qa": 1000 * soundings["qn"] / ATMOSPHERE,
    }
    return np.column_stack(
        [np.log(positive(renamed.get(name, soundings[name]))) for name in base_attributes(names)]
    )


def with_products(logs: Array, names: tuple[str, ...]) -> Array:
    """`log_attributes`, with the first two's product and ratio if the set has them."""
    if len(names) == logs.shape[1]:
        return logs
    return np.column_stack([logs, logs[:, 0] + logs[:, 1], logs[:, 0] - logs[:, 1]])


def context_features(soundings: Soundings, bins: Bins) -> Array:
    """Each bin's own values, and their running means and spreads, which show how it is bedded."""
    excess = (1000 * soundings["u2"] - soundings["u0"]) / positive(soundings["sigma_eff"])
    logs = [np.log(positive(soundings[name])) for name in ("rf", "qt", "qtn", "fr")]
    own = [
        bins.profile(v)
        for v in (*logs, soundings["ic"], np.arcsinh(10 * soundings["bq"]), np.arcsinh(excess))
    ]
    features = list(own)
    for length in _WINDOWS:
        for values in own[1:]:
            mean = bins.running_mean(values, length)
            features += [
                mean,
                np.sqrt(np.maximum(bins.running_mean(values**2, length) - mean**2, 0)),
            ]
    return np.column_stack(features)


def sequence_features(soundings: Soundings, bins: Bins) -> Array:
    """The published inputs, qc, fs and depth, with fs as its ratio to qc."""
    qc = positive(soundings["qc"])
    logs = (np.log(qc), np.log(np.clip(soundings["fs"] / qc, 1e-3, 0.2)))
    return np.column_stack([*map(bins.profile, logs), np.log1p(bins.depth)])


def rose(values: Array, labels: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Bring every class up to the largest with a smoothed bootstrap (Menardi and Torelli 2014)."""
    sizes, size = np.bincount(labels), values.shape[1]
    extra_values, extra_labels = [values], [labels]
    for label in np.flatnonzero(sizes):
        own, count = values[labels == label], sizes.max() - sizes[label]
        width = (4 / ((size + 2) * len(own))) ** (1 / (size + 4)) * np.ma.masked_invalid(own).std(
            axis=0
        ).filled(0)
        extra_values.append(
            own[rng.integers(len(own), size=count)] + width * rng.normal(size=(count, size))
        )
        extra_labels.append(np.full(count, label))
    return np.vstack(extra_values), np.concatenate(extra_labels)
