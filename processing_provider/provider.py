"""The `cpt` provider and its list of tools."""

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .about import ROOT, icon, version
from .tools.apply_model import ApplyModel
from .tools.classify import Classify
from .tools.cluster import Cluster
from .tools.example_site import ExampleSite
from .tools.extract_surface import ExtractSurface
from .tools.find_units import FindUnits
from .tools.from_layer import FromLayer
from .tools.grade_samples import GradeSamples
from .tools.ground_model import GroundModel
from .tools.import_files import ImportFiles
from .tools.indicator_krige import IndicatorKrige
from .tools.interpret import Interpret
from .tools.krige import Krige
from .tools.logs import Logs
from .tools.map_sheets import MapSheets
from .tools.next_locations import NextLocations
from .tools.pick_horizon import PickHorizon
from .tools.section import SectionTool
from .tools.slice_readings import SliceReadings
from .tools.strat_depth import StratDepth
from .tools.surfaces import Surfaces
from .tools.synthetic_cpts import SyntheticCpts
from .tools.train_classifier import TrainClassifier
from .tools.train_liquidity import TrainLiquidity
from .tools.variogram import VariogramTool
from .tools.voxel_model import VoxelModelTool

MODELS = ROOT / "processing_provider" / "models"
TOOLS = (
    ImportFiles,
    FromLayer,
    ExampleSite,
    Interpret,
    Classify,
    Cluster,
    StratDepth,
    GradeSamples,
    TrainClassifier,
    TrainLiquidity,
    ApplyModel,
    GroundModel,
    FindUnits,
    PickHorizon,
    Surfaces,
    ExtractSurface,
    SyntheticCpts,
    NextLocations,
    SliceReadings,
    VariogramTool,
    Krige,
    IndicatorKrige,
    VoxelModelTool,
    Logs,
    SectionTool,
    MapSheets,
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
        # A model finds its tools through the registry, which at first lacks this provider.
        if QgsApplication.processingRegistry().providerById(self.id()) is None:
            return
        for path in sorted(MODELS.glob("*.model3")):
            model = QgsProcessingModelAlgorithm()
            if model.fromFile(str(path)):
                self.addAlgorithm(model)
