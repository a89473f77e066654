"""Design parameters by the correlations in Robertson and Cabal's guide, each where it holds."""

from collections.abc import Callable

import numpy as np

from ..core.fields import CORRELATIONS as CORRELATIONS
from ..core.table import Array, Columns
from .normalise import ATMOSPHERE, positive

DEFAULT_NKT = 14.0
# Soil with a higher Ic is taken as undrained and fine-grained.
FINE_GRAINED = 2.6


def correlate(columns: Columns, wanted: tuple[str, ...], nkt: float | Array) -> Columns:
    ic, qtn, qt_norm = columns["ic"], columns["qtn"], columns["qt_norm"]
    qn = positive(columns["qn"])

    def fine(values: Array) -> Array:
        return np.where(ic > FINE_GRAINED, values, np.nan)

    def coarse(values: Array) -> Array:
        return np.where(ic <= FINE_GRAINED, values, np.nan)

    def stiffness() -> Array:
        return np.asarray(10 ** (0.55 * ic + 1.68))

    formulas: dict[str, Callable[[], Array]] = {
        "su": lambda: fine(1000 * qn / nkt),
        "ocr": lambda: fine(0.33 * qt_norm),
        "phi": lambda: coarse(17.6 + 11 * np.log10(qtn)),
        "dr": lambda: coarse(100 * np.sqrt(np.minimum(qtn / 350, 1))),
        "modulus": lambda: qn * np.where(ic > 2.2, np.minimum(qt_norm, 14), 0.0188 * stiffness()),
        "vs": lambda: np.sqrt(stiffness() * 1000 * qn / ATMOSPHERE),
    }
    return {name: formula() for name, formula in formulas.items() if name in wanted}
