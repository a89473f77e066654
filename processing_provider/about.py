"""The plugin's name, version and icons. This must run on Python 3.9."""

import configparser
from functools import cache
from pathlib import Path

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

ROOT = Path(__file__).resolve().parent.parent
MODELS = ROOT / "processing_provider" / "models"


@cache
def version() -> str:
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    return metadata["general"]["version"]


def icon(name: str) -> QIcon:
    return QIcon(str(ROOT / "icons" / f"{name}.svg"))


class NamedProvider(QgsProcessingProvider):
    """How the toolbox knows the plugin, whether it has the tools or their stand-ins."""

    def id(self) -> str:
        return "cpt"

    def name(self) -> str:
        return "CPT Mapper"

    def icon(self) -> QIcon:
        return icon("plugin")
