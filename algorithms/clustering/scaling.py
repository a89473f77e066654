"""Fields as a model sees them: some as logarithms, all standardised on the training rows."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..core.table import Array
from ..io.model_files import Content, numbers, texts


def field_values(
    columns: Mapping[str, Array], fields: Sequence[str], logs: Collection[str]
) -> Array:
    """(row, field). A logarithm of something not positive is missing."""
    values = np.column_stack([np.asarray(columns[name], dtype=float) for name in fields])
    for i, name in enumerate(fields):
        if name in logs:
            values[:, i] = np.log(np.where(values[:, i] > 0, values[:, i], np.nan))
    return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True)
class Scaling:
    """`low` and `high` are the standardised range that the training rows cover."""

    fields: list[str]
    logs: list[str]
    mean: Array
    sd: Array
    low: Array
    high: Array

    @classmethod
    def fit(cls, values: Array, fields: Sequence[str], logs: Collection[str] = ()) -> Scaling:
        """To `field_values` of the training rows. Missing values are passed over."""
        # A mask that hides nothing would still cost more than the sums.
        known = np.ma.masked_invalid(values).shrink_mask()
        mean, sd = known.mean(axis=0).filled(0.0), known.std(axis=0).filled(0.0)
        sd = np.where(sd > 0, sd, 1.0)
        low, high = (
            (edge.filled(0.0) - mean) / sd for edge in (known.min(axis=0), known.max(axis=0))
        )
        return cls(list(fields), [name for name in fields if name in logs], mean, sd, low, high)

    def __call__(self, columns: Mapping[str, Array]) -> Array:
        return self.standardise(field_values(columns, self.fields, self.logs))

    def standardise(self, values: Array) -> Array:
        """(row, field), in standard deviations from the training mean."""
        return np.asarray((values - self.mean) / self.sd)

    def is_outside(self, standardised: Array) -> Array:
        """Which rows pass the training range in any field."""
        return np.asarray(
            ((standardised < self.low - 1e-9) | (standardised > self.high + 1e-9)).any(axis=1)
        )

    def content(self) -> dict[str, Any]:
        """What a model's file holds of it."""
        return asdict(self)

    @classmethod
    def read(cls, content: Content) -> Scaling:
        """The inverse of `content`."""
        fields = texts(content["fields"])
        mean, sd, low, high = (
            numbers(content[key], len(fields)) for key in ("mean", "sd", "low", "high")
        )
        if (sd <= 0).any():
            raise ValueError("a scale is not positive")
        return cls(
            fields, [name for name in fields if name in content["logs"]], mean, sd, low, high
        )
