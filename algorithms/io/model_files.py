"""Saved models: versioned JSON of plain numbers and text, so a file can never run code."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..core.errors import CptError
from ..core.table import Array
from ..core.translation import tr

FORMAT = "cpt-mapper-model"
# Raised when an older plugin could no longer read the files
VERSION = 1
# In bytes. Far above any model, so a wrong file is refused before it fills the memory.
LARGEST_FILE = 200 * 2**20
# What reading a damaged model or record can raise
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)

Model = TypeVar("Model")
Content = Mapping[str, Any]


def save_model(path: Path, kind: str, content: Content, made_by: str) -> None:
    """Write a model of some `kind`. `content` may hold arrays, and `made_by` is its provenance."""
    document = {"format": FORMAT, "version": VERSION, "kind": kind, "made_by": made_by, **content}
    path.write_text(
        json.dumps(document, default=lambda array: array.tolist(), allow_nan=False),
        encoding="utf-8",
    )


def load_model(path: Path, readers: Mapping[str, Callable[[Content], Model]]) -> Model:
    """The model in a file, as built by the one of `readers` for its kind.

    They are the kinds that the caller can use, and may fail on any damage.
    """
    if path.stat().st_size > LARGEST_FILE:
        raise CptError(
            tr(
                "{path} is larger than any model: the limit is {largest_file} MB.",
                path=path.name,
                largest_file=LARGEST_FILE >> 20,
            )
        )
    try:
        content = json.loads(path.read_bytes())
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise CptError(tr("{path} is not a CPT Mapper model.", path=path.name))
        if content["version"] > VERSION:
            raise CptError(
                tr("{path} was saved by a newer CPT Mapper. Update the plugin.", path=path.name)
            )
        if content["kind"] not in readers:
            raise CptError(
                tr(
                    "{path} is a {content} model, which this tool cannot use.",
                    path=path.name,
                    content=content["kind"],
                )
            )
        return readers[content["kind"]](content)
    except DAMAGE as error:
        raise CptError(
            tr(
                "{path} is damaged, or is no model ({error}). Make it again.",
                path=path.name,
                error=error,
            )
        ) from error


def numbers(values: Any, *shape: int) -> Array:
    """A finite array of a given shape, in which -1 is any length."""
    array = np.array(values, dtype=float)
    fits = array.ndim == len(shape) and all(
        n in (-1, m) for n, m in zip(shape, array.shape, strict=True)
    )
    if not (fits and np.isfinite(array).all()):
        raise ValueError("a list of numbers is incomplete")
    return array


def texts(values: Any, count: int = -1) -> list[str]:
    """A list of `count` names, in which -1 is any number but none."""
    if not (isinstance(values, list) and values and count in (-1, len(values))):
        raise ValueError("a list of names is incomplete")
    return [str(value) for value in values]
