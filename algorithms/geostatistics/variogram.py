"""Bounded variogram models, in PyKrige's conventions, and the sample variogram."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..errors import CptError
from ..parallel import blocks, map_jobs
from ..progress import Progress
from ..table import Array

MODELS = ("spherical", "exponential", "gaussian")


def correlation(model: str, lag: Array) -> Array:
    """The correlation at lags given as shares of the range. It overwrites `lag`."""
    if model == "spherical":
        np.minimum(lag, 1.0, out=lag)
        result = lag * lag
        result *= 0.5
        result -= 1.5
        result *= lag
        result += 1.0
        return np.asarray(result)
    if model == "gaussian":
        lag *= lag
    lag *= -3.0 if model == "exponential" else -49 / 16
    # Correlations near underflow make matrix products very slow.
    np.maximum(lag, -100.0, out=lag)
    return np.asarray(np.exp(lag, out=lag))


@dataclass(frozen=True)
class Variogram:
    """The total sill is nugget + partial_sill. `range` is the practical one, along `azimuth`.

    Across the azimuth (degrees clockwise from north) the range is `ratio` times shorter. With a
    `nugget_range`, the nugget builds up over that distance, so a surface bends to meet its data.
    """

    model: str
    nugget: float
    partial_sill: float
    range: float
    azimuth: float = 0.0
    ratio: float = 1.0
    nugget_range: float = 0.0

    def __post_init__(self) -> None:
        if not (self.range > 0 and min(self.nugget, self.partial_sill) >= 0 and self.sill > 0):
            raise CptError("A variogram needs a positive range, and a nugget or a partial sill.")

    @property
    def sill(self) -> float:
        return self.nugget + self.partial_sill

    def scaled(self, points: Array) -> Array:
        """Coordinates in which the model is isotropic, with a range of 1."""
        return isotropic(points, self.azimuth, self.ratio) / self.range

    def covariance(self, lag: Array) -> Array:
        """The covariance at distances between scaled points. It overwrites `lag`."""
        share = self.nugget_range / self.range
        has_near = bool(self.nugget) and lag.size > 0 and lag.min() <= share
        if has_near:
            near = np.flatnonzero(lag <= share)
            nugget = self.nugget * nugget_correlation(lag.ravel()[near], share)
        result = correlation(self.model, lag)
        result *= self.partial_sill
        if has_near:
            result.ravel()[near] += nugget
        return result

    def semivariance(self, distance: Array) -> Array:
        return self.sill - self.covariance(distance / self.range)

    def describe(self) -> str:
        text = (
            f"{self.model}, nugget {self.nugget:.4g}, partial sill {self.partial_sill:.4g} "
            f"(total sill {self.sill:.4g}), practical range {self.range:.4g} m"
        )
        if self.ratio != 1:
            text += f" along azimuth {self.azimuth:g}° and {self.range / self.ratio:.4g} m across"
        return text


def nugget_correlation(distance: Array, nugget_range: float) -> Array:
    if nugget_range:
        return correlation("spherical", distance / nugget_range)
    return np.asarray(distance == 0, dtype=float)


def isotropic(points: Array, azimuth: float, ratio: float) -> Array:
    if ratio == 1:
        return points
    sine, cosine = math.sin(math.radians(azimuth)), math.cos(math.radians(azimuth))
    x, y = points[:, 0], points[:, 1]
    return np.column_stack([x * sine + y * cosine, (x * cosine - y * sine) * ratio, points[:, 2:]])


@dataclass(frozen=True)
class SampleVariogram:
    pairs: Array
    distance: Array
    semivariance: Array


def sample_variogram(
    points: Array, values: Array, lag_count: int = 15, progress: Progress | None = None
) -> SampleVariogram:
    """Equal lags up to a third of the bounding box's diagonal, as is usual."""
    width = float(np.linalg.norm(np.ptp(points, axis=0))) / 3 / lag_count

    def sums(rows: slice) -> Array:
        distance = cdist(points[rows], points[rows.start :])
        is_new = np.arange(rows.start, len(points)) > np.arange(rows.start, rows.stop)[:, None]
        first, second = np.nonzero(is_new & (distance <= width * lag_count))
        apart = distance[first, second]
        lag = np.clip(np.ceil(apart / width).astype(int) - 1, 0, lag_count - 1)
        halves = (values[rows][first] - values[rows.start :][second]) ** 2 / 2
        return np.array([np.bincount(lag, w, lag_count) for w in (None, apart, halves)])

    jobs = blocks(len(points), max(500_000 // len(points), 1))
    pairs, distance, semivariance = np.sum(map_jobs(sums, jobs, progress or Progress()), axis=0)
    used = pairs > 0
    return SampleVariogram(
        pairs[used], distance[used] / pairs[used], semivariance[used] / pairs[used]
    )
