"""How outputs arrive in the project: named, grouped and styled, with a layer per band."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

from qgis.core import (
    Qgis,
    QgsExpression,
    QgsLayerTree,
    QgsLayerTreeGroup,
    QgsLayerTreeLayer,
    QgsProcessingLayerPostProcessorInterface,
    QgsProviderRegistry,
    QgsVectorLayer,
)

_RANK = "cpt_mapper/rank"
# QGIS does not keep a post-processor's Python half alive.
_waiting: set[_Arrival] = set()


@dataclass(frozen=True)
class Look:
    """`style` takes a layer and the index of its part.

    An output with `parts` arrives as a layer for each, in a group for each that its sibling
    outputs share. Layers of a lower `rank` lie on top.
    """

    title: str
    style: Callable[[Any, int], None] | None = None
    parts: Sequence[str] = ()
    rank: int = 0
    is_visible: bool = True

    def apply(self, layer: Any, part: int = 0) -> None:
        if self.style and layer.isSpatial():
            self.style(layer, part)


class Presentation:
    """The group of one run."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._name = ""

    def attach(self, details: Any, look: Look, chosen_name: str) -> None:
        details.name, details.forceName = chosen_name or look.title, True
        arrival = _Arrival(self, look, details.project)
        _waiting.add(arrival)
        details.setPostProcessor(arrival)

    def group(self, root: Any) -> Any:
        if not self._name:
            self._name = unused_name(self._title, root.findGroup)
        group = root.findGroup(self._name)
        if group is None:
            # Earlier groups of points alone stay on top, where new rasters cannot hide them.
            groups = [
                (i, node) for i, node in enumerate(root.children(), 1) if QgsLayerTree.isGroup(node)
            ]
            on_top = [i for i, _ in takewhile(lambda pair: _holds_only_points(pair[1]), groups)]
            group = root.insertGroup(max(on_top, default=0), self._name)
            group.setCustomProperty(_RANK, 0)
        return group


class _Arrival(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, presentation: Presentation, look: Look, project: Any) -> None:
        super().__init__()
        self._presentation, self._look, self._project = presentation, look, project

    def postProcessLayer(self, layer: Any, context: Any, feedback: Any) -> None:
        _waiting.discard(self)
        project, look = self._project or context.project(), self._look
        root = project.layerTreeRoot()
        loaded = root.findLayer(layer.id())
        if loaded is None:
            return
        group = self._presentation.group(root)
        if len(look.parts) < 2:
            look.apply(layer)
            self._insert(group, layer)
        else:
            title = layer.name()
            copies = [layer.clone() for _ in look.parts[1:]]
            project.addMapLayers(copies, False)
            for part, (member, name) in enumerate(zip([layer, *copies], look.parts, strict=True)):
                if isinstance(member, QgsVectorLayer):
                    keep_only(member, "band", part + 1)
                member.setName(f"{title}: {name}")
                look.apply(member, part)
                own = _part_group(group, part)
                self._insert(own, member)
                # Outputs arrive in any order, so the topmost names the group.
                if own.children()[0].layerId() == member.id():
                    own.setName(f"{part + 1} {name}")
        loaded.parent().removeChildNode(loaded)

    def _insert(self, group: Any, layer: Any) -> None:
        node = QgsLayerTreeLayer(layer)
        node.setItemVisibilityChecked(self._look.is_visible)
        node.setExpanded(self._look.is_visible)
        _insert_ranked(group, node, self._look.rank)


def unused_name(title: str, find: Callable[[str], Any]) -> str:
    """The title, numbered if `find` already has something of that name."""
    names = (f"{title} ({n})".removesuffix(" (1)") for n in count(1))
    return next(name for name in names if find(name) is None)


def keep_only(layer: Any, field: str, value: object) -> None:
    """Narrow one of several copies of a layer to its own part."""
    condition = QgsExpression.createFieldEqualityExpression(field, value)
    if layer.providerType() == "ogr":
        # Setting a filter opens the file for writing, which changes a GeoPackage's header.
        registry = QgsProviderRegistry.instance()
        parts = registry.decodeUri("ogr", layer.source()) | {"subset": condition}
        layer.setDataSource(registry.encodeUri("ogr", parts), layer.name(), "ogr")
        return
    if layer.providerType() != "memory":
        layer.setSubsetString(condition)
        return
    # Drawing a filtered temporary layer reads the project from another thread, and can crash QGIS.
    layer.setSubsetString("")
    layer.dataProvider().deleteFeatures([f.id() for f in layer.getFeatures() if f[field] != value])
    layer.updateExtents()


def _holds_only_points(node: Any) -> bool:
    if node.customProperty(_RANK) is None:
        return False
    # Processing parks a run's layers in the selected group, until they are ranked in their own.
    layers = [
        child.layer() for child in node.findLayers() if child.customProperty(_RANK) is not None
    ]
    shapes = (Qgis.GeometryType.Point, Qgis.GeometryType.Null)
    return all(
        isinstance(layer, QgsVectorLayer) and layer.geometryType() in shapes for layer in layers
    )


def _insert_ranked(group: Any, node: Any, rank: int) -> None:
    node.setCustomProperty(_RANK, rank)
    place = sum(int(child.customProperty(_RANK, 0)) <= rank for child in group.children())
    group.insertChildNode(place, node)


def _part_group(group: Any, part: int) -> Any:
    """Checking one part's group unchecks the others."""
    maps = group.findGroup("Maps")
    if maps is None:
        _insert_ranked(group, maps := QgsLayerTreeGroup("Maps"), 1000)
    for child in maps.children():
        if int(child.customProperty(_RANK)) == part:
            return child
    child = QgsLayerTreeGroup("", part == 0)
    child.setExpanded(part == 0)
    _insert_ranked(maps, child, part)
    maps.setIsMutuallyExclusive(True, 0)
    return child
