"""How layers stand in QGIS's elevation profile and 3D view."""

from typing import Any

from qgis.core import Qgis, QgsExpression, QgsLineSymbol
from qgis.PyQt.QtGui import QColor

from ...algorithms.reporting.colours import DISTINCT_COLOURS, INK

try:
    from qgis import _3d
except ImportError:
    # Some builds of QGIS have no 3D view.
    _3d = None

_CUBE_METRES = 2.0


def stand_upright(layer: Any) -> None:
    """Points stand at their own Z, in the colours of their categories."""
    layer.elevationProperties().setClamping(Qgis.AltitudeClamping.Absolute)
    if _3d is None:
        return
    renderer, colours = layer.renderer(), {"": QColor(INK)}
    if renderer.type() == "categorizedSymbol":
        colours = {
            QgsExpression.createFieldEqualityExpression(
                renderer.classAttribute(), category.value()
            ): category.symbol().color()
            for category in renderer.categories()
        }
    root = _3d.QgsRuleBased3DRenderer.Rule(None)
    for condition, colour in colours.items():
        material = _3d.QgsPhongMaterialSettings()
        material.setDiffuse(colour)
        material.setAmbient(colour.darker(160))
        symbol = _3d.QgsPoint3DSymbol()
        symbol.setShape(Qgis.Point3DShape.Cube)
        symbol.setShapeProperties({"size": _CUBE_METRES})
        symbol.setAltitudeClamping(Qgis.AltitudeClamping.Absolute)
        symbol.setMaterialSettings(material)
        root.appendChild(_3d.QgsRuleBased3DRenderer.Rule(symbol, condition))
    layer.setRenderer3D(_3d.QgsRuleBased3DRenderer(root))


def lie_as_surface(layer: Any, band: int) -> None:
    heights, colour = (
        layer.elevationProperties(),
        DISTINCT_COLOURS[(band - 1) % len(DISTINCT_COLOURS)],
    )
    heights.setEnabled(True)
    heights.setBandNumber(band)
    heights.setProfileLineSymbol(QgsLineSymbol.createSimple({"color": colour, "width": "0.6"}))
