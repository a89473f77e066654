"""The rasters and volumes of a ground model."""

from dataclasses import dataclass

import numpy as np

from ..core.grid import MapRequest, Raster, spread_over
from ..core.progress import Progress
from ..core.table import Array, Columns, text_array
from ..stratigraphy.picks import unit_name
from .simulation import chances, thickness_departures
from .surfaces import Surfaces

_SIMULATED_POINTS = 900


@dataclass(frozen=True)
class Questions:
    """The chance that each unit is present, is thicker than so, and reaches above a level."""

    thickness: float
    level: float


@dataclass(frozen=True)
class GroundMaps:
    surfaces: Surfaces
    ground: Raster
    levels: Raster
    sd: Raster
    # Present, thicker and above, if they were asked for
    chances: list[Raster]

    @property
    def unit_names(self) -> list[str]:
        return [unit_name(name) for name in self.levels.names]

    def depth(self) -> Raster:
        return Raster(self.levels.grid, self.levels.names, self.ground.bands - self.levels.bands)

    def thickness(self) -> Raster:
        tops = np.concatenate([self.ground.bands, self.levels.bands[:-1]])
        tops -= self.levels.bands
        return Raster(self.levels.grid, self.unit_names, tops)

    def volumes(self, progress: Progress) -> Columns:
        """Each unit's volume under the mapped cells, with a 90% interval.

        The maps show no unit where it is likelier absent than not, so they understate a patchy one.
        """
        grid, is_mapped = self.levels.grid, np.isfinite(self.levels.bands[0])
        area = is_mapped.sum() * grid.cell**2
        thickness = np.array([band[is_mapped].mean(dtype=float) for band in self.thickness().bands])
        cells = np.flatnonzero(is_mapped)
        points = grid.centres(spread_over(cells, _SIMULATED_POINTS))
        departures = thickness_departures(self.surfaces, points, progress)
        quantiles = np.quantile(departures, [0.05, 0.5, 0.95], axis=1)
        low, middle, high = np.maximum(thickness + quantiles, 0.0)
        return {
            "unit": np.arange(1, len(thickness) + 1),
            "name": text_array(self.unit_names),
            "area": np.full(len(thickness), area),
            "thickness": middle,
            "volume": area * middle,
            "volume_p05": area * low,
            "volume_p95": area * high,
            "mapped_volume": area * thickness,
        }


def _band_count(horizons: int, has_questions: bool) -> int:
    return 1 + horizons * (5 if has_questions else 2)


def require_mappable(request: MapRequest, holes: Array, horizons: int) -> None:
    """Refuse too large a grid now, not after the surfaces have been fitted."""
    if len(located := holes[np.isfinite(holes).all(axis=1)]):
        request.grid_around(located, 4 * (_band_count(horizons, False) + horizons))


def map_surfaces(
    surfaces: Surfaces,
    request: MapRequest | None = None,
    questions: Questions | None = None,
    progress: Progress | None = None,
) -> GroundMaps:
    request, progress = request or MapRequest(), progress or Progress()
    names = surfaces.picks.names
    band_count = _band_count(len(names), bool(questions))
    # By the holes alone: an edited pick must not change the area that volumes are taken over.
    area = request.area_around(surfaces.picks.xy, 4 * (band_count + len(names)), progress)

    def evaluate(points: Array, part: Progress) -> list[Array]:
        column = surfaces.at(points, part.part(0, 0.6 if questions else 1))
        bands = [column.ground.mean, *(level.mean for level in column.levels)]
        bands += [np.sqrt(level.variance) for level in column.levels]
        if questions:
            answers = chances(
                surfaces, column, questions.thickness, questions.level, part.part(0.6, 1)
            )
            bands += list(answers.reshape(-1, len(points)))
        return bands

    bands = area.evaluate(evaluate, band_count, np.float32, progress)
    levels, sd, *answers = bands[1:].reshape(-1, len(names), *area.grid.shape)
    units = [unit_name(name) for name in names]
    return GroundMaps(
        surfaces,
        Raster(area.grid, ["Ground level"], bands[:1]),
        Raster(area.grid, names, levels),
        Raster(area.grid, names, sd),
        [Raster(area.grid, units, answer) for answer in answers],
    )
