"""The base of every tool."""

from __future__ import annotations

from inspect import cleandoc
from typing import TYPE_CHECKING, Any, ClassVar

from qgis.core import QgsProcessingAlgorithm, QgsProcessingException
from qgis.PyQt.QtGui import QIcon

from ..algorithms.errors import CptError
from ..algorithms.packages import unmet_needs
from .about import icon
from .parameters import Parameters
from .task_threads import keep_task_threads

if TYPE_CHECKING:
    from .job import Job

_GROUPS = {
    "data": "1 Data",
    "soil": "2 Soil",
    "model": "3 Ground model",
    "kriging": "4 Geostatistics",
    "sheets": "5 Sheets",
}


class Tool(QgsProcessingAlgorithm):
    """A subclass's docstring is its help."""

    ID: ClassVar[str]
    TITLE: ClassVar[str]
    GROUP: ClassVar[str]
    # The group that its outputs arrive in
    RESULT: ClassVar[str]

    def declare(self, add: Parameters) -> None:
        raise NotImplementedError

    def execute(self, job: Job) -> None:
        raise NotImplementedError

    def name(self) -> str:
        return self.ID

    def displayName(self) -> str:
        return self.TITLE

    def groupId(self) -> str:
        return self.GROUP

    def group(self) -> str:
        return _GROUPS[self.GROUP]

    def icon(self) -> QIcon:
        return icon(self.GROUP)

    def tags(self) -> list[str]:
        return ["cpt", "cone", "geotechnical", self.ID]

    def shortHelpString(self) -> str:
        paragraphs = cleandoc(self.__doc__ or "").split("\n\n")
        return "\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)

    def shortDescription(self) -> str:
        return self.shortHelpString().partition("\n")[0]

    def createInstance(self) -> Tool:
        return type(self)()

    def initAlgorithm(self, configuration: Any = None) -> None:
        self.declare(Parameters(self))

    def createCustomParametersWidget(self, parent: Any = None) -> None:
        """QGIS asks this before it builds the usual dialog, which then has the likeliest layers."""
        from qgis.utils import iface

        from .preselection import likely_inputs

        selected = iface.activeLayer() if iface else None
        for name, layer in likely_inputs(self.ID, selected, {}).items():
            self.parameterDefinition(name).setGuiDefaultValueOverride(layer)

    def canExecute(self) -> tuple[bool, str]:
        message = unmet_needs(load=True)
        return not message, message

    def prepareAlgorithm(self, parameters: Any, context: Any, feedback: Any) -> bool:
        if message := unmet_needs(load=True):
            raise QgsProcessingException(message)
        # Loading QGIS's 3D bindings in a tool's thread can crash the main one.
        from .looks import heights  # noqa: F401
        from .storage.input_layers import describe_inputs

        keep_task_threads()
        # Only here, on the main thread, may the project's layers be asked about themselves.
        self._inputs = describe_inputs(self, parameters, context)
        return True

    def processAlgorithm(self, parameters: Any, context: Any, feedback: Any) -> dict[str, Any]:
        from .job import Job

        try:
            with Job(self, parameters, context, feedback, self._inputs) as job:
                self.execute(job)
                return job.outputs.commit()
        except CptError as error:
            failure = str(error)
        except OSError as error:
            failure = f"A file could not be read or written: {error}"
        except MemoryError:
            failure = "There is not enough memory. Use fewer soundings, or larger cells."
        # Raised out here, so that QGIS shows the message without a chain of tracebacks.
        raise QgsProcessingException(failure)
