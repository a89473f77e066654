"""Choosing a CRS in which distances are true, whichever library does the reprojecting."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from ..core.errors import CptError
from ..core.table import Array
from ..core.translation import tr

Crs = TypeVar("Crs")

# The EPSG code of WGS 84, in degrees
LONGITUDE_LATITUDE = 4326
# WGS 84's UTM zones are numbered on from these EPSG codes.
UTM_NORTH, UTM_SOUTH = 32600, 32700
# Web Mercator stretches distances by far more than this share, and national grids by far less.
_MAXIMUM_DISTORTION = 0.01
# Metres east and north over which the scale is measured: short enough for it to be constant.
_STEP = 100.0
# This many points place a site's centre well enough to choose a zone.
_CENTRE_SAMPLE = 5000


class Projections(Protocol[Crs]):
    """A library of CRSs: QGIS with the project's datum transformations, or else pyproj.

    Points are rows of east and north (or longitude and latitude), in their CRS's own unit.
    """

    def from_epsg(self, code: int) -> Crs | None:
        """The horizontal part of the CRS with this code, or None if there is no such thing."""

    def identifier(self, crs: Crs) -> str:
        """Its authority and code, such as "EPSG:28992"."""

    def metres_per_unit(self, crs: Crs) -> float | None:
        """None if maps cannot be made in its unit, as with degrees."""

    def reproject(self, xy: Array, source: Crs, target: Crs) -> Array:
        """The points in `target`, with NaN for those that cannot be reprojected."""

    def ground_distance(self, start: Array, end: Array, crs: Crs) -> float:
        """Metres between two points along the ellipsoid, or NaN if that cannot be told."""


@dataclass(frozen=True)
class MetricCrs(Generic[Crs]):
    """A CRS, or None if it is unknown. Its coordinates times `metres` are metres on the ground."""

    crs: Crs | None
    metres: float = 1.0


def metric_crs(xy: Array, crs: Crs, projections: Projections[Crs]) -> MetricCrs[Crs]:
    """For points in `crs`: that CRS if its distances are true there, or else their UTM zone."""
    known = xy[np.isfinite(xy).all(axis=1)]
    if not len(known):
        return MetricCrs(crs)
    centre = np.median(known[:: len(known) // _CENTRE_SAMPLE + 1], axis=0)
    if metres := projections.metres_per_unit(crs):
        length = projections.ground_distance(centre, centre + _STEP / metres, crs)
        if not abs(length / math.hypot(_STEP, _STEP) - 1) > _MAXIMUM_DISTORTION:
            return MetricCrs(crs, metres)
    longitude, latitude = in_degrees(centre[None], crs, projections)[0]
    if not (abs(longitude) <= 360 and abs(latitude) <= 90):
        raise CptError(
            tr(
                "The coordinates do not fit the layer's CRS, {identifier}. Correct its CRS.",
                identifier=projections.identifier(crs),
            )
        )
    zone = int((longitude + 180) // 6) % 60 + 1
    return MetricCrs(projections.from_epsg((UTM_NORTH if latitude >= 0 else UTM_SOUTH) + zone))


def in_degrees(xy: Array, crs: Crs, projections: Projections[Crs]) -> Array:
    """Points in `crs` as rows of WGS 84 longitude and latitude."""
    degrees = projections.from_epsg(LONGITUDE_LATITUDE)
    if degrees is None:
        raise CptError(tr("PROJ's database of CRSs, proj.db, cannot be read. Reinstall PROJ."))
    return projections.reproject(xy, crs, degrees)
