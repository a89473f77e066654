"""Packages that a stock QGIS lacks, which only some methods need."""

import importlib
from typing import Any

from ..packages import OPTIONAL, explained, fault_of
from .errors import CptError


def require(module: str, purpose: str, instead: str = "") -> Any:
    """Import a module, or else say that `purpose` needs it, and what to do `instead`."""
    (package,) = (known for known in OPTIONAL if known.module == module.partition(".")[0])
    if fault := fault_of(package._replace(module=module), load=True):
        raise CptError(f"{explained(purpose, [fault])} {instead}".strip())
    return importlib.import_module(module)
