"""Choosing, cross-validating and applying a local soil classifier."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..clustering.scaling import Scaling, field_values
from ..core.categories import Categories
from ..core.errors import CptError, some_of
from ..core.folds import folds_of
from ..core.progress import Progress
from ..core.soundings import Soundings
from ..core.spacing import collocated_groups
from ..core.table import Array, Columns, text_array
from ..core.translation import tr
from ..interpretation.rows import Rows
from ..interpretation.soil_types import IC_LIMITS
from ..io.model_files import Content, texts
from .attributes import NEEDED_FIELDS
from .classifiers import METHODS, TITLES, Classifier, Examples, Settings

# Each fold refits every method, and still leaves four soundings in five to learn from.
FOLDS = 5
_RANGE_FIELDS = ("qt", "rf", "depth")
_CHART_GROUPS = ("sand", "sand", "mixture", "clay", "clay", "clay")


def training_range(soundings: Soundings, rows: Array) -> Scaling:
    """The range of qt, Rf and depth in these rows, beyond which a model extrapolates."""
    return Scaling.fit(field_values(soundings.columns, _RANGE_FIELDS, ())[rows], _RANGE_FIELDS)


def require_soundings(rows: Rows) -> Soundings:
    """The rows as soundings. Other points are an error."""
    if not rows.soundings:
        raise CptError(tr("This model needs readings, with hole_id, depth and qc."))
    return rows.soundings


@dataclass(frozen=True)
class SoilModel:
    """A fitted classifier, its classes' names, and the range that it was `trained_on`."""

    KIND = "classifier"

    method: str
    classifier: Classifier
    names: list[str]
    trained_on: Scaling
    uses_u2: bool

    @property
    def fields(self) -> list[str]:
        """Those that readings need, to be classified."""
        return list(NEEDED_FIELDS)

    def predict(self, rows: Rows, progress: Progress) -> Columns:
        """Each reading's class, counted from 1, with its label, probability and flag."""
        soundings = require_soundings(rows)
        probabilities = np.nan_to_num(self.classifier.probabilities(soundings, progress))
        # The model still answers where a channel is missing, but from less than it learnt from.
        lacks = np.isnan(soundings["rf"]) | (np.isnan(soundings["u2"]) & self.uses_u2)
        found = {
            "predicted": probabilities.argmax(axis=1) + 1,
            "probability": probabilities.max(axis=1),
            "outside": self.trained_on.is_outside(self.trained_on(soundings.columns)) | lacks,
        }
        columns = {
            name: np.where(soundings.in_soil, values, np.nan) for name, values in found.items()
        }
        return columns | {
            "label": text_array([None, *self.names])[found["predicted"] * soundings.in_soil]
        }

    def content(self) -> dict[str, Any]:
        """What its file holds."""
        plain = {"method": self.method, "names": self.names, "uses_u2": self.uses_u2}
        return plain | {
            "trained_on": asdict(self.trained_on),
            "classifier": self.classifier.content(),
        }

    @classmethod
    def read(cls, content: Content) -> SoilModel:
        """The inverse of `content`."""
        names, trained_on = texts(content["names"]), read_range(content["trained_on"])
        classifier = METHODS[content["method"]].read(content["classifier"], len(names))
        return cls(content["method"], classifier, names, trained_on, bool(content["uses_u2"]))


def read_range(content: Content) -> Scaling:
    """A saved `training_range`."""
    scaling = Scaling.read(content)
    if tuple(scaling.fields) != _RANGE_FIELDS:
        raise ValueError("its range of validity is incomplete")
    return scaling


@dataclass(frozen=True)
class Training:
    """`held_out` has each method's class for every reading, from folds that left its hole out."""

    model: SoilModel
    examples: Examples
    held_out: dict[str, Array]

    def confusion(self, method: str) -> Array:
        """One method's counts of readings in cross-validation: (logged, predicted)."""
        return confusion(self.examples.labels, self.held_out[method], self.examples.class_count)

    def score(self, method: str) -> float:
        """One method's balanced accuracy in cross-validation."""
        return balanced_accuracy(self.confusion(method))


def confusion(labels: Array, predicted: Array, count: int) -> Array:
    """(logged, predicted)"""
    known = labels >= 0
    return np.bincount(labels[known] * count + predicted[known], minlength=count**2).reshape(
        count, count
    )


