"""Surfaces through the picks that cross neither each other nor the ground."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import ndtr

from ..errors import CptError, counted, some_of
from ..geostatistics.bounds import krige_with_bounds
from ..geostatistics.kriging import (
    Kriging,
    Validation,
    build_kriging,
)
from ..geostatistics.levels import (
    ASSUMED_RELIEF,
    LEVELS_TO_FIT,
    LevelModels,
    ground_at,
    krige_ground,
)
from ..geostatistics.observations import Observations, distinct_positions
from ..geostatistics.variogram import MODELS
from ..progress import Progress
from ..table import Array, Sampler, filled
from .picks import ABSENT, FOUND, NOT_REACHED, PREDRILLED, Picks, require_order


@dataclass(frozen=True)
class Estimate:
    mean: Array
    variance: Array


@dataclass(frozen=True)
class Basis:
    """What a horizon is measured from: a share of the ground's level, or the horizon above."""

    label: str
    of_ground: float = 0.0
    of_above: float = 0.0

    def level(self, ground: Array, above: Array) -> Array:
        if self.of_above:
            return above
        return self.of_ground * ground if self.of_ground else np.zeros_like(ground)

    def variance(self, ground: Estimate, above: Estimate) -> Array:
        return self.of_ground**2 * ground.variance + self.of_above * above.variance


_BASES = (
    Basis("elevation"),
    Basis("elevation, half following the ground", of_ground=0.5),
    Basis("depth below ground", of_ground=1.0),
    Basis("thickness", of_above=1.0),
)


@dataclass(frozen=True)
class _Overburden:
    """The ground and the last horizon fitted, at every hole."""

    ground: Estimate
    above: Estimate

    def base(self, basis: Basis) -> Array:
        return basis.level(self.ground.mean, self.above.mean)

    def stacked(self, offset: Estimate, basis: Basis) -> _Overburden:
        return replace(self, above=_stack(offset, basis, self.ground, self.above))


@dataclass(frozen=True)
class Horizon:
    """A surface that is free to rise above the one before it. Where it does, its unit is absent."""

    name: str
    kriging: Kriging
    drift: str
    basis: Basis
    validation: Validation


@dataclass(frozen=True)
class Column:
    """The model at some points. `offsets` are what each horizon's kriging gives."""

    ground: Estimate
    offsets: list[Estimate]
    levels: list[Estimate]


@dataclass(frozen=True)
class Surfaces:
    """Without any ground level or DEM, `ground` is None and nothing limits the first horizon."""

    picks: Picks
    ground: Kriging | None
    dem: Sampler | None
    horizons: list[Horizon]

    def at(self, points: Array, progress: Progress | None = None) -> Column:
        progress, count = progress or Progress(), len(self.horizons) + 1
        ground = Estimate(*ground_at(points, self.dem, self.ground, progress.part(0, 1 / count)))
        column = Column(ground, [], [])
        for i, horizon in enumerate(self.horizons, 1):
            part = progress.part(i / count, (i + 1) / count)
            offset = Estimate(*horizon.kriging.predict(points, progress=part))
            above = column.levels[-1] if column.levels else ground
            column.offsets.append(offset)
            column.levels.append(_stack(offset, horizon.basis, ground, above))
        return column


def fit_surfaces(
    picks: Picks, dem: Sampler | None = None, progress: Progress | None = None
) -> Surfaces:
    progress = progress or Progress()
    located = np.isfinite(picks.xy).all(axis=1)
    if not located.all():
        raise CptError(f"The picks of {some_of(picks.ids[~located])} have no position.")
    places = picks.xy[distinct_positions(picks.xy)[0]]
    if len(places) < 3:
        raise CptError(
            f"Surfaces need soundings or boreholes at 3 or more places; there are {len(places)}. "
            "'Find units' (cpt:findunits) gives the layers in each one."
        )
    require_order(picks, picks.status == FOUND)
    models, no_advance = LevelModels(picks.xy), progress.part(0, 0)
    kriged = krige_ground(picks.xy, picks.ground, no_advance)
    surfaces = Surfaces(picks, kriged, dem, [])
    ground = Estimate(*ground_at(picks.xy, dem, kriged, no_advance))
    ground_left_out = _left_out(kriged, picks.xy, progress) if kriged else ground
    if dem:
        on_dem = np.isfinite(dem(picks.xy))
        _compare_with_dem(picks, ground.mean, on_dem, progress)
        ground_left_out = _choose(on_dem, ground, ground_left_out)
    known, left_out = _Overburden(ground, ground), _Overburden(ground_left_out, ground_left_out)
    for row in range(len(picks.names)):
        part = progress.part(row / len(picks.names), (row + 1) / len(picks.names))
        horizon, offset_left_out = _fit_horizon(picks, row, known, left_out, models, part)
        known = known.stacked(
            Estimate(*horizon.kriging.predict(picks.xy, progress=no_advance)), horizon.basis
        )
        left_out = left_out.stacked(offset_left_out, horizon.basis)
        scored = np.isfinite(picks.elevation[row])
        validation = Validation(
            picks.elevation[row, scored],
            left_out.above.mean[scored],
            (left_out.above.variance + filled(picks.sd[row], 0.0) ** 2)[scored],
        )
        surfaces.horizons.append(replace(horizon, validation=validation))
        part.update(1.0)
    return surfaces


