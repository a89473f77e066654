"""Bringing the holes of many files into one CRS."""

import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import QgsApplication, QgsCoordinateReferenceSystem
from scipy.spatial import cKDTree

from ...algorithms.core.errors import CptError
from ...algorithms.core.grid import looks_like_degrees
from ...algorithms.core.progress import Progress
from ...algorithms.core.table import Array
from ...algorithms.io.readers.crs_names import epsg_code, squeezed
from ...algorithms.io.readers.files import Delivery
from ...algorithms.io.readers.record import Hole, Problem, Severity
from .working_crs import LONGITUDE_LATITUDE, WorkingCrs, reproject

# Projections are used some way past their official bounds, offshore most of all. In degrees.
_BEYOND_AREA = 3.0
# A hole with no CRS shares that of another if this puts it on the same site. In metres.
_SAME_SITE = 20_000.0


def place_holes(
    delivery: Delivery, fallback: Any, target: Any, context: Any
) -> tuple[WorkingCrs, Any]:
    """Move every hole into metres in one working CRS. Gives that, and the CRS for the layers."""

    def tell(holes: list[Hole], severity: Severity, message: str) -> None:
        sources = dict.fromkeys(hole.source for hole in holes)
        delivery.problems += [Problem(source, None, "", severity, message) for source in sources]

    by_name = defaultdict(list)
    for hole in delivery.holes:
        if hole.is_located:
            by_name[hole.crs].append(hole)
    groups, unknown = [], []
    for name, holes in by_name.items():
        crs = _crs_named(name)
        if name and not crs.isValid():
            tell(holes, "warning", f"The CRS '{name}' is not recognised.")
        fitting, others = _split(holes, _within_area(_positions(holes), crs, context))
        if crs.isValid():
            tell(
                others,
                "warning",
                f"The position lies outside the area of its stated CRS, '{name}'.",
            )
        groups += [(crs, fitting)] if fitting else []
        unknown += others
    if fallback.isValid() and unknown:
        fitting, others = _split(unknown, _within_area(_positions(unknown), fallback, context))
        tell(fitting, "note", f"The position is taken to be in {fallback.authid()}, as CRS says.")
        groups += [(fallback, fitting)] if fitting else []
        unknown = others
        tell(others, "warning", f"The position lies outside the area of {fallback.authid()} (CRS).")

    if not groups:
        if target.isValid() and unknown:
            raise CptError(
                "No file has a usable CRS to reproject from. Set CRS as well as TARGET_CRS."
            )
        if unknown and looks_like_degrees(_positions(unknown)):
            raise CptError(
                "The positions look like longitude and latitude. Set CRS, to EPSG:4326 say."
            )
        tell(
            unknown,
            "warning",
            "No CRS is known, so the layers have none. Set CRS to give them one.",
        )
        return WorkingCrs(target, 1.0, context), target
    sizes = Counter[int]()
    for crs, holes in groups:
        sizes[next(i for i, (other, _) in enumerate(groups) if other == crs)] += len(holes)
    usual_crs, usual_holes = groups[sizes.most_common(1)[0][0]]
    target = target if target.isValid() else usual_crs
    working = WorkingCrs.around(
        reproject(_positions(usual_holes), usual_crs, target, context), target, context, Progress()
    )
    for crs, holes in groups:
        _move(holes, working.to_metres(_positions(holes), crs))
        if crs != target:
            tell(
                holes,
                "note",
                f"The position was reprojected from {crs.authid()} to {target.authid()}.",
            )

    for crs, holes in groups:
        placed = _positions([hole for hole in holes if hole.is_located])
        if unknown and len(placed):
            guess = working.to_metres(_positions(unknown), crs)
            near = cKDTree(placed).query(np.nan_to_num(guess, nan=1e12))[0] < _SAME_SITE
            adopted, unknown = _split(unknown, near)
            _move(adopted, guess[near])
            tell(
                adopted,
                "note",
                f"No CRS is stated. {crs.authid()} puts it among the others, and is used.",
            )
    reason = (
        f"it does not fit {fallback.authid()}. Check it in the file"
        if fallback.isValid()
        else "its CRS is unknown. Set CRS"
    )
    tell(unknown, "error", f"The position was left out, since {reason}.")
    _move(unknown, np.full((len(unknown), 2), np.nan))
    return working, target


def _positions(holes: list[Hole]) -> Array:
    return np.array([(hole.x, hole.y) for hole in holes]).reshape(-1, 2)


def _move(holes: list[Hole], xy: Array) -> None:
    for hole, (x, y) in zip(holes, xy.tolist(), strict=True):
        hole.x, hole.y = x, y


def _split(holes: list[Hole], marked: Array) -> tuple[list[Hole], list[Hole]]:
    return list(compress(holes, marked)), list(compress(holes, ~marked))


def _crs_named(name: str) -> Any:
    """Only codes reach QGIS: given free text, it would also open files and addresses."""
    code = epsg_code(name)
    if name and not code:
        path = Path(QgsApplication.srsDatabaseFilePath()).as_uri()
        with closing(sqlite3.connect(f"{path}?mode=ro", uri=True)) as database:
            query = "SELECT description, auth_id FROM tbl_srs WHERE auth_name = 'EPSG'"
            codes = {squeezed(title): number for title, number in database.execute(query)}
        code = codes.get(squeezed(name))
    crs = QgsCoordinateReferenceSystem(f"EPSG:{code}") if code else QgsCoordinateReferenceSystem()
    return crs.horizontalCrs() if crs.isValid() else crs


def _within_area(xy: Array, crs: Any, context: Any) -> Array:
    if not crs.isValid() or crs.bounds().isEmpty():
        return np.full(len(xy), crs.isValid())
    longitude, latitude = reproject(
        xy, crs, QgsCoordinateReferenceSystem(LONGITUDE_LATITUDE), context
    ).T
    area = crs.bounds()
    width = (area.xMaximum() - area.xMinimum()) % 360 or 360
    eastward = (longitude - area.xMinimum() + _BEYOND_AREA) % 360
    return np.asarray(
        (eastward <= width + 2 * _BEYOND_AREA)
        & (np.abs(longitude) <= 360)
        & (latitude >= area.yMinimum() - _BEYOND_AREA)
        & (latitude <= area.yMaximum() + _BEYOND_AREA)
    )
