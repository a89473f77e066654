"""The classes in a field: their codes and names."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .errors import CptError, some_of
from .fields import NAME_FIELDS, WHOLE_NUMBER_FIELDS
from .table import Array, as_text, distinct_texts, in_one_spelling
from .translation import tr

# Each class takes a band of a raster and a line of a legend.
MAX_CLASSES = 30


@dataclass(frozen=True)
class Categories:
    """`index` is each row's place among the classes, or -1. Rasters hold the `codes`."""

    index: Array
    codes: list[int]
    names: list[str]

    @classmethod
    def of(cls, columns: Mapping[str, Array], field: str) -> "Categories":
        """The classes in a field. Whole numbers keep their codes, and names are numbered."""
        column = columns[field]
        if column.dtype != object and len(np.unique(column[:5000])) > MAX_CLASSES + 1:
            raise CptError(
                tr(
                    "{field} has over {max_classes} different values, too many for classes.",
                    field=field,
                    max_classes=MAX_CLASSES,
                )
            )
        texts, rows = distinct_texts(column)
        texts = in_one_spelling(texts)
        is_coded = all(text.isdecimal() for text in texts if text)
        names = sorted(set(texts) - {""}, key=int if is_coded else str)
        if not 2 <= len(names) <= MAX_CLASSES:
            raise CptError(
                tr(
                    "{field} must hold from 2 to {max_classes} classes; it has {count}.",
                    field=field,
                    max_classes=MAX_CLASSES,
                    count=len(names),
                )
            )
        index = np.array([names.index(text) if text else -1 for text in texts])[rows]
        codes = list(map(int, names)) if is_coded else list(range(1, len(names) + 1))
        if (labels := columns.get(NAME_FIELDS.get(field, ""))) is not None:
            names = [
                f"{name} {as_text(labels[np.argmax(index == i)])}".strip()
                for i, name in enumerate(names)
            ]
        return cls(index, codes, names)

    def find(self, wanted: str) -> int:
        """The place of a class, given its code or its name, with or without the code."""
        for i, (code, name) in enumerate(zip(self.codes, self.names, strict=True)):
            if wanted.casefold() in (
                str(code),
                name.casefold(),
                name.casefold().removeprefix(f"{code} "),
            ):
                return i
        raise CptError(
            tr(
                "No class is called '{wanted}'. Choose from: {names}.",
                wanted=wanted,
                names=some_of(self.names, 12),
            )
        )

    @property
    def indicators(self) -> Array:
        """(row, class), and NaN for a row with no class."""
        return np.where(
            self.index[:, None] >= 0, self.index[:, None] == np.arange(len(self.names)), np.nan
        )


def holds_classes(column: Array, field: str) -> bool:
    """Whether a field looks like classes: text, one of our codes, or a few whole numbers."""
    if column.dtype == object or field in WHOLE_NUMBER_FIELDS:
        return True
    distinct = np.unique(column[np.isfinite(column)])
    return len(distinct) <= 12 and bool((distinct % 1 == 0).all())


def entropy(probabilities: Array) -> Array:
    """Of (class, ...): 0 where one class is certain, and 1 where all are alike."""
    return np.asarray(
        -(probabilities * np.log(np.maximum(probabilities, 1e-30))).sum(axis=0)
        / np.log(max(len(probabilities), 2))
    )


def as_probabilities(estimates: Array) -> Array:
    """Kriged indicators (class, ...) can stray below 0 or past 1, and need not sum to one."""
    clipped = np.clip(estimates, 1e-12, 1.0)
    return np.asarray(clipped / clipped.sum(axis=0))
