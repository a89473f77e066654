"""Fitted classes, which label any rows in the same way."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..categories import entropy
from ..model_files import Content, numbers, texts
from ..palette import valid_colour
from ..progress import Progress
from ..rows import Rows
from ..scaling import Scaling
from ..table import Columns, text_array
from .mixture import Mixture


@dataclass(frozen=True)
class ClusterModel:
    KIND = "cluster"

    scaling: Scaling
    mixture: Mixture
    names: list[str]
    colours: list[str]

    @property
    def fields(self) -> list[str]:
        return self.scaling.fields

    @property
    def legend(self) -> dict[int, tuple[str, str]]:
        return {i + 1: (f"{i + 1} {name}", self.colours[i]) for i, name in enumerate(self.names)}

    def predict(self, rows: Rows, progress: Progress) -> Columns:
        """Classes count from 1. Uncertainty is the entropy of the probabilities, from 0 to 1."""
        values = self.scaling(rows.columns)
        usable = np.isfinite(values.sum(axis=1)) & rows.is_soil
        chances, _ = self.mixture.classify(values[usable])
        progress.check()

        found = {
            "predicted": chances.argmax(axis=0) + 1,
            "probability": chances.max(axis=0),
            "uncertainty": entropy(chances),
            "outside": self.scaling.is_outside(values[usable]),
        }
        columns = {name: np.full(len(rows), np.nan) for name in found}
        for name, column in columns.items():
            column[usable] = found[name]
        labels = text_array([None, *self.names])[np.nan_to_num(columns["predicted"]).astype(int)]
        return columns | {"label": labels}

    def content(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def read(cls, content: Content) -> ClusterModel:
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
        colours = [valid_colour(colour) for colour in texts(content["colours"], count)]
        return cls(
            scaling,
            Mixture(weights, numbers(mixture["means"], count, size), covariances),
            names,
            colours,
        )
