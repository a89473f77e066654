"""The provider for a Python that is too old to import the tools. Each is listed, and says so."""

from __future__ import annotations

import re
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingException,
    QgsProcessingModelAlgorithm,
)

from ..algorithms.packages import old_python
from .about import MODELS, ROOT, NamedProvider

_TOOL_NAMES = re.compile(r'ID, TITLE\b.* = \(?\s*"(\w+)",\s*"(.+?)"')


class StandInProvider(NamedProvider):
    def warningMessage(self) -> str:
        return old_python()

    def loadAlgorithms(self) -> None:
        for path in (ROOT / "processing_provider" / "tools").rglob("*.py"):
            for name, title in _TOOL_NAMES.findall(path.read_text(encoding="utf-8")):
                self.addAlgorithm(_StandIn(name, title))
        for path in MODELS.glob("*.model3"):
            model = QgsProcessingModelAlgorithm()
            if model.fromFile(str(path)):
                self.addAlgorithm(_StandIn(model.name(), model.displayName()))


class _StandIn(QgsProcessingAlgorithm):
    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        self._name, self._title = name, title

    def name(self) -> str:
        return self._name

    def displayName(self) -> str:
        return self._title

    def shortHelpString(self) -> str:
        return old_python()

    def createInstance(self) -> _StandIn:
        return _StandIn(self._name, self._title)

    def initAlgorithm(self, configuration: Any = None) -> None:
        pass

    def canExecute(self) -> tuple[bool, str]:
        return False, old_python()

    def processAlgorithm(self, parameters: Any, context: Any, feedback: Any) -> dict[str, Any]:
        raise QgsProcessingException(old_python())
