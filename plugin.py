"""What QGIS loads and unloads."""

from qgis.core import QgsApplication

from .processing_provider.provider import CptProvider


class CptMapperPlugin:
    def __init__(self) -> None:
        self._provider: CptProvider | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = CptProvider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
