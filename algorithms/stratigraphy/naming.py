"""What each unit is made of, and what to call it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import CptError
from ..palette import soil_of
from ..progress import Progress
from ..soundings import Soundings
from ..table import Array
from .picks import horizon_name, unit_name

_PROPERTIES = ("qc", "fs", "rf", "ic", "qtn")
# Upper limits of qc in MPa. These only tell units apart by name; they are no design values.
_FINE_STATES = ((0.6, "soft"), (1.5, "firm"), (np.inf, "stiff"))
_COARSE_STATES = ((4.0, "loose"), (15.0, ""), (np.inf, "dense"))
_NOUNS = {"gravel": "gravelly sand", "organic": "organic soil", "": "soil"}


@dataclass(frozen=True)
class UnitSummary:
    """`quantiles` has the 10th, 50th and 90th percentile of each property."""

    readings: int
    quantiles: dict[str, Array]

    @property
    def soil(self) -> str:
        # Ic alone takes peat for clay. A friction ratio this high in soft soil does not.
        if self.median("rf") > 5 and self.median("qc") < 1:
            return "organic"
        return soil_of(self.median("ic"))

    @property
    def description(self) -> str:
        low, _, high = self.quantiles["ic"]
        noun = "mixed soil" if low < 2.05 and high > 2.8 else _NOUNS.get(self.soil, self.soil)
        is_coarse = self.median("ic") <= 2.6 if self.soil else self.median("qc") > 4
        states = _COARSE_STATES if is_coarse else _FINE_STATES
        state = next((word for limit, word in states if self.median("qc") <= limit), "")
        return noun if noun in ("mixed soil", "organic soil") else f"{state} {noun}".strip()

    def median(self, name: str) -> float:
        return float(self.quantiles[name][1])


def summarise_units(soundings: Soundings, unit: Array, count: int) -> list[UnitSummary]:
    """`unit` counts from 0 for each reading, and is -1 for those in none."""
    summaries = []
    for number in range(count):
        rows = np.flatnonzero(unit == number)
        quantiles = {}
        for name in _PROPERTIES:
            values = soundings[name][rows]
            values = values[np.isfinite(values)]
            quantiles[name] = (
                np.quantile(values, [0.1, 0.5, 0.9]) if len(values) else np.full(3, np.nan)
            )
        summaries.append(UnitSummary(len(rows), quantiles))
    return summaries


def name_units(summaries: list[UnitSummary], given: Sequence[str] = ()) -> list[str]:
    """The given names, and for the rest a description that is numbered where it recurs."""
    names = [*given, *[""] * len(summaries)][: len(summaries)]
    for i, summary in enumerate(summaries):
        candidates = (f"{summary.description} {n}".removesuffix(" 1") for n in range(1, 99))
        names[i] = names[i] or next(name for name in candidates if name not in names)
    return names


def lasting_names(
    summaries: list[UnitSummary], earlier: list[str], chosen: Sequence[str], progress: Progress
) -> tuple[list[str], list[str]]:
    """The units' and horizons' names: as chosen now, else as in the earlier picks, else our own."""
    if len(chosen) > len(summaries):
        progress.warn(
            f"There are {len(chosen)} names in UNIT_NAMES, but only {len(summaries)} units."
        )
    chosen = [*chosen, *[""] * len(summaries)][: len(summaries)]
    kept = [unit_name(name) if name else "" for name in [*earlier, ""]]
    units = name_units(summaries, [new or old for new, old in zip(chosen, kept, strict=True)])
    if len(set(units)) < len(units):
        raise CptError("Two units have the same name. Give each its own in UNIT_NAMES.")
    horizons = [
        old if old and not new else horizon_name(unit)
        for old, new, unit in zip(earlier, chosen, units, strict=False)
    ]
    return units, horizons
