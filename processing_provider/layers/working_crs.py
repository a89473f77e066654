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

LONGITUDE_LATITUDE = "EPSG:4326"
# Web Mercator stretches distances by far more than this, and national grids by far less.
_MOST_DISTORTION = 0.01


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


@dataclass(frozen=True)
class WorkingCrs:
    """The projected CRS that maps are made in, and how many metres its unit is."""

    crs: Any
    metres: float
    context: Any

    @classmethod
    def around(cls, xy: Array, crs: Any, context: Any, progress: Progress) -> WorkingCrs:
        known = xy[np.isfinite(xy).all(axis=1)]
        if not len(known):
            return cls(crs, 1.0, context)
        if not crs.isValid():
            if looks_like_degrees(known):
                raise CptError(
                    "The layer has no CRS, and its coordinates look like longitude and latitude. "
                    "Assign its CRS (Layer > Set CRS of Layer, or CRS when importing)."
                )
            progress.warn("The layer has no CRS. Its coordinates are taken as metres.")
            return cls(crs, 1.0, context)
        centre = np.median(known[:: len(known) // 5000 + 1], axis=0)[None]
        metres = QgsUnitTypes.fromUnitToUnitFactor(crs.mapUnits(), Qgis.DistanceUnit.Meters)
        if (
            not crs.isGeographic()
            and not _distortion(centre[0], crs, metres, context) > _MOST_DISTORTION
        ):
            return cls(crs, metres, context)
        longitude, latitude = reproject(
            centre, crs, QgsCoordinateReferenceSystem(LONGITUDE_LATITUDE), context
        )[0]
        if not (abs(longitude) <= 360 and abs(latitude) <= 90):
            raise CptError(
                f"The coordinates do not fit the layer's CRS, {crs.authid()}. Correct its CRS."
            )
        zone = int((longitude + 180) // 6) % 60 + 1
        utm = QgsCoordinateReferenceSystem(f"EPSG:{(32600 if latitude >= 0 else 32700) + zone}")
        progress.note(
            f"Distances in {crs.authid()} are not true, so maps are made in {utm.description()}."
        )
        return cls(utm, 1.0, context)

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
            raise CptError(f"The extent does not fit {crs.authid()}. Give its CRS.") from error


def _distortion(point: Array, crs: Any, metres: float, context: Any) -> float:
    ruler = QgsDistanceArea()
    ruler.setSourceCrs(crs, context)
    ruler.setEllipsoid(crs.ellipsoidAcronym() or "WGS84")
    step = 100 / metres
    try:
        length = ruler.measureLine(
            QgsPointXY(*point.tolist()), QgsPointXY(*(point + step).tolist())
        )
    except QgsCsException:
        return math.nan
    return float(abs(length / math.hypot(100, 100) - 1)) if ruler.willUseEllipsoid() else math.nan
