"""What a group of readings is made of, in figures and in words."""

from dataclasses import dataclass

import numpy as np

from ..core.soundings import Soundings
from ..core.table import Array, percentiles
from .soil_types import FINE_GRAINED, MAX_IC, soil_of

_PROPERTIES = ("qc", "fs", "rf", "ic", "qtn")
# Upper limits of qc in MPa. These only tell soils apart by name; they are no design values.
_FINE_STATES = ((0.6, "soft"), (1.5, "firm"), (np.inf, "stiff"))
_COARSE_STATES = ((4.0, "loose"), (15.0, ""), (np.inf, "dense"))
# An Ic well inside the silts. A group that spans from sand to here has no one name.
_CLEARLY_FINE = 2.8
_NOUNS = {"gravel": "gravelly sand", "organic": "organic soil", "": "soil"}


@dataclass(frozen=True)
class SoilSummary:
    """`quantiles` has the 10th, 50th and 90th percentile of each property."""

    readings: int
    quantiles: dict[str, Array]

    @property
    def soil(self) -> str:
        """The soil of its median Ic, or "" without one."""
        # Ic alone takes peat for clay. A friction ratio this high in soft soil does not.
        if self.median("rf") > 5 and self.median("qc") < 1:
            return "organic"
        return soil_of(self.median("ic"))

    @property
    def description(self) -> str:
        """Such as "soft clay" or "dense sand"."""
        low, _, high = self.quantiles["ic"]
        is_mixed = low < MAX_IC["sand"] and high > _CLEARLY_FINE
        noun = "mixed soil" if is_mixed else _NOUNS.get(self.soil, self.soil)
        is_coarse = self.median("ic") <= FINE_GRAINED if self.soil else self.median("qc") > 4
        states = _COARSE_STATES if is_coarse else _FINE_STATES
        state = next((word for limit, word in states if self.median("qc") <= limit), "")
        return noun if noun in ("mixed soil", "organic soil") else f"{state} {noun}".strip()

    def median(self, name: str) -> float:
        """Of qc or fs (MPa), rf (%), ic or qtn."""
        return float(self.quantiles[name][1])


def summarise_soils(soundings: Soundings, group: Array, count: int) -> list[SoilSummary]:
    """`group` counts from 0 for each reading, and is -1 for those in none."""
    summaries = []
    for number in range(count):
        rows = np.flatnonzero(group == number)
        quantiles = {name: np.array(percentiles(soundings[name][rows])) for name in _PROPERTIES}
        summaries.append(SoilSummary(len(rows), quantiles))
    return summaries
