"""Fitted classes, which label any rows in the same way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..core.categories import entropy
from ..core.parallel import blocks, map_jobs
from ..core.progress import Progress
from ..core.table import Array, Columns, text_array
from ..interpretation.rows import Rows
from ..io.model_files import Content, numbers, texts
from .mixture import Mixture
from .scaling import Scaling

# Rows per job: enough to outweigh a thread's overhead, with small temporary arrays
_BLOCK = 65_536


@dataclass(frozen=True)
class ClusterModel:
    """`soils` are those of classes just fitted to readings. `saved_colours` come from a file."""

    KIND = "cluster"

    scaling: Scaling
    mixture: Mixture
    names: list[str]
    soils: Sequence[str] = ()
    saved_colours: Sequence[str] = ()

    @property
    def fields(self) -> list[str]:
        """Those that rows need, to be classified."""
        return self.scaling.fields

    def predict(self, rows: Rows, progress: Progress) -> Columns:
        """Each row's class, with its label, probability, uncertainty and outside flag."""
        columns, _ = label_rows(rows, self.scaling, self.mixture, progress)
        return columns | {"label": self.names_of(columns["predicted"])}

    def names_of(self, classes: Array) -> Array:
        """The names of classes counted from 1, with None for NaN."""
        return np.asarray(text_array([None, *self.names])[np.nan_to_num(classes).astype(int)])

    def content(self, colours: Sequence[str]) -> dict[str, Any]:
        """What its file holds. The colours keep the classes looking alike wherever it is used."""
        parts = {"scaling": asdict(self.scaling), "mixture": asdict(self.mixture)}
        return parts | {"names": self.names, "colours": list(colours)}

    @classmethod
    def read(cls, content: Content) -> ClusterModel:
        """From a file's content. Damage raises an error that `load_model` explains."""
        scaling, names, mixture = (
            Scaling.read(content["scaling"]),
            texts(content["names"]),
            content["mixture"],
        )
        count, size = len(names), len(scaling.fields)
        weights, covariances = (
            numbers(mixture["weights"], count),
            numbers(mixture["covariances"], count, size, size),
        )
        np.linalg.cholesky(covariances)
        if (weights <= 0).any():
            raise ValueError("a class has no weight")
        return cls(
            scaling,
            Mixture(weights, numbers(mixture["means"], count, size), covariances),
            names,
            saved_colours=texts(content["colours"], count),
        )


def label_rows(
    rows: Rows, scaling: Scaling, mixture: Mixture, progress: Progress
) -> tuple[Columns, float]:
    """Each row's class, counted from 1, and the mean log-likelihood. Uncertainty is an entropy."""
    names = ("predicted", "probability", "uncertainty", "outside")
    columns, is_soil = {name: np.full(len(rows), np.nan) for name in names}, rows.is_soil

    def fill(block: slice) -> tuple[float, int]:
        values = scaling({name: rows.columns[name][block] for name in scaling.fields})
        usable = np.isfinite(values.sum(axis=1)) & is_soil[block]
        probabilities, likelihood = mixture.classify(values[usable])
        found = (
            probabilities.argmax(axis=0) + 1,
            probabilities.max(axis=0),
            entropy(probabilities),
            scaling.is_outside(values[usable]),
        )
        for column, own in zip(columns.values(), found, strict=True):
            column[block][usable] = own
        return float(likelihood.sum()), len(likelihood)

    total, count = np.sum(map_jobs(fill, blocks(len(rows), _BLOCK), progress), axis=0)
    return columns, float(total / max(count, 1))
