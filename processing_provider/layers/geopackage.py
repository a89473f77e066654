"""Outputs that are tables of a GeoPackage, which other layers and other runs may share.

Each is written under another name, and takes the place of any earlier table only once it is whole.
Everything here that writes is done in the run's turn.
"""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from osgeo import ogr
from qgis.core import QgsExpression, QgsProviderRegistry, QgsVectorLayer

from ...algorithms.core.errors import CptError, locked
from ...algorithms.core.progress import Progress
from ...algorithms.core.translation import tr
from .gdal_errors import gdal_errors, gdal_option
from .input_layers import InputLayer
from .layer_writer import Features

_UNFINISHED = "cpt_unfinished_"


def unfinished_name() -> str:
    return _UNFINISHED + secrets.token_hex(4)


class GeoPackageTable:
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path.resolve(), name
        self.key = self.path, name.lower()
        self.staged = unfinished_name()

    def holds(self, layer: InputLayer) -> bool:
        if not (layer.path and layer.path.exists() and self.path.exists()):
            return False
        if not self.path.samefile(layer.path):
            return False
        return (layer.table or next(iter(tables_in(self.path)), "")).lower() == self.name.lower()

    def write(self, features: Features, context: Any, progress: Progress) -> None:
        features.save(self.path, f"{self.name} in {self.path.name}", context, progress, self.staged)

    def layer(self) -> QgsVectorLayer:
        return QgsVectorLayer(f"{self.path}|layername={self.name}", self.name, "ogr")


def tables_in(path: Path) -> list[str]:
    """The finished layers of a GeoPackage. None are found in anything else."""
    return [n for n in _layers_in(path) if n != "layer_styles" and not n.startswith(_UNFINISHED)]


def _layers_in(path: Path) -> list[str]:
    with gdal_errors():
        return [layer.name() for layer in QgsProviderRegistry.instance().querySublayers(str(path))]


def require_unlocked(path: Path, milliseconds: int) -> None:
    """QGIS would wait half a minute for it, deaf to Cancel."""
    with gdal_option("SQLITE_BUSY_TIMEOUT", str(milliseconds)), gdal_errors() as failures:
        if dataset := ogr.Open(str(path), update=True):
            dataset.ExecuteSQL("BEGIN IMMEDIATE; ROLLBACK")
        del dataset
    if any("is locked" in failure for failure in failures):
        raise locked(path.name)


def swap_in(path: Path, tables: Sequence[GeoPackageTable]) -> list[tuple[str, str]]:
    """All of them or none. The old tables are only set aside, and `swap_back` takes the result."""
    names = {table.name.lower() for table in tables}
    renamings = [(old, unfinished_name()) for old in tables_in(path) if old.lower() in names]
    renamings += [(table.staged, table.name) for table in tables]
    if reason := _rename(path, renamings):
        shown = ", ".join(table.name for table in tables)
        raise CptError(
            tr(
                "Cannot replace {shown} in {path}: {reason}",
                shown=shown,
                path=path.name,
                reason=reason,
            )
        )
    return [(new, old) for old, new in reversed(renamings)]


def swap_back(path: Path, renamings: Sequence[tuple[str, str]]) -> None:
    if reason := _rename(path, renamings):
        raise CptError(
            tr(
                "The run failed, but {path} keeps its new tables: {reason}",
                path=path.name,
                reason=reason,
            )
        )


def clear_unfinished(path: Path, is_new: bool = False) -> None:
    """In a run's turn, any such table is its own or a dead run's. One that stays goes next time."""
    if not path.is_file():
        return
    if leftovers := [name for name in _layers_in(path) if name.startswith(_UNFINISHED)]:
        with gdal_errors():
            dataset = ogr.Open(str(path), update=True)
            for name in [] if dataset is None else leftovers:
                dataset.ExecuteSQL(f"DELLAYER:{name}")
            del dataset
    if is_new and not tables_in(path):
        with suppress(OSError):
            path.unlink()


def _rename(path: Path, renamings: Sequence[tuple[str, str]]) -> str:
    """In one transaction. Gives the reason, if it could not."""
    with gdal_errors() as failures:
        if (dataset := ogr.Open(str(path), update=True)) is None:
            return next(iter(failures), tr("it could not be opened"))
        # Otherwise a view would follow the old table to its new name.
        dataset.ExecuteSQL("PRAGMA legacy_alter_table = ON")
        dataset.StartTransaction()
        for pair in renamings:
            old, new = map(QgsExpression.quotedColumnRef, pair)
            if not failures:
                dataset.ExecuteSQL(f"ALTER TABLE {old} RENAME TO {new}")
        if failures:
            dataset.RollbackTransaction()
        else:
            dataset.CommitTransaction()
        # GDAL puts its SQL before the reason.
        reason = failures[0].rpartition("failed: ")[2] if failures else ""
        del dataset
    return reason
