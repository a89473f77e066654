"""Kriging of levels, which must work from however few holes there are."""

import numpy as np
from scipy.spatial import cKDTree

from ..progress import Progress
from ..table import Array, Sampler
from .fitting import Constraints
from .kriging import Kriging, KrigingOptions, build_kriging, fit_kriging, validate
from .observations import Observations, distinct_positions, supports
from .variogram import Variogram

LEVELS_TO_FIT = 6
# With too few levels to measure it, a surface is taken to vary by this much at least, in metres.
ASSUMED_RELIEF = 1.5
_LEVELS_FOR_DIP = 12
# The ground has quays and banks, at which a smooth model would overshoot.
_ROUGH_MODELS = ("spherical", "exponential")


class LevelModels:
    """Variograms for the surfaces of one site. Each surface bends to meet its own levels."""

    def __init__(self, holes: Array) -> None:
        places = holes[distinct_positions(holes)[0]]
        spacing = np.median(cKDTree(places).query(places, [2])[0]) if len(places) > 1 else 1.0
        self._fixed = Constraints(nugget_range=float(spacing))
        self._reach = float(np.linalg.norm(np.ptp(holes, axis=0))) or 1.0

    def assumed(self, data: Observations) -> Variogram:
        least = ASSUMED_RELIEF**2 if len(data) < LEVELS_TO_FIT else 1e-6
        sill, bend = max(float(data.values.var()), least), self._fixed.nugget_range
        return Variogram("exponential", 0.1 * sill, 1.2 * sill, self._reach, nugget_range=bend)

    def fitted(
        self, data: Observations, models: tuple[str, ...], progress: Progress
    ) -> tuple[Variogram, str]:
        """The variogram and the drift."""
        assumed, drift = self.assumed(data), "none"
        if len(data) < LEVELS_TO_FIT:
            return assumed, drift
        # A dip is carried far beyond the holes, so they must spread both ways and demand it.
        if len(data) >= _LEVELS_FOR_DIP and supports(data, "linear", tolerance=0.05):
            level, dipping = (
                validate(build_kriging(data, assumed, trial), progress.part(0, 0)).rmse
                for trial in ("none", "linear")
            )
            drift = "linear" if dipping < 0.98 * level else "none"
        options = KrigingOptions(models, drift, fixed=self._fixed)
        return fit_kriging(data, options, progress).kriging.variogram, drift


def krige_ground(xy: Array, levels: Array, progress: Progress) -> Kriging | None:
    """None where no hole has both a position and a ground level."""
    located = np.isfinite(xy).all(axis=1)
    data = Observations.of(xy, levels).cleaned(Progress())
    if not len(data):
        return None
    return build_kriging(data, *LevelModels(xy[located]).fitted(data, _ROUGH_MODELS, progress))


def ground_at(
    points: Array, dem: Sampler | None, kriged: Kriging | None, progress: Progress
) -> tuple[Array, Array]:
    """The level and its variance: from the DEM where it has one, else kriged, else NaN."""
    level = dem(points) if dem else np.full(len(points), np.nan)
    variance, missing = np.zeros(len(points)), np.isnan(level)
    if kriged and missing.any():
        level[missing], variance[missing] = kriged.predict(points[missing], progress=progress)
    return level, variance
