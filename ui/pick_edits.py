"""Changes to a picks layer, each one step on its undo stack."""

from typing import Any

from qgis.core import (
    Qgis,
    QgsExpression,
    QgsFeatureRequest,
    QgsGeometry,
    QgsPoint,
    QgsVectorLayerUtils,
    QgsWkbTypes,
)

from ..algorithms.core.errors import CptError
from ..algorithms.core.fields import standard_name
from ..algorithms.core.table import Array
from ..algorithms.core.translation import tr
from ..algorithms.reporting.drawings.log import Log
from ..algorithms.stratigraphy.picks import FOUND, MANUAL, Picks


def set_pick(
    layer: Any, picks: Picks, hole: str, horizon: str, place: tuple[Array, float], depth: float
) -> None:
    """Move or add a pick. `place` is the hole's position in the layer's CRS, and its ground."""
    (x, y), ground = place
    # The picks' own ground level may have come from a DEM.
    ground = next((float(g) for g in picks.ground[picks.ids == hole] if g == g), ground)
    if ground != ground:
        raise CptError(
            tr("{hole} has no ground level, so a pick in it has no elevation.", hole=hole)
        )
    level = round(ground - depth, 3)
    values = {"hole_id": hole, "name": horizon, "horizon": picks.names.index(horizon) + 1}
    values |= {"elevation": level, "depth": round(depth, 3), "ground_level": ground, "sd": 0.0}
    values |= {"status": FOUND, "source": MANUAL, "bound": None, "review": None}
    names = [standard_name(name) for name in layer.fields().names()]
    attributes = {names.index(name): value for name, value in values.items() if name in names}
    point = QgsPoint(float(x), float(y))
    if QgsWkbTypes.hasZ(layer.wkbType()):
        point.addZValue(level)
    existing = _find(layer, hole, horizon)
    _begin(layer, tr("Pick {horizon} in {hole}", horizon=horizon, hole=hole))
    if existing is None:
        layer.addFeature(QgsVectorLayerUtils.createFeature(layer, QgsGeometry(point), attributes))
    else:
        layer.changeAttributeValues(existing, attributes)
        layer.changeGeometry(existing, QgsGeometry(point))
    _end(layer)


def remove_pick(layer: Any, hole: str, horizon: str) -> None:
    if (existing := _find(layer, hole, horizon)) is not None:
        _begin(layer, tr("Remove {horizon} from {hole}", horizon=horizon, hole=hole))
        layer.deleteFeature(existing)
        _end(layer)


def _find(layer: Any, hole: str, horizon: str) -> int | None:
    equals = QgsExpression.createFieldEqualityExpression
    request = QgsFeatureRequest().setFilterExpression(
        f"{equals('hole_id', hole)} AND {equals('name', horizon)}"
    )
    request.setFlags(Qgis.FeatureRequestFlag.NoGeometry)
    return next((feature.id() for feature in layer.getFeatures(request)), None)


def _begin(layer: Any, text: str) -> None:
    if not (layer.isEditable() or layer.startEditing()):
        raise CptError(
            tr("'{layer}' cannot be edited. Save a copy as a GeoPackage.", layer=layer.name())
        )
    layer.beginEditCommand(text)


def _end(layer: Any) -> None:
    layer.endEditCommand()
    layer.triggerRepaint()


def require_order(picks: Picks, log: Log, horizon: str, depth: float) -> None:
    for mark in log.marks:
        order = picks.names.index(horizon) - picks.names.index(mark.horizon)
        if order * (depth - mark.depth) < 0:
            raise CptError(
                tr(
                    "{horizon} cannot pass {other_horizon}. Move or remove that first.",
                    horizon=horizon,
                    other_horizon=mark.horizon,
                )
            )
