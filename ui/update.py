"""New surfaces from the edited picks, on the grid and within the outline of the old ones."""

from collections.abc import Callable
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsFeature,
    QgsGeometry,
    QgsRectangle,
    QgsReferencedRectangle,
    QgsUnitTypes,
    QgsVectorLayer,
)
from qgis.PyQt import sip

from ..processing_provider.layers.input_layers import describe_layer
from ..processing_provider.layers.raster_reader import read_band
from .background import loaded, run_tool
from .layer_choices import LayerChoices


def update_surfaces(iface: Any, choices: LayerChoices, then: Callable[[], None]) -> None:
    picks = choices.layer("PICKS")
    parameters = {"INPUT": picks, "DEM": choices.layer("DEM")}
    parameters |= loaded("SURFACES", "SD", "THICKNESS", "CONTOURS")
    if (old := choices.layer("SURFACES")) is not None:
        metres = QgsUnitTypes.fromUnitToUnitFactor(old.crs().mapUnits(), Qgis.DistanceUnit.Meters)
        parameters["CELL_SIZE"] = round(old.rasterUnitsPerPixelX() * metres, 6)
        parameters["EXTENT"] = QgsReferencedRectangle(old.extent(), old.crs())
        parameters["MASK"] = footprint(old)

    def finish(_: dict[str, Any]) -> None:
        # Undo and Save act on the selected layer.
        if not sip.isdeleted(picks):
            iface.setActiveLayer(picks)
        then()

    run_tool(iface, "cpt:surfaces", parameters, finish)


def footprint(raster: Any) -> Any:
    """Strips through the cells that have a value, so that the new maps keep the old ones' mask."""
    values, (west, step_x, _, north, _, step_y) = read_band(describe_layer(raster), 1)
    edges = np.argwhere(np.diff(np.isfinite(values), axis=1, prepend=False, append=False))
    strips = []
    for (row, start), (_, end) in zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True):
        left, right = west + (start + 0.25) * step_x, west + (end - 0.25) * step_x
        top, bottom = north + (row + 0.25) * step_y, north + (row + 0.75) * step_y
        strips.append(QgsFeature())
        strips[-1].setGeometry(QgsGeometry.fromRect(QgsRectangle(left, bottom, right, top)))
    layer = QgsVectorLayer("Polygon", "The earlier maps", "memory")
    layer.setCrs(raster.crs())
    layer.dataProvider().addFeatures(strips)
    return layer
