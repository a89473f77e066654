"""What QGIS loads and unloads."""

from typing import Any

from qgis.core import QgsApplication

from .processing_provider.provider import CptProvider


class CptMapperPlugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._provider: CptProvider | None = None
        self.menu: Any = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = CptProvider()
            QgsApplication.processingRegistry().addProvider(self._provider)
            self._provider.refreshAlgorithms()

    def initGui(self) -> None:
        from .ui.menu import Menu

        self.initProcessing()
        self.menu = Menu(self._iface)

    def unload(self) -> None:
        if self.menu is not None:
            self.menu.remove()
            self.menu = None
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
