"""What QGIS loads and unloads. It runs on Python 3.9 too, to say that this is too old."""

from __future__ import annotations

from typing import Any

from qgis.core import Qgis, QgsApplication, QgsMessageLog

from .algorithms.packages import old_python, unmet_needs

if old_python():
    from .processing_provider.stand_ins import StandInProvider as Provider
else:
    from .processing_provider.provider import CptProvider as Provider


class CptMapperPlugin:
    def __init__(self, iface: Any, translator: Any) -> None:
        self._iface, self._translator = iface, translator
        self._provider: Provider | None = None
        self._notice: Any = None
        self.menu: Any = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)
            self._provider.refreshAlgorithms()
            # qgis_process prints critical messages, and no others.
            if self._iface is None and (message := unmet_needs()):
                QgsMessageLog.logMessage(message, "CPT Mapper", Qgis.MessageLevel.Critical)

    def initGui(self) -> None:
        from .ui.unmet_needs import StandInMenu, StartNotice

        self.initProcessing()
        if old_python():
            self.menu = StandInMenu(self._iface)
        else:
            from .ui.menu import Menu

            self.menu = Menu(self._iface)
        self._notice = StartNotice(self._iface)

    def unload(self) -> None:
        QgsApplication.removeTranslator(self._translator)
        for part in (self._notice, self.menu):
            if part is not None:
                part.remove()
        self._notice = self.menu = None
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
