"""CPT Mapper: from cone penetration tests to a ground model, in QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    from .language import install_translation

    # First, since modules translate their constants as they load.
    translator = install_translation()
    from .plugin import CptMapperPlugin

    return CptMapperPlugin(iface, translator)
