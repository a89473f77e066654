"""A print layout with a page for each map."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsAbstractLayoutIterator,
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemMapGrid,
    QgsLayoutItemPage,
    QgsLayoutItemPicture,
    QgsLayoutItemScaleBar,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsLegendRenderer,
    QgsLegendStyle,
    QgsMapLayerLegendUtils,
    QgsPrintLayout,
    QgsRasterLayer,
    QgsTextFormat,
)
from qgis.PyQt.QtCore import QSizeF

from ...algorithms.core.errors import CancelledError, write_failure
from ...algorithms.core.grid import round_up
from ...algorithms.core.progress import Progress
from ...algorithms.core.translation import tr
from ..layers.layer_origin import mark_sheet_copy, run_of
from .numbers import plain_numbers
from .presentation import unused_name

# Left, top, width and height on A3, in millimetres
_MAP = (16, 14, 300, 269)
_SIDE, _SIDE_WIDTH = 326, 84
# QGIS 3.42 moved this.
_LegendPart = getattr(Qgis, "LegendComponent", None) or QgsLegendStyle.Style


@dataclass(frozen=True)
class Sheet:
    """`layers` are listed from the top, and end with the raster."""

    title: str
    layers: list[Any]
    inset: Any | None

    @property
    def with_inset(self) -> list[Any]:
        return [*self.layers, self.inset] if self.inset else self.layers


def build_layout(project: Any, sheets: Sequence[Sheet], notes: str) -> Any:
    layout = QgsPrintLayout(project)
    for number, sheet in enumerate(sheets):
        page = QgsLayoutItemPage(layout)
        page.setPageSize("A3", QgsLayoutItemPage.Orientation.Landscape)
        layout.pageCollection().addPage(page)
        _Page(layout, number).fill(
            sheet,
            tr(
                "{notes}\nSheet {number} of {count}",
                notes=notes,
                number=number + 1,
                count=len(sheets),
            ),
        )
        for layer in sheet.with_inset:
            _set_apart(layer, project)
    return layout


def _set_apart(layer: Any, project: Any) -> None:
    """A sheet's copy must not pass for the layer that it was made from, or for another run's."""
    mark_sheet_copy(layer)
    if project.mapLayersByName(layer.name()) or any(map(run_of, project.mapLayers().values())):
        name = tr("{layer}, on a sheet", layer=layer.name())
        layer.setName(unused_name(name, lambda name: project.mapLayersByName(name) or None))


def export_layout(layout: Any, path: Path, progress: Progress) -> None:
    settings = QgsLayoutExporter.PdfExportSettings()
    settings.dpi, settings.appendGeoreference, settings.exportMetadata = 200, False, False
    result, reason = QgsLayoutExporter.exportToPdf(_Pages(layout, progress), str(path), settings)
    progress.check()
    if result != QgsLayoutExporter.ExportResult.Success:
        raise write_failure(path.name, reason)


class _Pages(QgsAbstractLayoutIterator):
    """A layout shown to the exporter one page at a time, so that it can stop between them."""

    def __init__(self, layout: Any, progress: Progress) -> None:
        super().__init__()
        self._layout, self._progress, self._done = layout, progress, 0
        self._pages = layout.pageCollection().pages()

    def layout(self) -> Any:
        return self._layout

    def count(self) -> int:
        return len(self._pages)

    def filePath(self, base: str, extension: str) -> str:
        return base

    def beginRender(self) -> bool:
        return True

    def next(self) -> bool:
        try:
            self._progress.update(self._done / len(self._pages))
        except CancelledError:
            return False
        for number, page in enumerate(self._pages):
            page.setExcludeFromExports(number != self._done)
        self._done += 1
        return self._done <= len(self._pages)

    def endRender(self) -> bool:
        for page in self._pages:
            page.setExcludeFromExports(False)
        return True


class _Page:
    def __init__(self, layout: Any, number: int) -> None:
        self._layout, self._number = layout, number

    def fill(self, sheet: Sheet, notes: str) -> None:
        main = self._map(sheet.layers, _MAP)
        main.setScale(round_up(main.scale(), (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10)))
        _add_grid(main)
        self._label(sheet.title, 15, (_SIDE, 13, _SIDE_WIDTH, 22))
        self._legend(main, sheet.layers, (_SIDE, 34, _SIDE_WIDTH, 85))
        if sheet.inset:
            self._label(sheet.inset.name().partition(":")[0], 9, (_SIDE, 136, _SIDE_WIDTH, 6))
            inset = self._map([sheet.inset], (_SIDE, 142, 62, 62))
            self._legend(inset, [sheet.inset], (_SIDE + 63, 141, 21, 62), is_titled=False)

        bar = QgsLayoutItemScaleBar(self._layout)
        bar.setLinkedMap(main)
        bar.setStyle("Single Box")
        bar.setUnits(Qgis.DistanceUnit.Meters)
        bar.setUnitLabel("m")
        bar.setNumberOfSegmentsLeft(0)
        bar.setNumberOfSegments(2)
        bar.setUnitsPerSegment(round_up(main.scale() * 0.014))
        bar.setNumericFormat(plain_numbers(3))
        bar.setHeight(2)
        bar.setTextFormat(_text(8))
        self._place(bar, (_SIDE, 212, 60, 12))
        arrow = QgsLayoutItemPicture(self._layout)
        arrow.setPicturePath(":/images/north_arrows/layout_default_north_arrow.svg")
        arrow.setLinkedMap(main)
        arrow.setNorthMode(QgsLayoutItemPicture.NorthMode.GridNorth)
        self._place(arrow, (_SIDE + 73, 210, 11, 15))
        scale = self._label("", 8, (_SIDE, 228, _SIDE_WIDTH, 5))
        main.setId(f"Map {self._number + 1}")
        scale.setText(f"Scale 1:[% round(item_variables('{main.id()}')['map_scale']) %] on A3")
        self._label(notes, 8, (_SIDE, 233, _SIDE_WIDTH, 52))

    def _place(self, item: Any, box: tuple[float, float, float, float]) -> None:
        self._layout.addLayoutItem(item)
        item.attemptResize(QgsLayoutSize(*box[2:]))
        item.attemptMove(QgsLayoutPoint(*box[:2]), page=self._number)

    def _label(self, text: str, size: float, box: tuple[float, float, float, float]) -> Any:
        label = QgsLayoutItemLabel(self._layout)
        label.setText(_inert(text))
        label.setTextFormat(_text(size))
        self._place(label, box)
        return label

    def _map(self, layers: list[Any], box: tuple[float, float, float, float]) -> Any:
        item = QgsLayoutItemMap(self._layout)
        self._place(item, box)
        item.setCrs(layers[-1].crs())
        item.setLayers(layers)
        item.setKeepLayerSet(True)
        item.setFrameEnabled(True)
        item.zoomToExtent(layers[-1].extent().scaled(1.02))
        return item

    def _legend(
        self,
        linked: Any,
        layers: list[Any],
        box: tuple[float, float, float, float],
        is_titled: bool = True,
    ) -> None:
        legend = QgsLayoutItemLegend(self._layout)
        legend.setLinkedMap(linked)
        legend.setAutoUpdateModel(False)
        legend.setBackgroundEnabled(False)
        root = legend.model().rootGroup()
        root.clear()
        for layer in layers:
            node = root.addLayer(layer)
            node.setCustomProperty("legend/title-label", _inert(layer.name().partition(":")[0]))
            if isinstance(layer, QgsRasterLayer):
                # The first entry only gives the band's number.
                is_ramp = layer.renderer().type() != "paletted"
                count = 1 if is_ramp else len(layer.renderer().classes())
                QgsMapLayerLegendUtils.setLegendNodeOrder(node, list(range(1, count + 1)))
                style = _LegendPart.Subgroup if is_titled else _LegendPart.Hidden
                QgsLegendRenderer.setNodeLegendStyle(node, style)
                if is_ramp:
                    QgsMapLayerLegendUtils.setLegendNodeSymbolSize(node, 1, QSizeF(5, 30))
            legend.model().refreshLayerLegend(node)
        for part in (_LegendPart.Subgroup, _LegendPart.SymbolLabel):
            legend.rstyle(part).setTextFormat(_text(9))
        self._place(legend, box)


def _inert(text: str) -> str:
    """Between [% and %], a layout would run users' text as an expression."""
    return text.replace("[%", "[\u200b%")


def _text(size: float) -> Any:
    text = QgsTextFormat()
    text.setSize(size)
    return text


def _add_grid(item: Any) -> None:
    grid, step = item.grid(), round_up(item.extent().width() / 7)
    grid.setEnabled(True)
    grid.setIntervalX(step)
    grid.setIntervalY(step)
    grid.setStyle(QgsLayoutItemMapGrid.GridStyle.FrameAnnotationsOnly)
    grid.setFrameStyle(QgsLayoutItemMapGrid.FrameStyle.ExteriorTicks)
    grid.setAnnotationEnabled(True)
    grid.setAnnotationPrecision(0 if step % 1 == 0 else 5 if step < 1 else 1)
    grid.setAnnotationTextFormat(_text(7))
    for side in (QgsLayoutItemMapGrid.BorderSide.Left, QgsLayoutItemMapGrid.BorderSide.Right):
        grid.setAnnotationDirection(QgsLayoutItemMapGrid.AnnotationDirection.Vertical, side)
    item.updateBoundingRect()
