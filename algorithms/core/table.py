"""Columns of equal length. Missing numbers are NaN and missing text is None."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Columns: TypeAlias = dict[str, Array]
# From points to a raster's values at them
Sampler: TypeAlias = Callable[[Array], Array]

# This many settle a percentile for a report, and millions are slow to sort.
_SUMMARISED_ROWS = 300_000


def text_array(values: Sequence[object]) -> Array:
    """A column of Python objects, which NumPy would otherwise cut to a fixed width."""
    return np.fromiter(values, dtype=object, count=len(values))


def take(columns: Mapping[str, Array], rows: Array | slice) -> Columns:
    """The same rows of every column."""
    return {name: column[rows] for name, column in columns.items()}


def run_starts(*keys: Array) -> Array:
    """The first row of each run of rows that are equal in every key."""
    starts = np.zeros(len(keys[0]), dtype=bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return np.flatnonzero(starts)


def over_runs(values: Array, starts: Array, count: int) -> Array:
    """Each run's value on every one of its rows, for `count` rows in all."""
    return np.repeat(values, np.diff(starts, append=count), axis=0)


def in_one_spelling(texts: Sequence[str]) -> list[str]:
    """Labels that differ only in letter case are one label, spelt as the first in sort order."""
    spelling = {text.casefold(): text for text in sorted(texts, reverse=True)}
    return [spelling[text.casefold()] for text in texts]


def factorise(values: Array) -> tuple[Array, Array]:
    """The distinct values in order of first appearance, and each row's index among them."""
    starts = run_starts(values)
    seen: dict[object, int] = {}
    codes = [seen.setdefault(value, len(seen)) for value in values[starts].tolist()]
    return text_array(list(seen)), over_runs(np.array(codes, dtype=np.intp), starts, len(values))


def distinct_texts(column: Array) -> tuple[list[str], Array]:
    """Its distinct values as text, with "" for a missing one, and each row's index among them."""
    # NaN never equals itself, so each would count as a value of its own.
    distinct, codes = factorise(
        column if column.dtype == object else np.nan_to_num(column, nan=np.inf)
    )
    return ["" if value == np.inf else as_text(value) for value in distinct], codes


def sampled(rasters: Sequence[Sampler], points: Array) -> Array:
    """(point, raster)"""
    return np.column_stack([np.empty((len(points), 0)), *(sample(points) for sample in rasters)])


def group_means(groups: Array, values: Array, count: int) -> Array:
    """The mean of each group's finite values, or NaN where it has none."""
    known = np.isfinite(values)
    sizes = np.bincount(groups[known], minlength=count)
    totals = np.bincount(groups[known], values[known], minlength=count)
    return np.where(sizes > 0, totals / np.maximum(sizes, 1), np.nan)


def percentiles(values: Array) -> list[float]:
    """The 10th, 50th and 90th of the known values. Evenly spaced rows stand for a longer column."""
    some = values[:: len(values) // _SUMMARISED_ROWS + 1]
    known = some[np.isfinite(some)]
    return list(np.quantile(known, [0.1, 0.5, 0.9]).tolist()) if len(known) else [np.nan] * 3


def filled(values: Array, fallback: Array | float) -> Array:
    """With the fallback in place of each NaN."""
    return np.where(np.isnan(values), fallback, values)


def as_text(value: object) -> str:
    """An id as users typed it, though a numeric field turned 7 into 7.0."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()
