"""The toolbar and the menu. Nothing heavy is imported until one of their entries is used."""

from collections.abc import Callable
from functools import partial
from typing import Any

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm, QgsProject
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtWidgets import QMenu, QTextBrowser

from ..algorithms.core.translation import tr
from ..processing_provider.about import MODELS, ROOT, icon
from ..processing_provider.framework.task_threads import keep_task_threads
from .background import cancel_all, loaded, run_tool
from .unmet_needs import needs_are_met


class Menu:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self.dock: Any = None
        self._help: Any = None
        # A dialog that Python lets go of loses its Python half, and then Run does nothing.
        self._dialogs: list[Any] = []
        # Now, since one of QGIS's own tools may be the first to build the site's CRS.
        keep_task_threads()
        self._toolbar = iface.addToolBar("CPT Mapper")
        self._toolbar.setObjectName("CptMapperToolbar")
        self._menu = QMenu("CPT Mapper", iface.mainWindow())
        self._menu.setIcon(icon("plugin"))
        iface.pluginMenu().addMenu(self._menu)
        self._add(icon("data"), tr("Import files…"), partial(self._open, "import"))
        self._add(icon("model"), tr("Ground model…"), partial(self._open, "groundmodel"))
        self._add(icon("sheets"), tr("Logs and sections"), self.show_dock)
        self._add(
            QgsApplication.getThemeIcon("/mActionNewLayout.svg"),
            tr("Map sheets…"),
            partial(self._open, "mapsheets"),
        )
        self._add(icon("plugin"), tr("Model the example site"), self._example)
        self._add(
            QgsApplication.getThemeIcon("/mActionHelpContents.svg"), tr("Help"), self._show_help
        )
        models = self._menu.addMenu(tr("Open in the modeller"))
        for path in sorted(MODELS.glob("*.model3")):
            models.addAction(path.stem.replace("_", " ").capitalize(), partial(_design, str(path)))

    def remove(self) -> None:
        cancel_all()
        for dialog in self._open_dialogs():
            dialog.close()
        if self.dock:
            self.dock.shut()
            self._iface.removeDockWidget(self.dock)
        self._iface.pluginMenu().removeAction(self._menu.menuAction())
        self._iface.mainWindow().removeToolBar(self._toolbar)
        for widget in (self.dock, self._help, self._menu, self._toolbar):
            if widget is not None:
                widget.deleteLater()

    def show_dock(self) -> None:
        if self.dock is None:
            from .dock import Dock

            self.dock = Dock(self._iface)
            self._iface.addTabifiedDockWidget(
                Qt.DockWidgetArea.RightDockWidgetArea, self.dock, raiseTab=True
            )
        self.dock.setUserVisible(True)

    def _add(self, picture: Any, text: str, slot: Callable[[], None]) -> None:
        action = self._menu.addAction(picture, text)
        action.triggered.connect(lambda: slot() if needs_are_met(self._iface) else None)
        self._toolbar.addAction(action)

    def _open(self, tool: str) -> None:
        import processing

        from ..processing_provider.framework.preselection import likely_inputs

        in_dock = self.dock.choices.layers() if self.dock else {}
        layers = likely_inputs(tool, self._iface.activeLayer(), in_dock)
        dialog = processing.createAlgorithmDialog(f"cpt:{tool}", layers)
        self._dialogs = [*self._open_dialogs(), dialog]
        dialog.show()

    def _open_dialogs(self) -> list[Any]:
        return [dialog for dialog in self._dialogs if not sip.isdeleted(dialog)]

    def _example(self) -> None:
        def read(results: dict[str, Any]) -> None:
            if results:
                outputs = loaded("OUTPUT", "LOCATIONS", "LOGS", "SAMPLES")
                run_tool(self._iface, "cpt:import", {"FOLDER": results["OUTPUT"]} | outputs, model)

        def model(results: dict[str, Any]) -> None:
            if results:
                outputs = loaded("SURFACES", "SD", "THICKNESS", "CONTOURS", "PICKS")
                run_tool(
                    self._iface,
                    "cpt:groundmodel",
                    {"INPUT": results["OUTPUT"]} | outputs,
                    partial(show, results["LOCATIONS"]),
                )

        def show(locations: str, results: dict[str, Any]) -> None:
            if results and (layer := QgsProject.instance().mapLayer(locations)) is not None:
                self.show_dock()
                canvas = self._iface.mapCanvas()
                canvas.setExtent(
                    canvas.mapSettings().layerExtentToOutputExtent(
                        layer, layer.extent().scaled(1.15)
                    )
                )
                canvas.refresh()

        run_tool(self._iface, "cpt:examplesite", {"OUTPUT": "TEMPORARY_OUTPUT"}, read)

    def _show_help(self) -> None:
        if self._help is None:
            self._help = QTextBrowser(self._iface.mainWindow())
            self._help.setWindowFlag(Qt.WindowType.Window)
            self._help.setWindowTitle(tr("CPT Mapper help"))
            self._help.resize(1000, 800)
        self._help.setSource(QUrl.fromLocalFile(str(ROOT / "docs" / "tutorial.md")))
        self._help.show()
        self._help.raise_()


def _design(path: str) -> None:
    from processing.modeler.ModelerDialog import ModelerDialog

    model = QgsProcessingModelAlgorithm()
    model.fromFile(path)
    ModelerDialog.create(model).show()
