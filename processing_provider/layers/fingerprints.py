"""Short codes by which an input layer is known again, whatever it is called by then.

They are checksums, so they give away no address, path or password.
"""

import zlib
from itertools import product
from pathlib import Path
from typing import Any

from qgis.core import QgsPointXY

# Where a raster's values are read, as shares of its width and height. Few, since it may be huge.
_PLACES = (0.29, 0.5, 0.71)


def raster_fingerprint(provider: Any) -> str:
    """Of a raster's grid and a few of its values, so that a moved or copied file has the same."""
    box = provider.extent()
    places = (
        QgsPointXY(box.xMinimum() + across * box.width(), box.yMinimum() + up * box.height())
        for across, up in product(_PLACES, repeat=2)
    )
    values = " ".join(f"{provider.sample(place, 1)[0]:.6g}" for place in places)
    return _of_grid(provider) + _checksum(values)


def raster_matches(provider: Any, fingerprint: str) -> bool:
    """Values are read only of a raster whose grid matches."""
    return (
        fingerprint.startswith(_of_grid(provider)) and raster_fingerprint(provider) == fingerprint
    )


def vector_fingerprints(project_id: str, path: Path | None, table: str) -> list[str]:
    """The surest first: of a layer's id in its project, and of its file's and table's names.

    Its features would not do, since picks are there to be edited.
    """
    keys = (project_id, f"{path.name}|{table or path.stem}" if path else "")
    return [_checksum(key) for key in keys if key]


def _of_grid(provider: Any) -> str:
    return _checksum(f"{provider.xSize()} {provider.ySize()} {provider.extent().toString(5)}")


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