def _choose(condition: Array, first: Estimate, second: Estimate) -> Estimate:
    return Estimate(
        np.where(condition, first.mean, second.mean),
        np.where(condition, first.variance, second.variance),
    )


def _stack(offset: Estimate, basis: Basis, ground: Estimate, above: Estimate) -> Estimate:
    """A horizon's level: its own, or that of the one above where its unit is absent."""
    free = Estimate(
        offset.mean + basis.level(ground.mean, above.mean),
        offset.variance + basis.variance(ground, above),
    )
    doubt = offset.variance if basis.of_above else free.variance + above.variance
    present = filled(ndtr((above.mean - free.mean) / np.sqrt(doubt + 1e-12)), 1.0)
    variance = present * free.variance + (1 - present) * above.variance
    return Estimate(np.fmin(free.mean, above.mean), variance)


def _compare_with_dem(picks: Picks, levels: Array, on_dem: Array, progress: Progress) -> None:
    if not on_dem.any():
        progress.warn("The DEM has no value at any hole. Check its CRS and extent.")
    apart = on_dem & (np.abs(levels - picks.ground) > 1.5)
    if apart.any():
        progress.warn(
            "The DEM is more than 1.5 m from the ground level of "
            f"{counted(int(apart.sum()), 'hole')} ({some_of(picks.ids[apart])}). Check that both "
            "use one datum."
        )


def _left_out(kriging: Kriging, points: Array, progress: Progress) -> Estimate:
    """What the other places predict at each point."""
    distance, nearest = cKDTree(kriging.data.points).query(points)
    is_datum = distance < 2e-3
    mean, variance = (values[nearest] for values in kriging.leave_one_out(progress.part(0, 0)))
    mean[~is_datum], variance[~is_datum] = kriging.predict(
        points[~is_datum], progress=progress.part(0, 0)
    )
    return Estimate(mean, variance)


def _fit_horizon(
    picks: Picks,
    row: int,
    known: _Overburden,
    left_out: _Overburden,
    models: LevelModels,
    progress: Progress,
) -> tuple[Horizon, Estimate]:
    level, side = _evidence(picks, row, known.above.mean)
    found, name = side == 0, picks.names[row]
    used = np.isfinite(level)
    found &= used
    if not used.any():
        raise CptError(f"'{name}' has no pick with an elevation or a bound.")
    if found.sum() < LEVELS_TO_FIT:
        progress.warn(
            f"'{name}' was found in only {counted(int(found.sum()), 'hole')}, too few to fit a "
            f"variogram. Its uncertainty assumes a relief of {ASSUMED_RELIEF:g} m or more."
        )
    errors = np.where(found, filled(picks.sd[row], 0.0) ** 2, 0.0)

    def offsets(basis: Basis, rows: Array) -> Observations:
        values = level - known.base(basis)
        return Observations.of(picks.xy[rows], values[rows], errors[rows])

    def misfit(basis: Basis) -> float:
        """Leaving a hole out also takes it from the surface that this one is measured from."""
        data = offsets(basis, found).cleaned(Progress())
        own = _left_out(build_kriging(data, models.assumed(data)), picks.xy, progress)
        predicted = own.mean + left_out.base(basis)
        return float(np.mean((predicted - level)[found] ** 2))

    bases = [basis for basis in _BASES if np.isfinite(known.base(basis)).all()]
    basis = (
        min(bases, key=misfit) if found.sum() >= LEVELS_TO_FIT else bases[0 if found.any() else -1]
    )
    fitting = offsets(basis, found if found.any() else used).cleaned(Progress())
    variogram, drift = models.fitted(fitting, MODELS, progress.part(0, 0.8))

    # A bound adds nothing at a place that has a pick or another bound.
    candidates = np.append(np.flatnonzero(found), np.flatnonzero(used & ~found))
    bounds = candidates[distinct_positions(picks.xy[candidates])[0]]
    bounds = bounds[~found[bounds]]
    limits = offsets(basis, bounds)
    if found.any():
        data = Observations.of(
            *(
                np.concatenate([getattr(fitting, n), getattr(limits, n)])
                for n in ("points", "values", "errors")
            )
        )
        kriging = krige_with_bounds(
            data, np.append(np.zeros(len(fitting)), side[bounds]), variogram, drift, progress
        )
    else:
        # Bounds alone cannot place a surface. It is drawn along them, with the assumed relief.
        kriging = build_kriging(limits, variogram, drift)
    unscored = Validation(np.empty(0), np.empty(0), np.empty(0))
    return Horizon(name, kriging, drift, basis, unscored), _left_out(kriging, picks.xy, progress)


def _evidence(picks: Picks, row: int, above: Array) -> tuple[Array, Array]:
    """Each hole's level for a horizon, and whether the truth lies at (0), above (1) or below it."""
    status, level = picks.status[row], picks.level[row]
    before = picks.elevation[row - 1] if row else picks.ground
    is_absent = (status == ABSENT) | ((status == FOUND) & (level >= before - 1e-6))
    # A hole that says nothing of a horizon still keeps it above those that it found deeper.
    deeper = np.fmax.reduce(picks.elevation[row:], axis=0)
    is_silent = np.isnan(level) & ~is_absent
    level = np.select([is_absent, is_silent], [filled(above, level), deeper], level)
    rises = is_absent | is_silent | (status == PREDRILLED)
    return level, np.select([rises, status == NOT_REACHED], [1, -1], 0)
