"""Columns to features."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsFeature,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsPoint,
    QgsVectorFileWriter,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QMetaType

from ..algorithms.errors import CptError
from ..algorithms.fields import LABELS, WHOLE_NUMBER_FIELDS
from ..algorithms.parallel import blocks
from ..algorithms.progress import Progress
from ..algorithms.table import Array, Columns, as_text

_BATCH = 10_000
# An index is built in memory, and does little for millions of stacked readings.
_MOST_INDEXED = 1_000_000
_FORMULA = re.compile(r"[=@\t\r]|[-+](?![\d.]*$)")
_WHOLE_TYPES = (QMetaType.Type.Int, QMetaType.Type.LongLong, QMetaType.Type.UInt)

# Points as rows of x and y, other shapes as geometries, or None for a plain table
Shapes = Array | Sequence[QgsGeometry] | None


@dataclass
class Features:
    """`batches` all have the same columns. `kept` are input fields whose types carry over."""

    batches: Iterable[tuple[Columns, Shapes]]
    count: int
    wkb_type: Any
    crs: Any
    kept: Mapping[str, QgsField] = field(default_factory=dict)

    def __post_init__(self) -> None:
        remaining = iter(self.batches)
        first = next(remaining)
        self.batches = chain([first], remaining)
        self.fields = QgsFields()
        for name, column in first[0].items():
            self.fields.append(self._field(name, column))

    def _field(self, name: str, column: Array) -> QgsField:
        kinds = QMetaType.Type
        kept = self.kept.get(name)
        if kept is not None and (name not in LABELS or kept.type() == kinds.Bool):
            return QgsField(
                name, kept.type(), "", kept.length(), kept.precision(), "", kept.subType()
            )
        if name == "line" or (column.dtype != object and name in WHOLE_NUMBER_FIELDS):
            return QgsField(name, kinds.Int)
        by_dtype = {"O": kinds.QString, "b": kinds.Bool, "i": kinds.Int}
        return QgsField(name, by_dtype.get(column.dtype.kind, kinds.Double))

    def add_to(self, sink: Any, where: str, progress: Progress, as_csv: bool = False) -> None:
        written, feature, fast = 0, QgsFeature(), QgsFeatureSink.Flag.FastInsert
        for columns, shapes in self.batches:
            for rows in blocks(len(next(iter(columns.values()))), _BATCH):
                values = [
                    _values(column[rows], stored.type(), as_csv)
                    for column, stored in zip(columns.values(), self.fields, strict=True)
                ]
                geometries = self._geometries(columns, shapes, rows)
                for attributes, geometry in zip(zip(*values, strict=True), geometries, strict=True):
                    feature.setAttributes(list(attributes))
                    feature.setGeometry(geometry)
                    if not sink.addFeature(feature, fast):
                        raise CptError(f"Could not write to {where}: {sink.lastError()}")
                written += rows.stop - rows.start
                progress.update(min(written / max(self.count, 1), 1.0))
        if not sink.flushBuffer():
            raise CptError(f"Could not write to {where}: {sink.lastError()}")

    def save(self, path: Path, shown_as: str, context: Any, progress: Progress) -> None:
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
        options.fileEncoding, options.layerName = "UTF-8", path.stem
        if options.driverName == "GPKG" and self.count > _MOST_INDEXED:
            options.layerOptions = ["SPATIAL_INDEX=NO"]
        as_csv = options.driverName == "CSV"
        if as_csv:
            is_point = self.wkb_type in (Qgis.WkbType.Point, Qgis.WkbType.PointZ)
            options.layerOptions = [
                "GEOMETRY=AS_XY" if is_point else "GEOMETRY=AS_WKT",
                "CREATE_CSVT=YES",
            ]
        writer = QgsVectorFileWriter.create(
            str(path), self.fields, self.wkb_type, self.crs, context.transformContext(), options
        )
        try:
            if writer.hasError() != QgsVectorFileWriter.WriterError.NoError:
                raise CptError(f"Could not create {shown_as}: {writer.errorMessage()}")
            self.add_to(writer, shown_as, progress, as_csv)
        finally:
            # The file is complete, and free to be moved, only once its writer is gone.
            sip.delete(writer)

    def _geometries(self, columns: Columns, shapes: Shapes, rows: slice) -> Iterator[Any]:
        if shapes is None:
            return iter([QgsGeometry()] * (rows.stop - rows.start))
        if not isinstance(shapes, np.ndarray):
            return iter(shapes[rows])
        xy = shapes[rows]
        coordinates = xy.T.tolist()
        if self.wkb_type == Qgis.WkbType.PointZ:
            coordinates.append(_heights(columns, rows).tolist())
        located = np.isfinite(xy.sum(axis=1)).tolist()
        return (
            QgsGeometry(QgsPoint(*point)) if has_place else QgsGeometry()
            for point, has_place in zip(zip(*coordinates, strict=True), located, strict=True)
        )


def _heights(columns: Columns, rows: slice) -> Array:
    """A point's Z is its elevation. Without one, the ground counts as 0."""
    height = np.full(rows.stop - rows.start, np.nan)
    for name in ("elevation", "top_elevation", "bound", "depth", "top_depth"):
        if name in columns and columns[name].dtype != object:
            sign = -1 if name.endswith("depth") else 1
            height = np.where(np.isnan(height), sign * columns[name][rows], height)
    return np.nan_to_num(height)


def _values(column: Array, kind: Any, as_csv: bool) -> list[Any]:
    """Python's own types, with None for NULL: a sink drops NumPy's, and memory layers keep NaN."""
    if kind == QMetaType.Type.QString and column.dtype != object:
        return [as_text(value) or None for value in column.tolist()]
    if column.dtype.kind == "f":
        missing = ~np.isfinite(column)
        if kind in _WHOLE_TYPES or kind == QMetaType.Type.Bool:
            column = np.where(missing, 0, column).astype(np.int64 if kind in _WHOLE_TYPES else bool)
        if missing.any():
            column = column.astype(object)
            column[missing] = None
    elif as_csv and column.dtype == object:
        # A spreadsheet would run such a cell as a formula.
        return [f"'{v}" if isinstance(v, str) and _FORMULA.match(v) else v for v in column.tolist()]
    return list(column.tolist())
