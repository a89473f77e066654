"""New surfaces from the edited picks, on the grid of the old ones."""

from collections.abc import Callable
from typing import Any

from qgis.core import Qgis, QgsProject, QgsReferencedRectangle, QgsUnitTypes

from .background import loaded, run_tool
from .layer_choices import LayerChoices


def update_surfaces(iface: Any, choices: LayerChoices, then: Callable[[], None]) -> None:
    parameters = {"INPUT": choices.layer("PICKS"), "DEM": choices.layer("DEM")}
    parameters |= loaded("SURFACES", "SD", "THICKNESS", "CONTOURS")
    old, old_id = choices.layer("SURFACES"), ""
    if old is not None:
        metres = QgsUnitTypes.fromUnitToUnitFactor(old.crs().mapUnits(), Qgis.DistanceUnit.Meters)
        parameters["CELL_SIZE"] = round(old.rasterUnitsPerPixelX() * metres, 6)
        parameters["EXTENT"] = QgsReferencedRectangle(old.extent(), old.crs())
        old_id = old.id()

    def finish(results: dict[str, Any]) -> None:
        if results:
            _uncheck_maps(old_id)
        then()

    run_tool(iface, "cpt:surfaces", parameters, finish)


def _uncheck_maps(layer_id: str) -> None:
    node = QgsProject.instance().layerTreeRoot().findLayer(layer_id)
    while node is not None and node.name() != "Maps":
        node = node.parent()
    if node is not None:
        node.setItemVisibilityChecked(False)
