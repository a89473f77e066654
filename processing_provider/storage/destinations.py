"""Where each output of a run goes, settled and checked before any work is done."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessing,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsVectorFileWriter,
)

from ...algorithms.errors import CptError, some_of
from .database_tables import GeoPackageTable, PostgresTable, require_unlocked, table_at, tables_in
from .raster_writer import raster_driver
from .staging import Staging

if TYPE_CHECKING:
    from ..job import Job

_PROVIDER_PREFIX = re.compile(r"\w{2,}:")


class Destinations:
    """An output is one of the `files`, one of the `tables`, or left to one of QGIS's `sinks`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.staging = Staging()
        # As the user gave them, which is how QGIS knows them
        self.file_names: dict[str, str] = {}
        self.files: dict[str, Path] = {}
        self.tables: dict[str, GeoPackageTable | PostgresTable] = {}
        self.sinks: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self.files or name in self.tables or name in self.sinks

    def reserve(self) -> None:
        self.staging.protect(self._job.input_files())
        for definition in self._job.tool.destinationParameterDefinitions():
            self._reserve(definition)
        for table in self.tables.values():
            if isinstance(table, GeoPackageTable) and table.path in self.files.values():
                raise CptError(
                    f"One output is all of {table.path.name}, and another is a table in it. Make "
                    "both tables, or give each a file of its own."
                )

    def drop(self, name: str) -> None:
        self.files.pop(name, None)
        self.tables.pop(name, None)
        self.sinks.discard(name)

    def discard(self) -> None:
        self.staging.discard()
        for table in self.tables.values():
            table.discard()

    def appends(self, name: str) -> bool:
        value = self._job.parameters.get(name)
        return isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping()

    def _reserve(self, definition: Any) -> None:
        job, name = self._job, definition.name()
        value = job.parameters.get(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            value = value.sink
        if isinstance(value, QgsProperty):
            value = value.valueAsString(job.context.expressionContext())[0]
        if not value:
            if definition.flags() & Qgis.ProcessingParameterFlag.Optional:
                return
            value = job.parameters[name] = QgsProcessing.TEMPORARY_OUTPUT

        is_sink = definition.type() == "sink"
        if is_sink and not self.appends(name) and (table := table_at(str(value))):
            self._reserve_table(name, table)
        elif is_sink and (
            self.appends(name)
            or value == QgsProcessing.TEMPORARY_OUTPUT
            or _PROVIDER_PREFIX.match(str(value))
        ):
            self._refuse_inputs_in(str(value))
            self.sinks.add(name)
        else:
            self._reserve_file(name, definition.type())

    def _reserve_table(self, name: str, table: GeoPackageTable | PostgresTable) -> None:
        if isinstance(table, GeoPackageTable) and table.path.is_file():
            require_unlocked(table.path)
        for layers in self._job.inputs.values():
            if any(map(table.holds, layers)):
                raise CptError(
                    f"'{table.name}' is an input of this run. Save the output elsewhere."
                )
        if any(table.key == other.key for other in self.tables.values()):
            raise CptError(f"Two outputs are both the table {table.name}. Give each its own.")
        self.tables[name] = table

    def _refuse_inputs_in(self, address: str) -> None:
        """QGIS would overwrite these before anything new is whole."""
        for path in self._job.input_files():
            if path.is_file() and str(path) in address:
                raise CptError(f"{path.name} is an input of this run. Save the output elsewhere.")

    def _reserve_file(self, name: str, kind: str) -> None:
        job, is_layer = self._job, kind in ("sink", "rasterDestination")
        resolve = job.tool.parameterAsOutputLayer if is_layer else job.tool.parameterAsFileOutput
        self.file_names[name] = resolve(job.parameters, name, job.context)
        path = Path(self.file_names[name]).resolve()
        if kind == "rasterDestination":
            raster_driver(path)
        elif is_layer and not QgsVectorFileWriter.driverForExtension(path.suffix):
            raise CptError(f"Layers cannot be saved as '{path.suffix}' ({path.name}). Use .gpkg.")
        self.staging.reserve(path, is_folder=kind == "folderDestination")
        if path.suffix.lower() == ".gpkg" and path.is_file():
            require_unlocked(path)
            if len(held := tables_in(path)) > 1:
                raise CptError(
                    f"{path.name} holds several layers ({some_of(sorted(held))}), which would all "
                    "be lost. Choose 'Save to GeoPackage' to add a table to it, or another file."
                )
        self.files[name] = path
