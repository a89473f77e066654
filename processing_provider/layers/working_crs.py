"""Metres on the ground, whatever a layer's CRS."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsDistanceArea,
    QgsLineString,
    QgsPointXY,
    QgsUnitTypes,
)

from ...algorithms.core.errors import CptError
from ...algorithms.core.grid import looks_like_degrees
from ...algorithms.core.progress import Progress
from ...algorithms.core.table import Array, over_runs, run_starts
from ...algorithms.core.translation import tr
from ...algorithms.io.metric_crs import MetricCrs, metric_crs


def reproject(xy: Array, source: Any, target: Any, context: Any) -> Array:
    """Points that cannot be reprojected become NaN. Without both CRSs, nothing changes."""
    if not (source.isValid() and target.isValid() and len(xy)) or source == target:
        return xy
    transform = QgsCoordinateTransform(source, target, context)
    starts = run_starts(*xy.T)
    places = np.full((len(starts), 2), np.nan)
    known = np.flatnonzero(np.isfinite(xy[starts]).all(axis=1))
    line = QgsLineString(*xy[starts[known]].T.tolist())
    try:
        line.transform(transform)
        places[known] = np.frombuffer(bytes(line.asWkb()), offset=9).reshape(-1, 2)
    except QgsCsException:
        for row in known:
            with suppress(QgsCsException):
                places[row] = list(transform.transform(QgsPointXY(*xy[starts[row]].tolist())))
    places[~np.isfinite(places).all(axis=1)] = np.nan
    return over_runs(places, starts, len(xy))


def or_none(crs: Any) -> Any:
    """The science has None where QGIS has an invalid CRS."""
    return crs if crs.isValid() else None


def or_invalid(crs: Any) -> Any:
    return QgsCoordinateReferenceSystem() if crs is None else crs


@dataclass(frozen=True)
class QgisProjections:
    """`Projections` by QGIS, with the datum transformations of the project's transform context."""

    context: Any

    def from_epsg(self, code: int) -> Any:
        crs = QgsCoordinateReferenceSystem(f"EPSG:{code}")
        return or_none(crs.horizontalCrs()) if crs.isValid() else None

    def identifier(self, crs: Any) -> str:
        return str(crs.authid())

    def metres_per_unit(self, crs: Any) -> float | None:
        if crs.isGeographic():
            return None
        return float(QgsUnitTypes.fromUnitToUnitFactor(crs.mapUnits(), Qgis.DistanceUnit.Meters))

    def reproject(self, xy: Array, source: Any, target: Any) -> Array:
        return reproject(xy, source, target, self.context)

    def ground_distance(self, start: Array, end: Array, crs: Any) -> float:
        ruler = QgsDistanceArea()
        ruler.setSourceCrs(crs, self.context)
        ruler.setEllipsoid(crs.ellipsoidAcronym() or "WGS84")
        try:
            length = ruler.measureLine(QgsPointXY(*start.tolist()), QgsPointXY(*end.tolist()))
        except QgsCsException:
            return math.nan
        return float(length) if ruler.willUseEllipsoid() else math.nan


@dataclass(frozen=True)
class WorkingCrs:
    """The projected CRS that maps are made in, and how many metres its unit is."""

    crs: Any
    metres: float
    context: Any

    @classmethod
    def around(cls, xy: Array, crs: Any, context: Any, progress: Progress) -> WorkingCrs:
        """The one for points in `crs`: that CRS if its distances are true, or else a UTM zone."""
        if not crs.isValid():
            if looks_like_degrees(xy):
                raise CptError(
                    tr(
                        "The layer has no CRS, and its coordinates look like longitude and "
                        "latitude. Assign its CRS (Layer > Set CRS of Layer, or CRS when "
                        "importing)."
                    )
                )
            if np.isfinite(xy).all(axis=1).any():
                progress.warn(tr("The layer has no CRS. Its coordinates are taken as metres."))
            return cls(crs, 1.0, context)
        working = cls.of(metric_crs(xy, crs, QgisProjections(context)), context)
        if working.crs != crs:
            progress.note(
                tr(
                    "Distances in {crs} are not true, so maps are made in {description}.",
                    crs=crs.authid(),
                    description=working.crs.description(),
                )
            )
        return working

    @classmethod
    def of(cls, metric: MetricCrs[Any], context: Any) -> WorkingCrs:
        return cls(or_invalid(metric.crs), metric.metres, context)

    def to_metres(self, xy: Array, crs: Any) -> Array:
        return reproject(xy, crs, self.crs, self.context) * self.metres

    def from_metres(self, xy: Array, crs: Any) -> Array:
        return reproject(xy / self.metres, self.crs, crs, self.context)

    def box_from(self, box: Any, crs: Any) -> Any:
        if not (crs.isValid() and self.crs.isValid()):
            return box
        try:
            return QgsCoordinateTransform(crs, self.crs, self.context).transformBoundingBox(box)
        except QgsCsException as error:
            raise CptError(
                tr("The extent does not fit {crs}. Give its CRS.", crs=crs.authid())
            ) from error
