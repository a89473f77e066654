"""A model beside reference picks, scored as Rogiers et al. (2017) score theirs."""

from dataclasses import dataclass

import numpy as np

from ..core.errors import CptError
from ..core.progress import Progress
from ..core.table import Array, filled
from ..core.translation import tr
from ..geostatistics.elevation import ElevationKriging
from ..geostatistics.observations import Observations
from ..stratigraphy.manual import index_among
from ..stratigraphy.picks import Picks
from .model import GroundModel


@dataclass(frozen=True)
class Comparison:
    """A reference horizon against the model's. Differences are the model less it, in metres."""

    name: str
    horizon: str
    xy: Array
    reference: Array
    differences: Array
    difference_map: Array | None

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.differences**2)))

    @property
    def worst(self) -> float:
        return float(np.abs(self.differences).max())

    @property
    def r2(self) -> float:
        """The squared correlation of the two sets of levels."""
        ours = self.reference + self.differences
        if not (ours.std() > 0 and self.reference.std() > 0):
            return np.nan
        return float(np.corrcoef(self.reference, ours)[0, 1] ** 2)

    def within(self, metres: float) -> float:
        """The share of the differences that are no larger."""
        return float(np.mean(np.abs(self.differences) <= metres))


def compare_with_reference(model: GroundModel, reference: Picks) -> list[Comparison]:
    """Each reference horizon against ours of the same name, or else the nearest."""
    picks, grid = model.surfaces.picks, model.grid
    located = np.isfinite(reference.xy.sum(axis=1))
    column = model.surfaces.at(np.where(located[:, None], reference.xy, picks.xy[0]))
    hole = index_among(reference.ids, picks.ids)
    own_picks = np.where(hole >= 0, picks.elevation[:, hole], np.nan)
    ours = filled(own_picks, np.array([level.mean for level in column.levels]))

    comparisons = []
    for name, levels in zip(reference.names, reference.elevation, strict=True):
        known = np.isfinite(levels) & located
        if not known.any():
            continue
        differences = ours[:, known] - levels[known]
        nearest = int(np.median(np.abs(differences), axis=1).argmin())
        horizon = picks.names.index(name) if name in picks.names else nearest
        data = Observations.of(reference.xy[known], levels[known]).cleaned(Progress())
        difference_map = None
        if len(data) >= 3:
            kriging = ElevationKriging(data.points).krige(data, np.zeros(len(data)), Progress())
            difference_map = model.elevation.bands[horizon].copy()
            cells = np.flatnonzero(np.isfinite(difference_map))
            difference_map.flat[cells] -= kriging.predict(grid.centres(cells))[0]
        comparisons.append(
            Comparison(
                name,
                picks.names[horizon],
                reference.xy[known],
                levels[known],
                differences[horizon],
                difference_map,
            )
        )
    if not comparisons:
        raise CptError(tr("The reference picks have no elevations to compare with."))
    return comparisons
