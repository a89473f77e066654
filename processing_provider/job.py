"""One run of a tool: its parameters and inputs, its progress, and its outputs."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import QgsFeatureRequest, QgsGeometry

from ..algorithms.errors import CptError, some_of
from ..algorithms.fields import standard_name
from ..algorithms.grid import Bounds, MapRequest
from ..algorithms.progress import Progress
from ..algorithms.rows import Rows
from ..algorithms.soundings import Soundings
from ..algorithms.table import Array, Sampler, as_text
from .about import version
from .frame import Frame
from .looks.presentation import Look
from .outputs import Outputs
from .storage.input_layers import InputLayer
from .storage.layer_reader import PointTable, read_points
from .storage.raster_reader import band_number, raster_sampler, touched_cells

if TYPE_CHECKING:
    from .tool import Tool


class _Feedback:
    """After a cancellation it leaves QGIS alone, since abandoned work can outlive the run."""

    def __init__(self, feedback: Any) -> None:
        self._feedback = feedback
        self._shown, self._is_cancelled = 0, False

    def show_progress(self, fraction: float) -> None:
        if int(100 * fraction) > self._shown and not self._is_cancelled:
            self._shown = int(100 * fraction)
            self._feedback.setProgress(self._shown)

    def show_note(self, text: str, is_warning: bool) -> None:
        if not self._is_cancelled:
            (self._feedback.pushWarning if is_warning else self._feedback.pushInfo)(text)

    def is_cancelled(self) -> bool:
        self._is_cancelled = self._is_cancelled or bool(self._feedback.isCanceled())
        return self._is_cancelled


@dataclass(frozen=True)
class Readings:
    """Soundings, with the layer that they came from."""

    soundings: Soundings
    table: PointTable


class Job:
    """`reading`, `progress` and `writing` are the three stretches of the progress bar."""

    def __init__(
        self,
        tool: Tool,
        parameters: dict[str, Any],
        context: Any,
        feedback: Any,
        inputs: dict[str, list[InputLayer]],
    ) -> None:
        self.tool, self.parameters, self.context, self.inputs = (
            tool,
            dict(parameters),
            context,
            inputs,
        )
        self.whole = whole = Progress(_Feedback(feedback) if feedback is not None else None)
        self.reading, self.progress, self.writing = (
            whole.part(0, 0.15),
            whole.part(0.15, 0.7),
            whole.part(0.7, 1),
        )
        self.outputs = Outputs(self)

    def __enter__(self) -> Job:
        try:
            self.outputs.reserve()
        except BaseException:
            self.outputs.close(has_failed=True)
            raise
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self.outputs.close(has_failed=error_type is not None)

    def is_set(self, name: str) -> bool:
        value: Any = self.parameters.get(name)
        if hasattr(value, "isNull") and value.isNull():
            return False
        return value is not None and not (isinstance(value, (str, list)) and not value)

    def number(self, name: str) -> float:
        return float(self.tool.parameterAsDouble(self.parameters, name, self.context))

    def optional_number(self, name: str) -> float | None:
        return self.number(name) if self.is_set(name) else None

    def number_or(self, name: str, default: float) -> float:
        return self.number(name) if self.is_set(name) else default

    def integer(self, name: str) -> int:
        return int(self.tool.parameterAsInt(self.parameters, name, self.context))

    def flag(self, name: str) -> bool:
        return bool(self.tool.parameterAsBoolean(self.parameters, name, self.context))

    def text(self, name: str) -> str:
        return str(self.tool.parameterAsString(self.parameters, name, self.context) or "").strip()

    def words(self, name: str) -> list[str]:
        """A comma-separated text."""
        return [word.strip() for word in self.text(name).split(",")] if self.text(name) else []

    def numbers(self, name: str) -> list[float]:
        try:
            numbers = [float(word) for word in self.words(name) if word]
        except ValueError:
            numbers = [np.nan]
        if not np.isfinite(numbers).all():
            raise CptError(f"{name} must be numbers with commas between, not '{self.text(name)}'.")
        return numbers

    def choice(self, name: str) -> str:
        return str(self.tool.parameterAsEnumString(self.parameters, name, self.context))

    def choices(self, name: str) -> list[str]:
        if not self.is_set(name):
            return []
        return list(
            filter(None, self.tool.parameterAsEnumStrings(self.parameters, name, self.context))
        )

    def fields(self, name: str) -> list[str]:
        chosen = self.tool.parameterAsStrings(self.parameters, name, self.context)
        return [standard_name(field) for field in chosen if field]

    def field(self, name: str) -> str:
        return standard_name(self.text(name))

    def crs(self, name: str) -> Any:
        return self.tool.parameterAsCrs(self.parameters, name, self.context)

    def paths(self, name: str) -> list[Path]:
        """An unset parameter comes back as [''], which Path would take for the working folder."""
        if self.tool.parameterDefinition(name).type() == "file":
            return [Path(self.text(name))] if self.text(name) else []
        return [
            Path(p) for p in self.tool.parameterAsFileList(self.parameters, name, self.context) if p
        ]

    def input_files(self) -> list[Path]:
        files = [layer.path for layers in self.inputs.values() for layer in layers if layer.path]
        for definition in self.tool.parameterDefinitions():
            if definition.type() == "file" or definition.name() == "FILES":
                files += self.paths(definition.name())
        return files

    def has_features(self, name: str) -> bool:
        return bool(self._source(name).featureCount())

    def points(
        self, name: str, wanted: Collection[str] | None = None, as_stored: bool = False
    ) -> PointTable:
        layer = next(iter(self.inputs.get(name, [])), None)
        return read_points(self._source(name), layer, wanted, self.reading, as_stored)

    def readings(self, wanted: Collection[str] | None = None) -> Readings:
        table = self.points("INPUT", wanted)
        return Readings(Soundings.from_readings(table.columns, table.xy, self.progress), table)

    def rows(self) -> tuple[Rows, PointTable]:
        table = self.points("INPUT")
        return Rows.of(table.columns, table.xy, self.progress), table

    def write_rows(self, rows: Rows, source: PointTable, look: Look) -> None:
        self.outputs.points("OUTPUT", (rows.columns, rows.xy), source.crs, look, source.fields)

    def in_metres(self, readings: Readings) -> tuple[Soundings, Frame]:
        self.progress.check()
        soundings, crs = readings.soundings, readings.table.crs
        frame = self.frame(soundings.xy, crs)
        return replace(soundings, xy=frame.to_metres(soundings.xy, crs)), frame

    def write_readings(self, soundings: Soundings, source: Readings, look: Look) -> None:
        """`soundings` are those of `source`, with columns added."""
        table = soundings.columns, source.soundings.xy[soundings.hole]
        self.outputs.points("OUTPUT", table, source.table.crs, look, source.table.fields)

    def frame(self, xy: Array, crs: Any) -> Frame:
        return Frame.around(xy, crs, self.context.transformContext(), self.progress)

    def raster(self, name: str, frame: Frame, band: str = "") -> Sampler | None:
        if not self.is_set(name):
            return None
        layer = self.raster_inputs(name)[name]
        return raster_sampler(layer, frame, self.progress, band_number(layer, band or "1"))

    def rasters(self, name: str, frame: Frame) -> list[Sampler]:
        return [raster_sampler(layer, frame, self.progress) for layer in self.inputs[name]]

    def raster_inputs(self, required: str, *optional: str) -> dict[str, InputLayer]:
        for name in (required, *filter(self.is_set, optional)):
            if not self.inputs[name]:
                raise CptError(self.tool.invalidRasterError(self.parameters, name))
        return {name: self.inputs[name][0] for name in (required, *optional) if self.inputs[name]}

    def layer(self, name: str) -> Any:
        """Only for tools that run on the main thread."""
        layer = self.tool.parameterAsLayer(self.parameters, name, self.context)
        if layer is None and self.is_set(name):
            raise CptError(self.tool.invalidSourceError(self.parameters, name))
        return layer

    def lines(self, name: str, name_field: str, frame: Frame) -> list[tuple[str, Array]]:
        """The name and the vertices, in metres, of each part of each line."""
        source, lines = self._source(name), []
        if name_field and source.fields().lookupField(name_field) < 0:
            raise CptError(f"The layer '{source.sourceName()}' has no field named '{name_field}'.")
        for feature in source.getFeatures():
            label = as_text(feature[name_field] or None) if name_field else ""
            shape = feature.geometry()
            shape.convertToStraightSegment()
            for part in shape.constParts():
                xy = np.array([(point.x(), point.y()) for point in part.vertices()]).reshape(-1, 2)
                lines.append((label, frame.to_metres(xy, source.sourceCrs())))
        if not lines:
            raise CptError(f"The layer given as {name} has no shapes.")
        return lines

    def shapes(self, name: str, frame: Frame) -> list[QgsGeometry]:
        """In the frame's CRS."""
        request = QgsFeatureRequest().setNoAttributes().setDestinationCrs(frame.crs, frame.context)
        shapes = [f.geometry() for f in self._source(name).getFeatures(request) if f.hasGeometry()]
        if not shapes:
            raise CptError(f"The layer given as {name} has no shapes.")
        return shapes

    def map_request(self, frame: Frame) -> MapRequest:
        box, mask = None, None
        if self.is_set("MASK"):
            polygons = self.shapes("MASK", frame)
            box, mask = (
                QgsGeometry.collectGeometry(polygons).boundingBox(),
                partial(touched_cells, polygons, frame),
            )
        if self.is_set("EXTENT"):
            box = self.tool.parameterAsExtent(self.parameters, "EXTENT", self.context, frame.crs)
            if not self.tool.parameterAsExtentCrs(
                self.parameters, "EXTENT", self.context
            ).isValid():
                box = frame.box_from(box, self.inputs["INPUT"][0].crs)
        extent: Bounds | None = None
        if box is not None:
            corners = np.array([box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()])
            if box.isEmpty() or not np.isfinite(corners).all():
                raise CptError("The extent has no area.")
            extent = tuple((corners * frame.metres).tolist())
        cell, is_tile = self.number("CELL_SIZE"), self.is_set("TILE") and self.flag("TILE")
        if is_tile and not (cell and self.is_set("EXTENT")):
            raise CptError("A TILE needs an EXTENT, and the CELL_SIZE that all the tiles share.")
        return MapRequest(cell, extent, self.number("MAX_DISTANCE"), mask, is_tile)

    @cached_property
    def provenance(self) -> str:
        """Inputs appear by name only: their addresses may hold passwords or user names."""
        settings = []
        for definition in self.tool.parameterDefinitions():
            name = definition.name()
            if definition.isDestination() or not (
                self.is_set(name) or definition.defaultValue() is not None
            ):
                continue
            if name in self.inputs:
                value = ";".join(layer.name for layer in self.inputs[name])
            elif definition.type() in ("file", "multilayer"):
                value = some_of(path.name for path in self.paths(name))
            elif definition.type() == "crs":
                value = self.crs(name).authid()
            elif definition.type() == "extent":
                value = self.tool.parameterAsExtent(self.parameters, name, self.context).toString(3)
            elif isinstance(self.parameters.get(name), list):
                value = ";".join(map(str, self.parameters[name]))
            else:
                value = self.text(name)
            if value:
                settings.append(f"{name}={value}")
        return f"CPT Mapper {version()}, cpt:{self.tool.ID}, {', '.join(settings)}"

    def _source(self, name: str) -> Any:
        source = self.tool.parameterAsSource(self.parameters, name, self.context)
        if source is None:
            raise CptError(self.tool.invalidSourceError(self.parameters, name))
        return source
