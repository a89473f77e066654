"""Outputs that are a table of a database or a shared GeoPackage.

Each is written under another name, and takes the place of any earlier table only once it is whole.
"""

from __future__ import annotations

import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from osgeo import ogr
from qgis.core import (
    Qgis,
    QgsDataSourceUri,
    QgsExpression,
    QgsProviderConnectionException,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsVectorLayerExporter,
)
from qgis.PyQt import sip

from ...algorithms.errors import CptError
from ...algorithms.progress import Progress
from .gdal_errors import gdal_errors, gdal_option
from .input_layers import InputLayer
from .layer_writer import Features

_ADDRESS = re.compile(r"(\w{3,}):(?://)?(.+)", re.DOTALL)
_UNFINISHED = "cpt_unfinished_"


def table_at(address: str) -> GeoPackageTable | PostgresTable | None:
    """None for a file, a temporary layer, or a kind of database that QGIS alone must handle."""
    path, _, layer_name = address.partition("|layername=")
    if layer_name and path.lower().endswith(".gpkg"):
        return GeoPackageTable(Path(path), layer_name)
    if not (match := _ADDRESS.fullmatch(address)):
        return None
    uri = QgsDataSourceUri(match[2])
    if match[1] == "ogr" and uri.table() and uri.database().lower().endswith(".gpkg"):
        return GeoPackageTable(Path(uri.database()), uri.table())
    return PostgresTable(uri) if match[1] in ("postgres", "postgis") else None


def _connection(provider: str, uri: str) -> Any:
    return QgsProviderRegistry.instance().providerMetadata(provider).createConnection(uri, {})


def tables_in(path: Path) -> list[str]:
    """The layers of a GeoPackage. None are found in anything else."""
    with gdal_errors():
        layers = QgsProviderRegistry.instance().querySublayers(str(path))
    return [layer.name() for layer in layers if layer.name() != "layer_styles"]


def require_unlocked(path: Path) -> None:
    """At once: QGIS would wait half a minute for it, deaf to Cancel."""
    with gdal_option("SQLITE_BUSY_TIMEOUT", "300"), gdal_errors() as failures:
        if dataset := ogr.Open(str(path), update=True):
            dataset.ExecuteSQL("BEGIN IMMEDIATE; ROLLBACK")
        del dataset
    if any("is locked" in failure for failure in failures):
        raise CptError(f"{path.name} is locked. Close the program that has it open.")


class GeoPackageTable:
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path.resolve(), name
        self.key = self.path, name.lower()
        self._staged, self._is_new_file = _UNFINISHED + secrets.token_hex(4), False
        self._is_begun = False

    def holds(self, layer: InputLayer) -> bool:
        if not (layer.path and layer.path.exists() and self.path.exists()):
            return False
        if not self.path.samefile(layer.path):
            return False
        return (layer.table or next(iter(tables_in(self.path)), "")).lower() == self.name.lower()

    def write(self, features: Features, context: Any, progress: Progress) -> None:
        self._is_begun, self._is_new_file = True, not self.path.exists()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        features.save(
            self.path, f"{self.name} in {self.path.name}", context, progress, self._staged
        )

    def commit(self, provenance: str) -> QgsVectorLayer:
        try:
            connection = _connection("ogr", str(self.path))
            for old in tables_in(self.path):
                if old.lower() == self.name.lower():
                    connection.dropVectorTable("", old)
            self._is_begun = False
            connection.renameVectorTable("", self._staged, self.name)
        except QgsProviderConnectionException as error:
            raise CptError(f"Cannot replace {self.name} in {self.path.name}: {error}") from error
        return QgsVectorLayer(f"{self.path}|layername={self.name}", self.name, "ogr")

    def discard(self) -> None:
        if self._is_begun and self.path.exists():
            with suppress(QgsProviderConnectionException):
                _connection("ogr", str(self.path)).dropVectorTable("", self._staged)
            if self._is_new_file and not tables_in(self.path):
                with suppress(OSError):
                    self.path.unlink()


class PostgresTable:
    def __init__(self, uri: QgsDataSourceUri) -> None:
        self._uri, self.name = uri, uri.table()
        self._schema, self._staged = uri.schema() or "public", _UNFINISHED + secrets.token_hex(4)
        self.key = uri.database(), self._schema, self.name
        self._is_begun = False

    def holds(self, layer: InputLayer) -> bool:
        """A server has many spellings, so any that may be the same one counts as that."""
        other = layer.database
        if other is None or (other.schema() or "public", other.table()) != self.key[1:]:
            return False
        return len({other.database(), self._uri.database()} - {""}) < 2

    def write(self, features: Features, context: Any, progress: Progress) -> None:
        self._is_begun = True
        address, shown_as = self._address(self._staged, features), f"the table {self.name}"
        has_driver = ogr.GetDriverByName("PostgreSQL") is not None
        in_bulk = features.suits_bulk and has_driver and "." not in self._schema
        exporter = QgsVectorLayerExporter(
            address, "postgres", features.fields, features.wkb_type, features.crs
        )
        try:
            if exporter.errorCode() != Qgis.VectorExportResult.Success:
                # QGIS's own message may repeat the address, with its password.
                raise CptError(
                    f"Could not create the table {self._schema}.{self.name}. Check the "
                    "connection, that the schema exists, and that you may create tables in it."
                )
            if not in_bulk:
                features.add_to(exporter, shown_as, progress)
        finally:
            sip.delete(exporter)
        if in_bulk:
            # COPY is many times as fast as QGIS's INSERT for each row.
            with gdal_option("PG_USE_COPY", "YES"):
                server, table = self._uri.connectionInfo(True), f"{self._schema}.{self._staged}"
                features.add_in_bulk(f"PG:{server}", table, shown_as, progress)
        self._final_address = self._address(self.name, features)

    def commit(self, provenance: str) -> QgsVectorLayer:
        schema, staged, name = map(
            QgsExpression.quotedColumnRef, (self._schema, self._staged, self.name)
        )
        try:
            # Sent together, these are one transaction.
            self._connect().executeSql(
                f"SET LOCAL lock_timeout = '3s'; DROP TABLE IF EXISTS {schema}.{name}; "
                f"ALTER TABLE {schema}.{staged} RENAME TO {name}; "
                f"COMMENT ON TABLE {schema}.{name} IS {QgsExpression.quotedString(provenance)}"
            )
        except QgsProviderConnectionException as error:
            reason = str(error).rpartition("ERROR:")[2].strip().partition("\n")[0]
            raise CptError(f"Cannot replace the table {self.name}: {reason}") from error
        self._is_begun = False
        return QgsVectorLayer(self._final_address, self.name, "postgres")

    def discard(self) -> None:
        if self._is_begun:
            with suppress(QgsProviderConnectionException):
                self._connect().dropVectorTable(self._schema, self._staged)

    def _connect(self) -> Any:
        return _connection("postgres", self._uri.connectionInfo(False))

    def _address(self, table: str, features: Features) -> str:
        uri = QgsDataSourceUri(self._uri)
        geometry = (uri.geometryColumn() or "geom") if features.is_spatial else ""
        uri.setDataSource(self._schema, table, geometry, "", uri.keyColumn())
        return str(uri.uri(False))
