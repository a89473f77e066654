"""One value per sounding, over a range of depths, of levels, or one unit."""

from dataclasses import dataclass

import numpy as np

from ..core.errors import CptError, Need, counted, some_of
from ..core.fields import LEVEL_FIELDS, SLICE_FIELDS, in_a_sentence, quantity_and_unit
from ..core.intervals import reading_spans
from ..core.progress import Progress
from ..core.soundings import Soundings
from ..core.table import Array, Columns, distinct_texts, text_array
from ..core.translation import tr

_PERCENTILES = {"min": 0.0, "median": 50.0, "max": 100.0}


@dataclass(frozen=True)
class Slice:
    """Every limit given applies. `classes` are the values whose share or thickness is wanted."""

    field: str
    statistic: str = "mean"
    percentile: float = 10.0
    classes: tuple[str, ...] = ()
    depths: tuple[float | None, float | None] = (None, None)
    levels: tuple[float | None, float | None] = (None, None)
    unit: int = 0
    min_coverage: float = 0.8

    def quantity_and_unit(self) -> tuple[str, str]:
        """What its values are, such as "Mean cone resistance qc" and "MPa"."""
        quantity, unit = quantity_and_unit(self.field)
        if self.statistic in ("share", "thickness"):
            chosen = f"{in_a_sentence(quantity)} {self.classes[0]}"
            return f"{self.statistic.capitalize()} of {chosen}", "m" * (self.statistic != "share")
        words = {"min": "Minimum", "max": "Maximum", "percentile": f"P{self.percentile:g}"}
        statistic = words.get(self.statistic, self.statistic.capitalize())
        return f"{statistic} {in_a_sentence(quantity)}", unit

    def limits(self) -> str:
        """Such as "depth 2 to 8 m"."""
        top, base = self.depths
        parts = [
            _between("depth", 0.0 if top is None and base is not None else top, base),
            _between("elevation", *self.levels),
            f"unit {self.unit}" if self.unit else "",
        ]
        return ", ".join(filter(None, parts)) or "full depth"


def _between(what: str, top: float | None, base: float | None) -> str:
    if top is None:
        return "" if base is None else f"above {what} {base:g} m"
    return f"below {what} {top:g} m" if base is None else f"{what} {top:g} to {base:g} m"


def slice_soundings(
    soundings: Soundings, wanted: Slice, progress: Progress
) -> tuple[Columns, Array]:
    """Each reading counts by the length that it stands for, so the logging step does not matter."""
    is_known, values = _values(soundings, wanted)
    if wanted.levels != (None, None) or wanted.field in LEVEL_FIELDS:
        soundings.datum()
    top, base = _depth_range(soundings, wanted)
    rows = np.flatnonzero(is_known & soundings.in_soil)
    if not len(rows):
        raise CptError(tr("No reading has a value of {field}.", field=wanted.field))
    hole = soundings.hole[rows]
    upper, lower, _ = reading_spans(hole, soundings["depth"][rows])
    length = np.minimum(lower, base[hole]) - np.maximum(upper, top[hole])
    inside = length > 0
    if wanted.unit:
        if "unit" not in soundings.columns:
            raise CptError(tr("The readings have no unit field."), need=Need.UNIT_FIELD)
        inside &= soundings["unit"][rows] == wanted.unit
    hole, length, values = hole[inside], length[inside], values[rows[inside]]

    measured = np.bincount(hole, length, len(soundings))
    result = np.bincount(hole, length * values, len(soundings)).astype(float)
    if wanted.statistic in ("mean", "share"):
        result /= np.where(measured > 0, measured, np.nan)
    elif wanted.statistic != "thickness":
        share = _PERCENTILES.get(wanted.statistic, wanted.percentile) / 100
        result = _weighted_quantiles(hole, values, length, share, len(soundings))
    is_closed = np.isfinite(base) & (not wanted.unit)
    coverage = np.where(is_closed, measured / np.maximum(base - top, 1e-9), np.nan)
    is_short = (measured == 0) | (coverage < wanted.min_coverage - 1e-9)
    if is_short.all():
        raise CptError(
            tr("No sounding covers that range. Check its limits, or lower MIN_COVERAGE.")
        )
    if is_short.any():
        progress.warn(
            tr(
                "{soundings} cover too little of the range, and have no value: {names}.",
                soundings=counted(int(is_short.sum()), "sounding"),
                names=some_of(soundings.ids[is_short]),
            )
        )
    columns = {"hole_id": soundings.ids, "ground_level": soundings.ground_level}
    if "datum" in soundings.columns:
        columns["datum"] = soundings.columns["datum"][soundings.offsets[:-1]]
    # As fields, so that a map of the values can say what they are, whatever their file's format
    described = zip(SLICE_FIELDS, (*wanted.quantity_and_unit(), wanted.limits()), strict=True)
    return columns | {
        "value": np.where(is_short, np.nan, result),
        "measured": measured,
        "coverage": coverage,
        **{name: text_array([text or None] * len(soundings)) for name, text in described},
    }, soundings.xy


def _values(soundings: Soundings, wanted: Slice) -> tuple[Array, Array]:
    column = soundings.columns[wanted.field]
    if wanted.statistic not in ("share", "thickness"):
        if column.dtype == object:
            raise CptError(
                tr("{field} is text. Choose the share or thickness of a CLASS.", field=wanted.field)
            )
        return np.isfinite(column), column
    texts, codes = distinct_texts(column)
    names = np.array([text.casefold() for text in texts])
    is_chosen = np.isin(names, [name.casefold() for name in wanted.classes])
    if not is_chosen.any():
        raise CptError(
            tr(
                "Set CLASS to values of {field}: {names}.",
                field=wanted.field,
                names=some_of(sorted(set(names) - {""}), 12),
            )
        )
    return (names != "")[codes], is_chosen[codes].astype(float)


def _depth_range(soundings: Soundings, wanted: Slice) -> tuple[Array, Array]:
    top = np.full(len(soundings), wanted.depths[0] or 0.0)
    base = np.full(len(soundings), np.inf if wanted.depths[1] is None else wanted.depths[1])
    upper, lower = wanted.levels
    if top[0] >= base[0] or (upper is not None and lower is not None and upper <= lower):
        raise CptError(tr("The range is upside down: its top must lie above its base."))
    if upper is not None:
        top = np.maximum(top, soundings.ground_level - upper)
    if lower is not None:
        base = np.minimum(base, soundings.ground_level - lower)
    return top, base


def _weighted_quantiles(
    hole: Array, values: Array, weights: Array, share: float, count: int
) -> Array:
    order = np.lexsort((values, hole))
    edges, total = (
        np.searchsorted(hole, np.arange(count + 1)),
        np.append(0.0, np.cumsum(weights[order])),
    )
    wanted = total[edges[:-1]] + share * np.diff(total[edges])
    rows = np.clip(np.searchsorted(total[1:], wanted), edges[:-1], edges[1:] - 1)
    return np.where(np.diff(edges) > 0, np.append(values[order], np.nan)[rows], np.nan)
