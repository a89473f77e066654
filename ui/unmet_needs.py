"""Telling the desktop's user that a package is missing. This must run on Python 3.9."""

from __future__ import annotations

from html import escape
from typing import Any

from qgis.core import Qgis
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QMessageBox

from ..algorithms.packages import unmet_needs
from ..processing_provider.about import icon

_TITLE = "CPT Mapper"


def needs_are_met(iface: Any) -> bool:
    """If they are not, a box says so, from which the command can be copied."""
    if message := unmet_needs(load=True):
        box = QMessageBox(QMessageBox.Icon.Warning, _TITLE, message, parent=iface.mainWindow())
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
    return not message


class StartNotice:
    """It waits until QGIS has started, since a later plugin such as qpip may add packages."""

    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._item: Any = None
        iface.initializationCompleted.connect(self._show)
        if iface.mainWindow().isVisible():
            self._show()

    def remove(self) -> None:
        self._iface.initializationCompleted.disconnect(self._show)
        self._hide()

    def _show(self) -> None:
        self._hide()
        if message := unmet_needs():
            bar = self._iface.messageBar()
            self._item = bar.createMessage(escape(message, quote=False))
            bar.pushWidget(self._item, Qgis.MessageLevel.Critical, 0)

    def _hide(self) -> None:
        if self._item is not None and not sip.isdeleted(self._item):
            self._iface.messageBar().popWidget(self._item)
        self._item = None


class StandInMenu:
    """One button, in place of the menu that an old Python cannot import."""

    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._toolbar = iface.addToolBar(_TITLE)
        self._toolbar.setObjectName("CptMapperToolbar")
        self._action = self._toolbar.addAction(icon("plugin"), _TITLE)
        self._action.triggered.connect(lambda: needs_are_met(iface))
        iface.pluginMenu().addAction(self._action)

    def remove(self) -> None:
        self._iface.pluginMenu().removeAction(self._action)
        self._iface.mainWindow().removeToolBar(self._toolbar)
        self._toolbar.deleteLater()
