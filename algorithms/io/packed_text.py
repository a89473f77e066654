"""JSON as one short line of text, which any raster format's metadata can hold."""

import base64
import json
import zlib
from typing import Any

from .model_files import LARGEST_FILE


def pack(content: Any) -> str:
    """Plain numbers, text, lists and dictionaries, compressed and in base 64."""
    # Digits compress little better at the slower levels.
    return base64.b64encode(zlib.compress(json.dumps(content).encode(), 1)).decode()


def unpack(text: str) -> Any:
    """What `pack` was given. Damage, or a size past that of any model, raises a `DAMAGE` error."""
    try:
        return json.loads(zlib.decompressobj().decompress(base64.b64decode(text), LARGEST_FILE))
    except zlib.error as error:
        raise ValueError(error) from error
