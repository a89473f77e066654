"""The `cpt` provider and its list of tools."""

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .about import icon, version
from .tools.classify import Classify
from .tools.example_site import ExampleSite
from .tools.extract_surface import ExtractSurface
from .tools.find_units import FindUnits
from .tools.from_layer import FromLayer
from .tools.ground_model import GroundModel
from .tools.import_files import ImportFiles
from .tools.interpret import Interpret
from .tools.krige import Krige
from .tools.surfaces import Surfaces

TOOLS = (
    ImportFiles,
    FromLayer,
    ExampleSite,
    Interpret,
    Classify,
    GroundModel,
    FindUnits,
    Surfaces,
    ExtractSurface,
    Krige,
)


class CptProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "cpt"

    def name(self) -> str:
        return "CPT Mapper"

    def icon(self) -> QIcon:
        return icon("plugin")

    def versionInfo(self) -> str:
        return version()

    def loadAlgorithms(self) -> None:
        for tool in TOOLS:
            self.addAlgorithm(tool())
