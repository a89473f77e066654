"""Kriging with values that are known only to lie within bounds."""

from dataclasses import replace

import numpy as np
from scipy.special import erfcx

from ..progress import Progress
from ..table import Array
from .kriging import Kriging, build_kriging
from .observations import Observations
from .variogram import Variogram

_ROUNDS = 10
_DAMPING = 0.6


def krige_with_bounds(
    data: Observations, side: Array, variogram: Variogram, drift: str, progress: Progress
) -> Kriging:
    """`side` is 1 where the truth lies above the value, -1 where below, and 0 where it is measured.

    By expectation propagation: each bound becomes the measurement, with an error, that has the
    same effect on what the other points predict there. A bound that they already respect has none.
    """
    bounded = np.flatnonzero(side)
    sign, limit = side[bounded], data.values[bounded]
    least = 1e-4 / variogram.sill
    precision = np.full(len(bounded), least)
    weighted = precision * limit
    for _ in range(_ROUNDS if len(bounded) else 0):
        kriging = build_kriging(_as_measured(data, bounded, precision, weighted), variogram, drift)
        mean, variance = (values[bounded] for values in kriging.leave_one_out(progress.part(0, 0)))
        sd = np.sqrt(np.maximum(variance, 1e-8))
        margin = np.clip(sign * (mean - limit) / sd, -1e3, 20)
        hazard = np.sqrt(2 / np.pi) / erfcx(-margin / np.sqrt(2))
        shrink = np.clip(hazard * (hazard + margin), 1e-12, 1 - 1e-6)
        new_precision = np.maximum(shrink / (1 - shrink) / sd**2, least)
        new_value = mean + sign * sd / np.maximum(hazard + margin, 1e-3)
        precision += _DAMPING * (new_precision - precision)
        weighted += _DAMPING * (new_precision * new_value - weighted)
        progress.check()
    return build_kriging(_as_measured(data, bounded, precision, weighted), variogram, drift)


def _as_measured(
    data: Observations, rows: Array, precision: Array, weighted: Array
) -> Observations:
    values, errors = data.values.copy(), data.errors.copy()
    values[rows], errors[rows] = weighted / precision, 1 / precision
    return replace(data, values=values, errors=errors)
