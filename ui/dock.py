"""The dock: logs, sections and pick editing, linked to the map."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from html import escape
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsPointXY,
    QgsProcessingException,
)
from qgis.gui import QgsDockWidget, QgsMapToolEmitPoint
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QSize, Qt
from qgis.PyQt.QtGui import QCursor
from qgis.PyQt.QtWidgets import QComboBox, QLabel, QMenu, QTabWidget, QToolBar, QVBoxLayout, QWidget

from ..algorithms.core.errors import CptError
from ..algorithms.core.progress import Progress
from ..algorithms.core.table import Array
from ..algorithms.core.translation import tr
from ..algorithms.reporting.drawings.log import Log
from ..algorithms.reporting.drawings.prediction import column_at, predicted_log
from ..algorithms.reporting.drawings.section import cut_section
from ..algorithms.reporting.figures.log import NEIGHBOUR_COLOURS
from ..processing_provider.framework.remedies import with_remedy
from . import pick_edits
from .background import run_function
from .layer_choices import LayerChoices
from .map_tools import LineTool, rubber_band
from .site import Site
from .update import update_surfaces
from .views import LogView, SectionView

_CLICK_PIXELS = 9
_HINT = tr("Click a location for its log, or anywhere else for a prediction.")
_BESIDE = (tr("Alone"), tr("With neighbours"), tr("With a borehole"))


class Dock(QgsDockWidget):
    def __init__(self, iface: Any) -> None:
        super().__init__("CPT Mapper", iface.mainWindow())
        self.setObjectName("CptMapperDock")
        self._iface, self._canvas = iface, iface.mapCanvas()
        self.choices, self.log_view, self.section_view = LayerChoices(), LogView(), SectionView()
        self._site = Site(self.choices)
        self._hole, self._readings_id, self._undo_stack = "", "", None
        # The place whose prediction is awaited
        self._prediction: Array | None = None
        self._marker = rubber_band(self._canvas, Qgis.GeometryType.Point)
        self._point_tool, self._line_tool = (
            QgsMapToolEmitPoint(self._canvas),
            LineTool(self._canvas),
        )
        self._lay_out()
        self._point_tool.canvasClicked.connect(self._clicked)
        self._line_tool.finished.connect(self._line_drawn)
        self.log_view.dragged.connect(self._set_pick)
        self.log_view.menu_wanted.connect(self._show_menu)
        self.section_view.hovered.connect(self._hovered)
        self.choices.changed.connect(self._layers_changed)
        self._canvas.destinationCrsChanged.connect(self.choices.changed)
        self.opened.connect(self._layers_changed)
        self.closed.connect(self._leave_map)

    def shut(self) -> None:
        self._prediction = None
        self._follow_undo(None)
        self._canvas.destinationCrsChanged.disconnect(self.choices.changed)
        self.choices.stop_following()
        self._site.close()
        self._leave_map()
        for band in (self._marker, self._line_tool.band):
            self._canvas.scene().removeItem(band)

    def _leave_map(self) -> None:
        for tool in (self._point_tool, self._line_tool):
            self._canvas.unsetMapTool(tool)
        self._marker.reset(Qgis.GeometryType.Point)
        self._line_tool.clear()

    def _lay_out(self) -> None:
        bar = QToolBar()
        bar.setIconSize(QSize(self._iface.iconSize(True)))

        def action(icon: str, text: str, slot: Callable[[], None]) -> Any:
            made = bar.addAction(QgsApplication.getThemeIcon(f"/{icon}.svg"), text)
            made.triggered.connect(lambda: slot())
            return made

        for tool, icon, text in (
            (self._point_tool, "mActionIdentify", tr("Show the log at a place")),
            (self._line_tool, "mActionElevationProfile", tr("Draw a section")),
        ):
            tool.setAction(action(icon, text, partial(self._canvas.setMapTool, tool)))
            tool.action().setCheckable(True)
        self._beside = QComboBox()
        self._beside.addItems(_BESIDE)
        self._beside.activated.connect(self._redraw)
        bar.addWidget(self._beside)
        action("mActionArrowRight", tr("Next doubtful pick"), self._next_to_review)
        self._update = action(
            "mActionRefresh", tr("Update the surfaces from the picks"), self._update_model
        )
        self.caption = QLabel(_HINT)
        self.caption.setWordWrap(True)
        self.caption.setTextFormat(Qt.TextFormat.RichText)
        self._tabs = QTabWidget()
        for view, title in (
            (self.log_view, tr("Log")),
            (self.section_view, tr("Section")),
            (self.choices, tr("Layers")),
        ):
            self._tabs.addTab(view, title)
        self.setWidget(QWidget())
        column = QVBoxLayout(self.widget())
        column.setContentsMargins(2, 0, 2, 0)
        for widget in (bar, self.caption, self._tabs):
            column.addWidget(widget, int(widget is self._tabs))
        self._canvas.setMapTool(self._point_tool)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except CptError as error:
            self.caption.setText(escape(with_remedy(error)))
        except QgsProcessingException as error:
            self.caption.setText(escape(str(error)))

    def _layers_changed(self) -> None:
        self._site.follow()
        picks = self.choices.layer("PICKS")
        self._follow_undo(picks.undoStack() if picks is not None else None)
        readings = self.choices.layer("READINGS")
        readings_id = "" if readings is None else readings.id()
        if readings_id != self._readings_id:
            self._readings_id = readings_id
            self._start_afresh()
        if self.isVisible():
            self._site.prepare()
            self._redraw()
            if self.section_view.section:
                self._show_section(self.section_view.section.alignment.vertices)

    def _start_afresh(self) -> None:
        self._hole, self._prediction = "", None
        self.log_view.clear()
        self.section_view.show_section(None)
        self._marker.reset(Qgis.GeometryType.Point)
        self._line_tool.clear()
        self.caption.setText(_HINT)

    def _follow_undo(self, stack: Any) -> None:
        if self._undo_stack is not None and not sip.isdeleted(self._undo_stack):
            self._undo_stack.indexChanged.disconnect(self._picks_edited)
        self._undo_stack = stack
        if stack is not None:
            stack.indexChanged.connect(self._picks_edited)

    def _picks_edited(self) -> None:
        self._site.forget("PICKS")
        self._redraw()

    def _in_metres(self, points: list[Any]) -> Array:
        xy = np.array([(point.x(), point.y()) for point in points])
        return self._site.working.to_metres(xy, self._canvas.mapSettings().destinationCrs())

    def _mark(self, xy: Array) -> None:
        self._marker.reset(Qgis.GeometryType.Point)
        x, y = self._site.working.from_metres(
            xy[None], self._canvas.mapSettings().destinationCrs()
        )[0]
        if np.isfinite(x):
            self._marker.addPoint(QgsPointXY(x, y))

    def _clicked(self, point: Any) -> None:
        with self._explaining():
            edge = QgsPointXY(
                point.x() + _CLICK_PIXELS * self._canvas.mapUnitsPerPixel(), point.y()
            )
            place, rim = self._in_metres([point, edge])
            holes, distances = self._site.by_distance(place)
            borehole = self._site.nearest_borehole(place)
            reach = np.hypot(*(rim - place))
            self._tabs.setCurrentWidget(self.log_view)
            self._hole, self._prediction = "", None
            if len(holes) and distances[0] <= reach:
                self._hole = self._site.soundings.ids[holes[0]]
                self._redraw()
            elif borehole and np.hypot(*(borehole.xy - place)) <= reach:
                self._show(borehole, [])
            else:
                self._predict(place)

    def _redraw(self) -> None:
        if not self._hole:
            return
        with self._explaining():
            site, beside = self._site, []
            for hole in np.flatnonzero(site.soundings.ids == self._hole).tolist():
                log = site.log(hole)
                if self._beside.currentIndex() == 1:
                    beside = [site.log(i) for i in site.by_distance(log.xy)[0][:3] if i != hole][:2]
                elif self._beside.currentIndex() == 2 and (
                    borehole := site.nearest_borehole(log.xy)
                ):
                    beside = [borehole]
                self._show(log, beside, site.picks_fault(log.name))

    def _show(self, log: Log, beside: list[Log], note: str = "") -> None:
        parts = [
            f"<b>{escape(log.title)}</b>, ground at {log.ground:.2f} m.".replace(
                "at nan m", "unknown"
            )
        ]
        for other, colour in zip(beside, NEIGHBOUR_COLOURS, strict=False):
            key = f'<span style="color:{colour}">■</span>' if other.curves else tr("Right column:")
            parts.append(
                f"{key} {escape(other.title)}, {np.hypot(*(other.xy - log.xy)):.0f} m away."
            )
        self.caption.setText(" ".join([*parts, escape(note)]))
        self.log_view.show_log(log, beside)
        self._mark(log.xy)

    def _predict(self, place: Array) -> None:
        soundings, model = self._site.soundings, self._site.model
        column = column_at(model, place) if model else None

        def finish(error: Exception | None, result: tuple[Log, str] | None) -> None:
            if self._prediction is place:
                self.caption.setText(escape(str(error)))
                if result:
                    self._show(result[0], [], result[1])

        self._prediction = place
        self.caption.setText(tr("Predicting…"))
        self.log_view.clear()
        self._mark(place)
        run_function(tr("Synthetic CPT"), partial(predicted_log, soundings, place, column), finish)

    def _line_drawn(self, points: list[Any]) -> None:
        self._line_tool.clear()
        with self._explaining():
            self._show_section(self._in_metres(points))
            self._tabs.setCurrentWidget(self.section_view)

    def _show_section(self, line: Array) -> None:
        with self._explaining():
            self.section_view.show_section(None)
            self._line_tool.clear()
            if (model := self._site.model) is None:
                raise CptError(
                    tr("A section needs surfaces. Run 'Ground model', or choose them under Layers.")
                )
            progress = Progress()
            self.section_view.show_section(
                cut_section(model, self._site.any_soundings, tr("This section"), line, 0, progress)
            )
            self.caption.setText(escape(" ".join(progress.notes)))
            xy = self._site.working.from_metres(line, self._canvas.mapSettings().destinationCrs())
            self._line_tool.show_line([QgsPointXY(x, y) for x, y in xy.tolist()])

    def _hovered(self, distance: float) -> None:
        if section := self.section_view.section:
            with self._explaining():
                self._mark(section.alignment.points_at(np.array([distance]))[0])

    def _show_menu(self, horizon: str, depth: float) -> None:
        with self._explaining():
            if not (self._hole and self._site.picks):
                return
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            if horizon:
                menu.addAction(
                    tr("Remove {horizon}", horizon=horizon), partial(self._remove_pick, horizon)
                )
            for name in self._site.picks.names:
                menu.addAction(
                    tr("Put {name} at {depth:.2f} m", name=name, depth=depth),
                    partial(self._set_pick, name, depth),
                )
            menu.popup(QCursor.pos())

    def _set_pick(self, horizon: str, depth: float) -> None:
        layer, log = self.choices.layer("PICKS"), self.log_view.log
        with self._explaining():
            if log and (picks := self._site.picks):
                # A refused drag must spring back.
                self._redraw()
                if fault := self._site.picks_fault(log.name):
                    raise CptError(fault)
                pick_edits.require_order(picks, log, horizon, depth)
                xy = self._site.working.from_metres(log.xy[None], layer.crs())[0]
                pick_edits.set_pick(layer, picks, log.name, horizon, (xy, log.ground), depth)
                self._iface.setActiveLayer(layer)

    def _remove_pick(self, horizon: str) -> None:
        with self._explaining():
            pick_edits.remove_pick(self.choices.layer("PICKS"), self._hole, horizon)
            self._iface.setActiveLayer(self.choices.layer("PICKS"))

    def _next_to_review(self) -> None:
        with self._explaining():
            if not (picks := self._site.picks):
                raise CptError(
                    tr("There are no picks. Run 'Ground model', or choose them under Layers.")
                )
            needs_review = (
                (picks.review != "")
                & ~picks.is_manual
                & np.isin(picks.ids, self._site.soundings.ids)
            )
            holes = sorted(picks.ids[needs_review.any(axis=0)])
            if not holes:
                raise CptError(tr("No pick is left to review."))
            self._hole = next((name for name in holes if name > self._hole), holes[0])
            self._prediction = None
            self._redraw()
            self._tabs.setCurrentWidget(self.log_view)
            hole = list(picks.ids).index(self._hole)
            reasons = (
                # Only a pick that was found has a line to mark.
                f"{picks.names[i]} ({picks.status[i, hole]}): {picks.review[i, hole]}."
                for i in np.flatnonzero(needs_review[:, hole])
            )
            place = tr(
                "{index} of {count} to review.", index=holes.index(self._hole) + 1, count=len(holes)
            )
            self.caption.setText(f"{self.caption.text()} {place} {escape(' '.join(reasons))}")

    def _update_model(self) -> None:
        if self.choices.layer("PICKS") is None:
            self.caption.setText(tr("There are no picks to update the surfaces from."))
            return
        with self._explaining():
            update_surfaces(self._iface, self.choices, partial(self._update.setEnabled, True))
            self._update.setEnabled(False)
