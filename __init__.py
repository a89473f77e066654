"""CPT Mapper: from cone penetration tests to a ground model, in QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    from .plugin import CptMapperPlugin

    return CptMapperPlugin(iface)
