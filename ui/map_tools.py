"""Clicking a place, and drawing a line, on the map."""

from typing import Any

from qgis.core import Qgis
from qgis.gui import QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor

from ..algorithms.reporting.colours import ACCENT


def rubber_band(canvas: Any, kind: Any) -> Any:
    band = QgsRubberBand(canvas, kind)
    band.setStrokeColor(QColor(ACCENT))
    band.setFillColor(QColor("transparent"))
    band.setSecondaryStrokeColor(QColor("white"))
    band.setWidth(3)
    band.setIconSize(18)
    return band


class LineTool(QgsMapTool):
    """Click each vertex, and right-click to finish. Escape starts again."""

    finished = pyqtSignal(list)

    def __init__(self, canvas: Any) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.band = rubber_band(canvas, Qgis.GeometryType.Line)
        self._points: list[Any] = []

    def canvasReleaseEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._points.append(event.mapPoint())
            self.show_line(self._points)
        elif len(self._points) > 1:
            points, self._points = self._points, []
            self.show_line(points)
            self.finished.emit(points)

    def canvasMoveEvent(self, event: Any) -> None:
        if self._points:
            self.show_line([*self._points, event.mapPoint()])

    def keyPressEvent(self, event: Any) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()

    def clear(self) -> None:
        self._points = []
        self.show_line([])

    def show_line(self, points: list[Any]) -> None:
        self.band.reset(Qgis.GeometryType.Line)
        for point in points:
            self.band.addPoint(point)
