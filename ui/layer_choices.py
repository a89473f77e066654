"""Which of the project's layers the dock shows. It takes the newest that fit."""

from collections.abc import Callable
from typing import Any

from qgis.core import QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QFormLayout, QWidget

from ..algorithms.fields import standard_name


def _has_fields(*names: str) -> Callable[[Any], bool]:
    def fits(layer: Any) -> bool:
        return isinstance(layer, QgsVectorLayer) and set(names) <= set(
            map(standard_name, layer.fields().names())
        )

    return fits


def _is_raster(layer: Any) -> bool:
    return isinstance(layer, QgsRasterLayer) and layer.providerType() == "gdal"


def _holds_horizons(layer: Any) -> bool:
    """Their style, which a saved file keeps, marks them as elevations."""
    is_ours = layer.dataProvider().bandDescription(1).startswith("Base of")
    return bool(
        layer.name().startswith("Elevation (m)")
        or (is_ours and layer.elevationProperties().isEnabled())
    )


def _is_measured(layer: Any) -> bool:
    return bool(layer.fields().lookupField("qc_p05") < 0)


# Each role's title, the layers that can fill it, and those that are taken without asking
_ROLES: dict[str, tuple[str, Callable[[Any], bool], Callable[[Any], bool]]] = {
    "READINGS": ("Readings", _has_fields("hole_id", "depth", "qc"), _is_measured),
    "LOGS": (
        "Borehole logs",
        _has_fields("hole_id", "top_depth", "base_depth", "top_elevation", "label"),
        _has_fields("lithology"),
    ),
    "PICKS": (
        "Picks",
        _has_fields("hole_id", "horizon", "name", "elevation", "depth", "status", "source"),
        lambda layer: not layer.subsetString(),
    ),
    "LOCATIONS": ("Locations", _has_fields("hole_id", "final_depth"), lambda _: True),
    "SURFACES": ("Surfaces", _is_raster, _holds_horizons),
    "SD": (
        "Standard deviation",
        _is_raster,
        lambda layer: layer.name().startswith("Standard deviation (m)"),
    ),
    "DEM": ("Elevation model", _is_raster, lambda _: False),
}


class LayerChoices(QWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        form, self._boxes = QFormLayout(self), {role: QComboBox() for role in _ROLES}
        for role, box in self._boxes.items():
            form.addRow(_ROLES[role][0], box)
            box.activated.connect(self.changed)
        self._seen: set[str] = set()
        # A run's layers are named and styled only after they are added.
        self._later = QTimer(self, singleShot=True, timeout=self._refresh)
        for signal in (QgsProject.instance().layersAdded, QgsProject.instance().layersRemoved):
            signal.connect(self._refresh_later)
        self._refresh()

    def layer(self, role: str) -> Any:
        return QgsProject.instance().mapLayer(self._boxes[role].currentData() or "")

    def stop_following(self) -> None:
        for signal in (QgsProject.instance().layersAdded, QgsProject.instance().layersRemoved):
            signal.disconnect(self._refresh_later)

    def _refresh_later(self, _: Any) -> None:
        self._later.start(0)

    def _refresh(self) -> None:
        nodes = QgsProject.instance().layerTreeRoot().findLayers()
        nodes = [
            node
            for node in nodes
            if node.layer() is not None
            and node.layer().isValid()
            and not node.parent().name().startswith("Map sheets")
        ]
        before = [box.currentData() for box in self._boxes.values()]
        picks_before = self._boxes["PICKS"].currentData()
        for role, box in self._boxes.items():
            _, fits, is_likely = _ROLES[role]
            layers, chosen = (
                [node.layer() for node in nodes if fits(node.layer())],
                box.currentData(),
            )
            likely = [layer.id() for layer in layers if is_likely(layer)]
            new = [name for name in likely if name not in self._seen]
            box.clear()
            box.addItem("None", None)
            for layer in layers:
                box.addItem(layer.name(), layer.id())
            if chosen and box.findData(chosen) < 0:
                new += likely
            box.setCurrentIndex(max(box.findData(new[0] if new else chosen), 0))
        if self._boxes["PICKS"].currentData() != picks_before:
            self._choose_dem()
        self._seen = {node.layerId() for node in nodes}
        if before != [box.currentData() for box in self._boxes.values()]:
            self.changed.emit()

    def _choose_dem(self) -> None:
        """The one that the picks were made with, so that an update keeps the same ground."""
        picks, box = self.layer("PICKS"), self._boxes["DEM"]
        history = "".join(picks.metadata().history()) + "," if picks is not None else ""
        for index in range(1, box.count()):
            if f" DEM={box.itemText(index)}," in history:
                box.setCurrentIndex(index)
