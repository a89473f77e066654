"""Packages that a stock QGIS lacks, and what to do about them."""

import importlib
import sys
from pathlib import Path
from typing import Any

from .errors import CptError

_PACKAGES = {"sklearn": "scikit-learn", "pykrige": "pykrige"}


def require(module: str, purpose: str, instead: str = "") -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = _PACKAGES[module.partition(".")[0]]
        raise CptError(
            f"{purpose} needs the Python package {package}, which is not installed in this QGIS. "
            f"{_how_to_install(package)} Then restart QGIS. {instead}".strip()
        ) from error


def _how_to_install(package: str) -> str:
    if Path(sys.prefix, "conda-meta").is_dir():
        return f"Run: conda install -c conda-forge {package}."
    if sys.platform == "win32":
        return (
            f"Open the OSGeo4W Shell from the Start menu and run: python -m pip install {package}."
        )
    if sys.platform == "darwin":
        return "Install the plugin 'qpip' from the plugin manager, and accept what it offers."
    if package == "scikit-learn":
        return "Install your system's package, such as: sudo apt install python3-sklearn."
    return "Install the plugin 'qpip' from the plugin manager, and accept what it offers."
