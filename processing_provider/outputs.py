"""A run's outputs. Tools describe them; `commit` writes all of them or none."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsLayerMetadata,
    QgsProcessing,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsRasterLayer,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt import sip

from ..algorithms.errors import CptError
from ..algorithms.fields import LABELS, standard_name
from ..algorithms.grid import Raster
from ..algorithms.model_files import save_model
from ..algorithms.progress import Progress
from ..algorithms.reports.html import Report
from ..algorithms.table import Array, Columns
from .layer_writer import Features
from .presentation import Look, Presentation
from .raster_reader import geotransform, quiet_gdal
from .raster_writer import raster_driver, save_raster
from .staging import Staging

if TYPE_CHECKING:
    from .frame import Frame
    from .job import Job

_PROVIDER_PREFIX = re.compile(r"\w{2,}:")


@dataclass(frozen=True)
class _Write:
    name: str
    size: float
    action: Callable[[Progress], None]


class Outputs:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._staging = Staging()
        self._presentation = Presentation(job.tool.RESULT)
        # None stands for a layer in memory, in a database, or in a table of a GeoPackage.
        self._paths: dict[str, Path | None] = {}
        self._writes: list[_Write] = []
        self._direct_layers: list[str] = []
        self._results: dict[str, Any] = {}

    def reserve(self) -> None:
        for definition in self._job.tool.destinationParameterDefinitions():
            self._reserve(definition)

    def wants(self, name: str) -> bool:
        return name in self._paths

    def refuse_sources(self, files: list[Path]) -> None:
        """For inputs that are only known once a folder has been read."""
        for path in filter(None, self._paths.values()):
            _refuse_overwrite(path, files)

    def require_empty(self, name: str) -> None:
        folder = self._paths[name]
        if folder and folder.is_dir() and any(folder.iterdir()):
            raise CptError(f"The folder {folder} is not empty. Choose a new one.")

    def drop(self, name: str) -> None:
        """For an output that was asked for but does not apply to this input."""
        self._unload({self._results.pop(name, None)})
        self._paths.pop(name, None)

    def score(self, name: str, value: float) -> None:
        self._results[name] = value

    def points(
        self,
        name: str,
        table: tuple[Columns, Array],
        crs: Any,
        look: Look,
        kept: Mapping[str, QgsField] | None = None,
    ) -> None:
        """Tables with a depth or an elevation become PointZ layers."""
        has_height = bool(table[0].keys() & {"depth", "top_depth", "elevation"})
        wkb_type = Qgis.WkbType.PointZ if has_height else Qgis.WkbType.Point
        self.features(name, Features([table], len(table[1]), wkb_type, crs, kept or {}), look)

    def table(self, name: str, columns: Columns, look: Look) -> None:
        count, nowhere = len(next(iter(columns.values()))), QgsCoordinateReferenceSystem()
        self.features(
            name, Features([(columns, None)], count, Qgis.WkbType.NoGeometry, nowhere), look
        )

    def features(self, name: str, features: Features, look: Look) -> None:
        write = self._save_features if self._paths.get(name) else self._sink_features
        self._add(name, features.count, partial(write, name, features, look))

    def raster(self, name: str, raster: Raster, frame: Frame, look: Look) -> None:
        self.bands(
            name,
            raster.bands,
            raster.names,
            geotransform(raster.grid, frame.metres),
            frame.crs,
            look,
        )

    def bands(
        self,
        name: str,
        bands: Array,
        names: Sequence[str],
        transform: Sequence[float],
        crs: Any,
        look: Look,
    ) -> None:
        def write(path: Path, progress: Progress) -> None:
            save_raster(path, bands, names, transform, crs, self._job.provenance, progress)
            # QGIS first stretches three bands as a photograph, and GDAL objects to constant ones.
            with quiet_gdal():
                layer = QgsRasterLayer(str(path), name, "gdal")
            if not layer.isValid():
                raise CptError(f"{path.name} could not be written whole. Is the disk full?")
            look.apply(layer)
            _save_style(layer, in_database=False)
            self._present(name, look)

        self.file(name, write, size=bands.size / 200)

    def report(self, build: Callable[[], Report]) -> None:
        def write(path: Path, progress: Progress) -> None:
            page = build().render(self._job.provenance, progress)
            path.write_text(page, encoding="utf-8")

        self.file("REPORT", write, size=150_000)

    def model(self, kind: str, content: Mapping[str, Any]) -> None:
        self.file("MODEL", lambda path, _: save_model(path, kind, content, self._job.provenance))

    def file(self, name: str, write: Callable[[Path, Progress], None], size: float = 1000) -> None:
        if path := self._paths.get(name):
            self._add(name, size, partial(write, self._staging.path_for(path)))

    def commit(self) -> dict[str, Any]:
        # What cannot be staged goes last, when little else can fail.
        writes = sorted(self._writes, key=lambda write: self._paths[write.name] is None)
        total, done = sum(write.size for write in writes), 0.0
        for write in writes:
            write.action(self._job.writing.part(done / total, (done + write.size) / total))
            done += write.size
        self._job.writing.update(1.0)
        self._staging.commit()
        self._direct_layers.clear()
        return self._results

    def close(self, has_failed: bool) -> None:
        self._staging.discard()
        context = self._job.context
        for layer_id in self._direct_layers:
            if layer := QgsProcessingUtils.mapLayerFromString(layer_id, context):
                layer.dataProvider().truncate()
        if has_failed:
            self._unload(set(self._results.values()))

    def _unload(self, destinations: set[Any]) -> None:
        pending = self._job.context.layersToLoadOnCompletion()
        if pending.keys() & destinations:
            kept = {key: details for key, details in pending.items() if key not in destinations}
            self._job.context.setLayersToLoadOnCompletion(kept)

    def _add(self, name: str, size: float, action: Callable[[Progress], None]) -> None:
        if self.wants(name):
            self._writes.append(_Write(name, size + 1, action))

    def _reserve(self, definition: Any) -> None:
        job, name = self._job, definition.name()
        value = job.parameters.get(name)
        appends = isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping()
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            value = value.sink
        if isinstance(value, QgsProperty):
            value = value.valueAsString(job.context.expressionContext())[0]
        if not value:
            if definition.flags() & Qgis.ProcessingParameterFlag.Optional:
                return
            value = job.parameters[name] = QgsProcessing.TEMPORARY_OUTPUT
        if definition.type() == "sink" and (
            appends or value == QgsProcessing.TEMPORARY_OUTPUT or _PROVIDER_PREFIX.match(str(value))
        ):
            self._refuse_input_table(str(value))
            self._paths[name] = None
            return
        is_layer = definition.type() in ("sink", "rasterDestination")
        resolve = job.tool.parameterAsOutputLayer if is_layer else job.tool.parameterAsFileOutput
        self._results[name] = resolve(job.parameters, name, job.context)
        path = Path(self._results[name]).resolve()
        _refuse_overwrite(path, job.input_files())
        if definition.type() == "rasterDestination":
            raster_driver(path)
        elif is_layer and not QgsVectorFileWriter.driverForExtension(path.suffix):
            raise CptError(f"Layers cannot be saved as '{path.suffix}' ({path.name}). Use .gpkg.")
        self._staging.reserve(path, is_folder=definition.type() == "folderDestination")
        self._paths[name] = path

    def _refuse_input_table(self, uri: str) -> None:
        table = re.search(r"dbname='(.*?)'.* table=\"(.*?)\"", uri)
        for layer in (layer for layers in self._job.inputs.values() for layer in layers):
            if not (table and layer.path and layer.table.lower() in ("", table[2].lower())):
                continue
            if layer.path.resolve() == Path(table[1]).resolve():
                raise CptError(
                    f"'{layer.name}' is an input of this run. Save the output elsewhere."
                )

    def _save_features(self, name: str, features: Features, look: Look, progress: Progress) -> None:
        destination = Path(self._results[name]).resolve()
        path = self._staging.path_for(destination)
        features.save(path, destination.name, self._job.context, progress)
        is_geopackage = path.suffix.lower() == ".gpkg"
        layer = QgsVectorLayer(
            f"{path}|layername={path.stem}" if is_geopackage else str(path), name, "ogr"
        )
        if features.count and (not layer.isValid() or layer.featureCount() < features.count):
            raise CptError(f"{destination.name} could not be written whole. Is the disk full?")
        if layer.isValid():
            self._dress(layer, look)
            _save_style(layer, is_geopackage)
        self._present(name, look)

    def _sink_features(self, name: str, features: Features, look: Look, progress: Progress) -> None:
        job, value = self._job, self._job.parameters[name]
        sink, layer_id = job.tool.parameterAsSink(
            job.parameters, name, job.context, features.fields, features.wkb_type, features.crs
        )
        if sink is None:
            raise CptError(job.tool.invalidSinkError(job.parameters, name))
        self._results[name] = layer_id
        appends = isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping()
        if not appends:
            self._direct_layers.append(layer_id)
        try:
            features.add_to(sink, name, progress)
        finally:
            sip.delete(sink)
        layer = QgsProcessingUtils.mapLayerFromString(layer_id, job.context)
        if layer is not None and not appends:
            self._dress(layer, look)
            if layer.providerType() == "ogr":
                _save_style(layer, in_database=True)
            self._present(name, look)

    def _dress(self, layer: QgsVectorLayer, look: Look) -> None:
        for index, field in enumerate(layer.fields()):
            layer.setFieldAlias(index, LABELS.get(standard_name(field.name()), ""))
        metadata = QgsLayerMetadata()
        metadata.setTitle(look.title)
        metadata.addHistoryItem(self._job.provenance)
        layer.setMetadata(metadata)
        look.apply(layer)

    def _present(self, name: str, look: Look) -> None:
        context, value = self._job.context, self._job.parameters.get(name)
        if context.willLoadLayerOnCompletion(self._results[name]):
            details = context.layerToLoadOnCompletionDetails(self._results[name])
            self._presentation.attach(details, look, getattr(value, "destinationName", ""))


def _refuse_overwrite(path: Path, inputs: list[Path]) -> None:
    if path.is_file() and any(source.exists() and source.samefile(path) for source in inputs):
        raise CptError(f"{path.name} is an input of this run. Save the output under another name.")


def _save_style(layer: Any, in_database: bool) -> None:
    """As the default, which QGIS picks up however the file is opened."""
    if in_database:
        save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)
        save("CPT Mapper", "", True, "")
        layer.saveDefaultMetadata()
    else:
        layer.saveNamedStyle(str(Path(layer.source().partition("|")[0]).with_suffix(".qml")))
