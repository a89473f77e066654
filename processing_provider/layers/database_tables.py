"""Outputs that are a table of a database.

Each is written under another name, and takes the place of any earlier table only once it is whole.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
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

from ...algorithms.core.errors import CptError
from ...algorithms.core.progress import Progress
from ...algorithms.core.translation import tr
from .gdal_errors import gdal_option
from .geopackage import GeoPackageTable, unfinished_name
from .input_layers import InputLayer
from .layer_writer import Features

_ADDRESS = re.compile(r"(\w{3,}):(?://)?(.+)", re.DOTALL)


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


class PostgresTable:
    def __init__(self, uri: QgsDataSourceUri) -> None:
        self._uri, self.name = uri, uri.table()
        self._schema, self._staged = uri.schema() or "public", unfinished_name()
        self.key = uri.database(), self._schema, self.name
        self.server = uri.connectionInfo(False)
        self._is_begun = False

    def holds(self, layer: InputLayer) -> bool:
        """A server has many spellings, so any that may be the same one counts as that."""
        other = layer.database
        if other is None or (other.schema() or "public", other.table()) != self.key[1:]:
            return False
        return len({other.database(), self._uri.database()} - {""}) < 2

    def write(self, features: Features, context: Any, progress: Progress) -> None:
        self._is_begun = True
        address, shown_as = (
            self._address(self._staged, features),
            tr("the table {name}", name=self.name),
        )
        has_driver = ogr.GetDriverByName("PostgreSQL") is not None
        in_bulk = features.suits_bulk and has_driver and "." not in self._schema
        exporter = QgsVectorLayerExporter(
            address, "postgres", features.fields, features.wkb_type, features.crs
        )
        try:
            if exporter.errorCode() != Qgis.VectorExportResult.Success:
                # QGIS's own message may repeat the address, with its password.
                raise CptError(
                    tr(
                        "Could not create the table {schema}.{name}. Check the connection, that "
                        "the schema exists, and that you may create tables in it.",
                        schema=self._schema,
                        name=self.name,
                    )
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

    def replacement(self, provenance: str) -> str:
        """The SQL that puts it in place."""
        schema, staged, name = map(
            QgsExpression.quotedColumnRef, (self._schema, self._staged, self.name)
        )
        return (
            f"DROP TABLE IF EXISTS {schema}.{name}; "
            f"ALTER TABLE {schema}.{staged} RENAME TO {name}; "
            f"COMMENT ON TABLE {schema}.{name} IS {QgsExpression.quotedString(provenance)}; "
        )

    def layer(self) -> QgsVectorLayer:
        self._is_begun = False
        return QgsVectorLayer(self._final_address, self.name, "postgres")

    def discard(self) -> None:
        if self._is_begun:
            with suppress(QgsProviderConnectionException):
                _connect(self.server).dropVectorTable(self._schema, self._staged)

    def _address(self, table: str, features: Features) -> str:
        uri = QgsDataSourceUri(self._uri)
        geometry = (uri.geometryColumn() or "geom") if features.is_spatial else ""
        uri.setDataSource(self._schema, table, geometry, "", uri.keyColumn())
        return str(uri.uri(False))


def replace_tables(
    tables: Sequence[PostgresTable], provenance: str, as_rehearsal: bool = False
) -> None:
    """Those of one database are replaced together. A rehearsal only finds out if they can be."""
    for server in dict.fromkeys(table.server for table in tables):
        own = [table for table in tables if table.server == server]
        statements = "".join(table.replacement(provenance) for table in own)
        try:
            # Sent together, these are one transaction.
            _connect(server).executeSql(
                f"SET LOCAL lock_timeout = '3s'; {statements}{'ROLLBACK' if as_rehearsal else ''}"
            )
        except QgsProviderConnectionException as error:
            reason = str(error).rpartition("ERROR:")[2].strip().partition("\n")[0]
            names = " and ".join(table.name for table in own)
            raise CptError(
                tr("Cannot replace the table {names}: {reason}", names=names, reason=reason)
            ) from error


def _connect(server: str) -> Any:
    return QgsProviderRegistry.instance().providerMetadata("postgres").createConnection(server, {})