def balanced_accuracy(matrix: Array) -> float:
    """The mean recall of the logged classes, from a confusion matrix."""
    logged = matrix.sum(axis=1)
    return float(np.mean(np.diag(matrix)[logged > 0] / logged[logged > 0]))


def labelled_examples(soundings: Soundings, labels: Array, count: int) -> Examples:
    """The measured soundings that have labels, which count from 0 and are else -1."""
    labels = np.where(soundings.in_soil & ~(soundings["synthetic"] > 0), labels, -1)
    has_labels = np.bincount(soundings.hole, labels >= 0, len(soundings)) > 0
    examples = Examples(soundings, labels, count, collocated_groups(soundings.xy)).select(
        has_labels
    )
    if len(np.unique(examples.collocated)) < 2:
        raise CptError(
            tr(
                "A model is cross-validated on soundings that it has not seen, so it needs "
                "measured, labelled soundings at 2 or more places."
            )
        )
    return examples


def chart_classes(train: Examples, soundings: Soundings, names: Sequence[str]) -> Array:
    """The usual Ic limits for clay, mixture and sand. Else each zone takes its likeliest label."""
    zone_of_training, zone = (
        np.searchsorted(IC_LIMITS, np.nan_to_num(s["ic"], nan=2.3))
        for s in (train.soundings, soundings)
    )
    folded = [name.casefold() for name in names]
    if set(folded) == set(_CHART_GROUPS):
        return np.array([folded.index(group) for group in _CHART_GROUPS])[zone]
    counts = np.array(
        [
            np.bincount(zone_of_training[train.labels == k], minlength=len(IC_LIMITS) + 1)
            for k in range(len(names))
        ]
    )
    return np.asarray(
        (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).argmax(axis=0)[zone]
    )


def train_soil_model(
    soundings: Soundings,
    classes: Categories,
    methods: Sequence[str],
    settings: Settings,
    progress: Progress,
) -> Training:
    """Cross-validate the methods, and fit the best of them to all the labelled soundings."""
    progress.check()
    examples = labelled_examples(soundings, classes.index, len(classes.names))
    soundings, known = examples.soundings, examples.labels >= 0
    alone = [
        name
        for k, name in enumerate(classes.names)
        if len(np.unique(examples.collocated[soundings.hole[examples.labels == k]])) == 1
    ]
    if alone:
        progress.warn(
            tr(
                "Met at one place only, so never recognised in cross-validation: {names}.",
                names=some_of(alone),
            )
        )

    folds = folds_of(examples.collocated, FOLDS, settings.seed)
    held_out = {name: np.zeros(len(known), dtype=int) for name in (*methods, "chart", "commonest")}
    count = len(methods) * (folds.max() + 1) + 1
    parts = (progress.part(i / count, (i + 1) / count) for i in range(count))
    for fold in range(folds.max() + 1):
        train, test, rows = (
            examples.select(folds != fold),
            soundings.select(folds == fold),
            (folds == fold)[soundings.hole],
        )
        for method, part in zip(methods, parts, strict=False):
            part.check()
            probabilities = (
                METHODS[method].fit(train, settings, part).probabilities(test, part.part(1, 1))
            )
            held_out[method][rows] = np.nan_to_num(probabilities).argmax(axis=1)
        held_out["chart"][rows] = chart_classes(train, test, classes.names)
        held_out["commonest"][rows] = np.bincount(train.labels[train.labels >= 0]).argmax()

    scores = {
        name: balanced_accuracy(confusion(examples.labels, found, len(classes.names)))
        for name, found in held_out.items()
    }
    best = max(methods, key=scores.__getitem__)
    progress.note(
        tr(
            "Balanced accuracy in cross-validation: {names}.",
            names=", ".join((f"{TITLES[n]} {s:.3f}" for n, s in scores.items())),
        )
    )
    if scores[best] <= scores["chart"] + 0.01:
        progress.warn(tr("The local model is no better than Robertson's chart. Use the chart."))
    uses_u2 = best == "forest" and bool(np.isfinite(soundings["u2"][known]).mean() > 0.9)
    classifier = METHODS[best].fit(examples, settings, next(parts))
    return Training(
        SoilModel(best, classifier, classes.names, training_range(soundings, known), uses_u2),
        examples,
        held_out,
    )
