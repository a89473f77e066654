"""The three kinds of local classifier: fitted on labelled soundings, giving probabilities."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..clustering.scaling import Scaling
from ..core.binning import Bins
from ..core.optional import require
from ..core.parallel import map_jobs
from ..core.progress import Progress
from ..core.soundings import Soundings
from ..core.table import Array
from ..core.translation import tr
from ..io.model_files import Content
from .attributes import (
    ATTRIBUTE_SETS,
    BIN,
    CONTEXT_SIZE,
    context_features,
    log_attributes,
    rose,
    sequence_features,
    with_products,
)
from .c45 import grow_c45
from .lstm import Lstm
from .sequences import fit_sequences, run_sequences
from .training import cross_entropy, softmax
from .tree import LEAF, Tree

# The count of trees and their leaves bound the size of a saved forest.
_TREES = 60
_MAX_LEAVES = 500
# With leaves of 0.5% of the rows, more rows than this only make C4.5 slower.
_MAX_ROWS = 100_000
# In metres. Logs do not record thinner beds, so probabilities are averaged over this.
_SMOOTHING = 1.0


@dataclass(frozen=True)
class Examples:
    """`labels` count from 0 for each reading, and are -1 where unknown. `collocated` is by hole."""

    soundings: Soundings
    labels: Array
    class_count: int
    collocated: Array

    def select(self, holes: Array) -> Examples:
        """Those of the soundings that a mask marks."""
        return Examples(
            self.soundings.select(holes),
            self.labels[holes[self.soundings.hole]],
            self.class_count,
            self.collocated[holes],
        )

    def binned(self) -> tuple[Bins, Array, Array]:
        """The bins, their class shares, and weights under which every class counts alike."""
        bins, known = Bins.of(self.soundings, BIN), self.labels >= 0
        shares = np.column_stack(
            [bins.means(np.where(known, self.labels == k, np.nan)) for k in range(self.class_count)]
        )
        shares = np.nan_to_num(shares)
        return bins, shares, shares @ (1 / np.maximum(shares.sum(axis=0), 1))


@dataclass(frozen=True)
class Settings:
    """All but the seed are for C4.5. `attributes` names one of the ATTRIBUTE_SETS."""

    attributes: str = "combined"
    oversamples: bool = True
    confidence: float = 0.25
    # 0 is automatic
    min_leaf: int = 0
    seed: int = 1


@dataclass(frozen=True)
class C45Classifier:
    """The tree's thresholds are on the logarithms of the attributes."""

    attributes: str
    tree: Tree

    @classmethod
    def fit(cls, examples: Examples, settings: Settings, progress: Progress) -> C45Classifier:
        """To single readings, as in the paper on locally specified classification."""
        names, known = ATTRIBUTE_SETS[settings.attributes], examples.labels >= 0
        logs, labels = log_attributes(examples.soundings, names)[known], examples.labels[known]
        rng = np.random.default_rng(settings.seed)
        if settings.oversamples:
            logs, labels = rose(logs, labels, rng)
        if not settings.min_leaf and len(labels) > _MAX_ROWS:
            drawn = rng.choice(len(labels), _MAX_ROWS, replace=False)
            logs, labels = logs[drawn], labels[drawn]
        # Readings come in near-identical runs, so a leaf of two is a leaf of one bed.
        min_leaf = settings.min_leaf or max(2, len(labels) // 200)
        tree = grow_c45(
            with_products(logs, names),
            labels,
            examples.class_count,
            settings.confidence,
            min_leaf,
            progress,
        )
        return cls(settings.attributes, tree)

    def probabilities(self, soundings: Soundings, progress: Progress) -> Array:
        """(reading, class), for interpreted soundings."""
        names = ATTRIBUTE_SETS[self.attributes]
        return self.tree.probabilities(with_products(log_attributes(soundings, names), names))

    def content(self) -> dict[str, Any]:
        """What a model's file holds of it."""
        return asdict(self)

    @classmethod
    def read(cls, content: Content, classes: int) -> C45Classifier:
        """The inverse of `content`, given the count of classes."""
        names = ATTRIBUTE_SETS[content["attributes"]]
        return cls(content["attributes"], Tree.read(content["tree"], len(names), classes))


@dataclass(frozen=True)
class ForestClassifier:
    """Extremely randomised trees on each bin and its surroundings."""

    scaling: Scaling
    trees: list[Tree]

    @classmethod
    def fit(cls, examples: Examples, settings: Settings, progress: Progress) -> ForestClassifier:
        """With every class weighted alike. Only this step needs scikit-learn."""
        grow = require(
            "sklearn.tree", tr("The forest"), tr("Or set METHOD to lstm or c45.")
        ).ExtraTreeClassifier
        progress.check()
        bins, shares, weights = examples.binned()
        known = weights > 0
        features = context_features(examples.soundings, bins)[known]
        scaling = Scaling.fit(features, [f"context {i}" for i in range(CONTEXT_SIZE)])
        values = np.nan_to_num(scaling.standardise(features)).astype(np.float32)
        labels, weights = shares[known].argmax(axis=1), weights[known] / weights[known].mean()

        def one_tree(seed: int) -> Tree:
            model = grow(
                min_samples_leaf=max(3, len(labels) // (3 * _MAX_LEAVES)), random_state=seed
            )
            nodes = model.fit(values, labels, weights).tree_
            counts = np.zeros((nodes.node_count, examples.class_count))
            counts[:, model.classes_] = nodes.value[:, 0] / nodes.value[:, 0].sum(
                axis=1, keepdims=True
            )
            is_leaf = nodes.children_left < 0
            return Tree(
                np.where(is_leaf, LEAF, nodes.feature),
                nodes.threshold.round(5),
                nodes.children_left,
                nodes.children_right,
                counts.round(3),
            )

        seeds = np.random.default_rng(settings.seed).integers(2**31, size=_TREES).tolist()
        return cls(scaling, map_jobs(one_tree, seeds, progress))

    def probabilities(self, soundings: Soundings, progress: Progress) -> Array:
        """(reading, class), smoothed along the hole, and NaN outside soil."""
        bins = Bins.of(soundings, BIN)
        values = np.asfortranarray(
            np.nan_to_num(self.scaling.standardise(context_features(soundings, bins)))
        )
        total = np.zeros((len(bins), self.trees[0].counts.shape[1]))
        for i, tree in enumerate(self.trees):
            progress.update(i / len(self.trees))
            total += tree.probabilities(values) / len(self.trees)
        return bins.at_readings(
            np.column_stack([bins.running_mean(column, _SMOOTHING) for column in total.T])
        )

    def content(self) -> dict[str, Any]:
        """What a model's file holds of it."""
        return asdict(self)

    @classmethod
    def read(cls, content: Content, classes: int) -> ForestClassifier:
        """The inverse of `content`, given the count of classes."""
        trees = [Tree.read(tree, CONTEXT_SIZE, classes) for tree in content["trees"]]
        scaling = Scaling.read(content["scaling"])
        if not trees or len(scaling.fields) != CONTEXT_SIZE:
            raise ValueError("the forest is incomplete")
        return cls(scaling, trees)


@dataclass(frozen=True)
class LstmClassifier:
    """A bidirectional LSTM on qc, fs / qc and depth, after the paper on liquidity index."""

    scaling: Scaling
    network: Lstm

    @classmethod
    def fit(cls, examples: Examples, settings: Settings, progress: Progress) -> LstmClassifier:
        """With every class weighted alike, stopping early on held-out soundings."""
        bins, shares, weights = examples.binned()
        features = sequence_features(examples.soundings, bins)
        scaling = Scaling.fit(features[weights > 0], ["ln qc", "ln fs / qc", "ln depth"])
        inputs = scaling.standardise(features)
        return cls(
            scaling,
            fit_sequences(
                bins,
                inputs,
                shares,
                weights,
                examples.collocated,
                cross_entropy,
                settings.seed,
                progress,
            ),
        )

    def probabilities(self, soundings: Soundings, progress: Progress) -> Array:
        """(reading, class), and NaN outside soil."""
        bins = Bins.of(soundings, BIN)
        inputs = self.scaling.standardise(sequence_features(soundings, bins))
        return bins.at_readings(softmax(run_sequences(self.network, bins, inputs, progress)))

    def content(self) -> dict[str, Any]:
        """What a model's file holds of it."""
        return {"scaling": asdict(self.scaling), "network": self.network.parameters}

    @classmethod
    def read(cls, content: Content, classes: int) -> LstmClassifier:
        """The inverse of `content`, given the count of classes."""
        scaling = Scaling.read(content["scaling"])
        if len(scaling.fields) != 3:
            raise ValueError("the LSTM's inputs are incomplete")
        return cls(scaling, Lstm.read(content["network"], 3, classes))


Classifier = C45Classifier | ForestClassifier | LstmClassifier
METHODS: dict[str, type[Classifier]] = {
    "forest": ForestClassifier,
    "lstm": LstmClassifier,
    "c45": C45Classifier,
}
TITLES = {
    "forest": "Forest",
    "lstm": "LSTM",
    "c45": "C4.5",
    "chart": "Robertson's chart",
    "commonest": "Commonest class",
}
