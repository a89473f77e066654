"""Design parameters by the correlations in Robertson and Cabal's guide, each where it holds.

A correlation is an entry in core/field_table.py and a formula here. The formula is given the fields
that its entry is derived from, in the table's units, and the cone factor "nkt".
"""

from collections.abc import Callable

import numpy as np

from ..core.field_table import FIELDS
from ..core.fields import CORRELATIONS as CORRELATIONS
from ..core.table import Array, Columns
from .normalise import ATMOSPHERE, positive
from .soil_types import FINE_GRAINED

# A usual cone factor, for a site with no strength tests to calibrate it on
DEFAULT_NKT = 14.0

_Formula = Callable[[Columns], Array]
_FORMULAS: dict[str, _Formula] = {}


def correlate(columns: Columns, wanted: tuple[str, ...], nkt: float | Array) -> Columns:
    """The wanted correlations of interpreted readings, with NaN in soils where one fails."""

    def value_of(name: str) -> Array:
        if name not in _FORMULAS:
            return positive(columns[name]) if name == "qn" else columns[name]
        given = {source: value_of(source) for source in FIELDS[name].derived_from}
        return _FORMULAS[name](given | {"nkt": np.asarray(nkt)})

    return {name: value_of(name) for name in CORRELATIONS if name in wanted}


def _formula(name: str) -> Callable[[_Formula], _Formula]:
    return lambda formula: _FORMULAS.setdefault(name, formula)


@_formula("su")
def _undrained_shear_strength(of: Columns) -> Array:
    return np.where(of["ic"] > FINE_GRAINED, 1000 * of["qn"] / of["nkt"], np.nan)


@_formula("ocr")
def _overconsolidation_ratio(of: Columns) -> Array:
    return np.where(of["ic"] > FINE_GRAINED, 0.33 * of["qt_norm"], np.nan)


@_formula("phi")
def _friction_angle(of: Columns) -> Array:
    return np.where(of["ic"] <= FINE_GRAINED, 17.6 + 11 * np.log10(of["qtn"]), np.nan)


@_formula("dr")
def _relative_density(of: Columns) -> Array:
    return np.where(of["ic"] <= FINE_GRAINED, 100 * np.sqrt(np.minimum(of["qtn"] / 350, 1)), np.nan)


@_formula("modulus")
def _constrained_modulus(of: Columns) -> Array:
    in_fine_soil, in_coarse_soil = np.minimum(of["qt_norm"], 14), 0.0188 * _velocity_factor(of)
    return np.asarray(of["qn"] * np.where(of["ic"] > 2.2, in_fine_soil, in_coarse_soil))


@_formula("vs")
def _shear_wave_velocity(of: Columns) -> Array:
    return np.asarray(np.sqrt(_velocity_factor(of) * 1000 * of["qn"] / ATMOSPHERE))


def _velocity_factor(of: Columns) -> Array:
    return np.asarray(10 ** (0.55 * of["ic"] + 1.68))
