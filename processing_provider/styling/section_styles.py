"""The styles of a section's layers."""

from collections.abc import Sequence
from typing import Any

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsNullSymbolRenderer,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRendererCategory,
)

from ...algorithms.core.translation import tr
from ...algorithms.reporting.colours import INK
from ...algorithms.reporting.drawings.section import Section
from .presentation import LayerStyle
from .styles import set_labels, text_labels


def section_fills(sections: Sequence[Section]) -> LayerStyle:
    entries = dict.fromkeys(entry for section in sections for entry in section.legend)

    def render(layer: Any, _: int) -> None:
        fills = {f"{colour} {label}": (label, colour) for label, colour in entries}
        fills["band"] = ("90% interval", "38,50,61,40")
        categories = [
            QgsRendererCategory(
                key, QgsFillSymbol.createSimple({"color": colour, "outline_style": "no"}), label
            )
            for key, (label, colour) in fills.items()
        ]
        key = "if(\"kind\" = 'band', 'band', \"colour\" || ' ' || \"label\")"
        layer.setRenderer(QgsCategorizedSymbolRenderer(key, categories))

    return LayerStyle(tr("Section fills"), render, rank=3)


def section_lines() -> LayerStyle:
    lines = {
        "horizon": ("Horizon", INK, 0.3),
        "hole": ("Sounding", INK, 0.25),
        "qc": (tr("qc, log scale"), "black", 0.16),
        "grid": ("Grid", "38,50,61,60", 0.1),
    }

    def render(layer: Any, _: int) -> None:
        categories = [
            QgsRendererCategory(
                kind, QgsLineSymbol.createSimple({"color": colour, "width": str(width)}), label
            )
            for kind, (label, colour, width) in lines.items()
        ]
        layer.setRenderer(QgsCategorizedSymbolRenderer("kind", categories))

    return LayerStyle(tr("Section traces"), render, rank=2)


def section_labels() -> LayerStyle:
    def render(layer: Any, _: int) -> None:
        layer.setRenderer(QgsNullSymbolRenderer())
        labels, settable = text_labels('"label"', 7), QgsPalLayerSettings.Property
        labels.placement = Qgis.LabelPlacement.OverPoint
        for name, expression in (
            # Quadrants 3, 7 and 5 are left of, below and right of the point.
            (settable.OffsetQuad, "coalesce(map('elevation', 3, 'distance', 7)[\"kind\"], 5)"),
            (settable.LabelRotation, "if(\"kind\" = 'hole', -90, 0)"),
            (settable.Size, "if(\"kind\" = 'title', 12, 7)"),
        ):
            labels.dataDefinedProperties().setProperty(name, QgsProperty.fromExpression(expression))
        set_labels(layer, labels)

    return LayerStyle(tr("Section labels"), render, rank=1)
