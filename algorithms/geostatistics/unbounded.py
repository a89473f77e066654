"""Kriging with the linear and power models, which PyKrige solves."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from ..core.optional import require
from ..core.parallel import blocks, map_jobs
from ..core.progress import Progress
from ..core.table import Array
from ..core.translation import tr
from .fitting import Constraints, residuals
from .observations import Observations, Trend
from .sample_variogram import fit_sills, sample_variogram, usual_cutoff
from .variogram import Variogram, isotropic

# Blocks are large, since PyKrige sets its whole system up again for each.
_BLOCK_VALUES = 1_000_000


def fit_unbounded(
    data: Observations, model: str, drift: str, fixed: Constraints, progress: Progress
) -> Variogram:
    """A linear or power model, by weighted least squares on the sample variogram."""
    ratio = fixed.ratio or 1.0
    points = isotropic(data.points, fixed.azimuth, ratio)
    reach = fixed.range or usual_cutoff(points)
    sample = sample_variogram(points, residuals(data, drift), progress=progress)
    if len(sample.pairs) < 2:
        sample = sample_variogram(points, residuals(data, drift), cutoff=3 * usual_cutoff(points))
    exponents = (
        [1.0]
        if model == "linear"
        else [fixed.exponent]
        if fixed.exponent
        else np.arange(0.1, 1.95, 0.05)
    )
    fits = [(*fit_sills([sample], [(sample.distance / reach) ** e]), float(e)) for e in exponents]
    _, nugget, rise, exponent = min(fits)
    fitted = Variogram(
        model, nugget, fixed.partial_sill or rise, reach, fixed.azimuth, ratio, exponent=exponent
    )
    return fitted if fixed.nugget is None else replace(fitted, nugget=fixed.nugget)


class UnboundedKriging:
    """Universal kriging from all points, for a variogram with no sill."""

    def __init__(self, data: Observations, variogram: Variogram, drift: str) -> None:
        self.data, self.variogram, self.drift = data, variogram, drift
        self._trend = Trend(data, drift)
        self._origin = data.points.mean(axis=0)
        self._points = variogram.scaled(data.points - self._origin)
        self._terms = self._trend.terms(data.points, data.covariates)
        self._has_drift = self._terms.shape[1] > 1
        self._pykrige = require("pykrige", tr("The {model} model", model=variogram.model))

    @cached_property
    def _peer(self) -> Any:
        parameters = {
            "scale": self.variogram.partial_sill,
            "exponent": self.variogram.exponent,
            "nugget": self.variogram.nugget,
        }
        drifts = {"drift_terms": ["specified"], "specified_drift": list(self._terms.T[1:])}
        return self._pykrige.UniversalKriging(
            *self._points.T,
            self.data.values,
            "power",
            parameters,
            **(drifts if self._has_drift else {}),
        )

    def predict(
        self, targets: Array, covariates: Array | None = None, progress: Progress | None = None
    ) -> tuple[Array, Array]:
        """The mean and variance at each target."""
        scaled, terms = (
            self.variogram.scaled(targets - self._origin),
            self._trend.terms(targets, covariates),
        )

        peer = self._peer

        def solve(rows: slice) -> Array:
            drift = list(terms[rows].T[1:].copy()) if self._has_drift else None
            return np.array(peer.execute("points", *scaled[rows].T, specified_drift_arrays=drift))

        jobs = blocks(len(targets), max(_BLOCK_VALUES // len(self.data), 2000))
        mean, variance = np.concatenate(map_jobs(solve, jobs, progress or Progress()), axis=1)
        return mean, np.maximum(variance, 0.0)

    def leave_one_out(self, progress: Progress | None = None) -> tuple[Array, Array]:
        """From the inverse of the kriging matrix, which PyKrige does not offer."""
        count, extra = self._terms.shape
        gamma = self.variogram.semivariance(
            cdist(self._points, self._points) * self.variogram.range
        )
        system = np.block(
            [[-gamma / self.variogram.sill, self._terms], [self._terms.T, np.zeros((extra, extra))]]
        )
        inverse = np.linalg.inv(system)[:count, :count]
        return self.data.values - inverse @ self.data.values / np.diag(
            inverse
        ), self.variogram.sill / np.diag(inverse)
