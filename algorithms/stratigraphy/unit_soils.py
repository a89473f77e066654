"""What each unit's readings look like: one soil that stiffens with depth, and lenses of others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.table import Array
from .profiles import BIN, Profiles, stress_term

# No soil is more even than this, in ln qc and in ln (fs / qc).
_MIN_SCATTER = (0.12, 0.1)
# qc grows with stress to a power between these: 0 in stiff clay, 0.5 in sand, 1 in soft clay.
_STRESS_EXPONENTS = (0.0, 1.0)
# The trend stops at the depth that this share of a unit's bins lie above.
_TREND_SHARE = 0.9
# Any unit may have some lenses. With more than this, they should be a unit themselves.
_LENS_SHARES = (0.01, 0.35)


@dataclass(frozen=True)
class UnitSoils:
    """Each array has a value per unit.

    Resistance is normal about `base + exponent * stress`. Given its excess over that, friction is
    normal about `friction + coupling * excess`. Readings without friction use the first part only.
    The trend stops at `highest_stress`: carried on, it would let soft soil claim stiff soil below.
    """

    base: Array
    exponent: Array
    highest_stress: Array
    resistance_variance: Array
    friction: Array
    coupling: Array
    friction_variance: Array
    lens_share: Array

    @classmethod
    def fit(cls, profiles: Profiles, units: Array, count: int) -> UnitSoils:
        """From bins already given to units. Lenses count for less with each pass."""
        size = int(profiles.end.max())
        per_depth = np.bincount(units * size + profiles.index, minlength=count * size)
        above = per_depth.reshape(count, size).cumsum(axis=1)
        highest = stress_term(BIN * ((above < _TREND_SHARE * above[:, -1:]).sum(axis=1) + 0.5))
        soils = _weighted_fit(profiles, units, count, highest, np.ones(len(units)))
        for _ in range(2):
            density = soils.own_density(
                units, profiles.resistance, profiles.friction, profiles.stress
            )
            own = density / (
                density + np.maximum(soils.lens_share[units], 0.1) * profiles.background
            )
            soils = _weighted_fit(profiles, units, count, highest, own)
        return soils

    def own_density(self, units: Array, resistance: Array, friction: Array, stress: Array) -> Array:
        """The density of each unit's main soil, times its share. `units` broadcasts."""
        stress = np.minimum(stress, self.highest_stress[units])
        excess = resistance - self.base[units] - self.exponent[units] * stress
        misfit = friction - self.friction[units] - self.coupling[units] * excess
        of_friction = misfit**2 / self.friction_variance[units]
        of_friction += np.log(2 * np.pi * self.friction_variance)[units]
        exponent = excess**2 / self.resistance_variance[units]
        exponent += np.where(np.isnan(friction), 0.0, of_friction)
        scale = (1 - self.lens_share) / np.sqrt(2 * np.pi * self.resistance_variance)
        return np.asarray(scale[units] * np.exp(-0.5 * np.minimum(exponent, 150.0)))

    def log_density(
        self, units: Array, resistance: Array, friction: Array, stress: Array, background: Array
    ) -> Array:
        """Of readings in these units, with lenses drawn from the site's `background`."""
        own = self.own_density(units, resistance, friction, stress)
        return np.asarray(np.log(own + self.lens_share[units] * background))


def _weighted_fit(
    profiles: Profiles, units: Array, count: int, highest: Array, weight: Array
) -> UnitSoils:
    def regress(x: Array, y: Array, w: Array, prior: float, limits: tuple[float, float]) -> Array:
        """Each unit's intercept, slope and residual variance."""
        wx, wy = w * x, w * y
        total = np.bincount(units, w, count) + 1e-9
        mean_x, mean_y, xx, xy, yy = (
            np.bincount(units, term, count) / total for term in (wx, wy, wx * x, wx * y, wy * y)
        )
        xx, xy, yy = xx - mean_x**2, xy - mean_x * mean_y, yy - mean_y**2
        # Where x hardly varies, the slope stays near its prior value.
        slope = np.clip((xy + 0.002 * prior) / (xx + 0.002), *limits)
        variance = yy - 2 * slope * xy + slope**2 * xx
        return np.array([mean_y - slope * mean_x, slope, variance + 1 / (total + 1)])

    stress, resistance = np.minimum(profiles.stress, highest[units]), profiles.resistance
    base, exponent, variance = regress(stress, resistance, weight, 0.5, _STRESS_EXPONENTS)
    excess = resistance - base[units] - exponent[units] * stress
    known = np.isfinite(profiles.friction)
    values = np.where(known, profiles.friction, 0.0)
    friction, coupling, scatter = regress(excess, values, weight * known, 0.0, (-1.5, 1.0))
    # A unit that no sleeve has met gets a friction ratio of 1.5%, give or take a lot.
    friction[np.bincount(units, known, count) == 0] = np.log(0.015)
    in_lenses = np.bincount(units, 1 - weight, count) / np.maximum(
        np.bincount(units, None, count), 1
    )
    return UnitSoils(
        base,
        exponent,
        highest,
        variance + _MIN_SCATTER[0] ** 2,
        friction,
        coupling,
        scatter + _MIN_SCATTER[1] ** 2,
        np.clip(in_lenses, *_LENS_SHARES),
    )
