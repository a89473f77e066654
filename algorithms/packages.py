"""The Python packages that are needed, and what to tell a user who lacks one.

QGIS runs this as it starts, so it imports nothing slow, and must itself run on Python 3.9.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from .core.translation import tr

OLDEST_PYTHON = (3, 10)
_FLATPAK_PIP = "flatpak run --devel --command=pip3 org.qgis.qgis install --user"
_QPIP = tr("Install the plugin 'qpip' from the plugin manager, and accept what it offers.")


class Package(NamedTuple):
    """`name` is its name to pip and conda. `module` is one whose import shows that it works."""

    name: str
    module: str
    minimum: str
    debian: str = ""
    osgeo4w: str = ""


REQUIRED = (
    Package("numpy", "numpy", "1.24", "python3-numpy", "python3-numpy"),
    Package("scipy", "scipy", "1.10", "python3-scipy", "python3-scipy"),
    Package("matplotlib", "matplotlib", "3.6", "python3-matplotlib", "python3-matplotlib"),
    Package("shapely", "shapely.geometry", "1.8", "python3-shapely", "python3-shapely"),
    Package("pyproj", "pyproj", "3.4", "python3-pyproj", "python3-pyproj"),
    Package("lxml", "lxml.etree", "4.9", "python3-lxml", "python3-lxml"),
    Package(
        "charset-normalizer",
        "charset_normalizer",
        "3.0",
        "python3-charset-normalizer",
        "python3-charset-normalizer",
    ),
)
OPTIONAL = (
    Package("scikit-learn", "sklearn", "1.2", "python3-sklearn"),
    Package("pykrige", "pykrige", "1.7"),
)


class Fault(NamedTuple):
    """A package is missing unless it has an `old_version`, or an `error` in loading."""

    package: Package
    old_version: str = ""
    error: str = ""

    def __str__(self) -> str:
        name, minimum = self.package.name, self.package.minimum
        if self.old_version:
            return tr(
                "{name} {minimum} or later (this QGIS has {old_version})",
                name=name,
                minimum=minimum,
                old_version=self.old_version,
            )
        state = (
            tr("installed, but it does not load: {error}", error=self.error)
            if self.error
            else tr("not installed")
        )
        return f"{name} ({state})"


def old_python() -> str:
    """What to tell the user, or nothing if this Python will do."""
    if sys.version_info >= OLDEST_PYTHON:
        return ""
    needed, found = (".".join(map(str, parts[:2])) for parts in (OLDEST_PYTHON, sys.version_info))
    return tr(
        "CPT Mapper needs Python {needed} or later, and this QGIS has Python {found}. Install the "
        "latest QGIS from qgis.org, which brings a newer Python.",
        needed=needed,
        found=found,
    )


def unmet_needs(load: bool = False) -> str:
    """What to tell the user, or nothing if all is well.

    Only with `load`, which takes its time, is a package found out that is there but broken.
    """
    if message := old_python():
        return message
    faults = [fault for package in REQUIRED if (fault := fault_of(package, load))]
    # The others cannot load without NumPy, through no fault of their own.
    if faults and faults[0].package.name == "numpy":
        faults[1:] = [fault for fault in faults[1:] if not fault.error]
    return explained("CPT Mapper", faults) if faults else ""


def fault_of(package: Package, load: bool) -> Fault | None:
    top = package.module.partition(".")[0]
    if load:
        try:
            import_module(package.module)
        # One that was built for another NumPy raises ValueError or AttributeError.
        except Exception as error:
            if isinstance(error, ModuleNotFoundError) and error.name in (top, package.module):
                return Fault(package)
            reason = str(error).strip().partition("\n")[0]
            return Fault(package, error=reason or type(error).__name__)
    if (version := _version(package)) is None:
        return Fault(package)
    is_old = version and _numbers(version) < _numbers(package.minimum)
    return Fault(package, old_version=version) if is_old else None


def explained(purpose: str, faults: Sequence[Fault]) -> str:
    return tr(
        "{purpose} needs the Python package{value} {names}. {remedy} Then restart QGIS.",
        purpose=purpose,
        value="s" * (len(faults) > 1),
        names=", ".join(map(str, faults)),
        remedy=_remedy(faults),
    )


def _version(package: Package) -> str | None:
    """None if it is not installed, and empty if it does not say."""
    top = package.module.partition(".")[0]
    if version := getattr(sys.modules.get(top), "__version__", ""):
        return str(version)
    spec = find_spec(top)
    # A folder that an uninstall left behind has no origin.
    if spec is None or spec.origin is None:
        return None
    # The name of its record holds the version. importlib.metadata would double the start-up time.
    # Before version 2, shapely's has a capital.
    name = package.name.replace("-", "_")
    pattern = f"[{name[0]}{name[0].upper()}]{name[1:]}-[0-9]*-info"
    records = Path(spec.origin).parent.parent.glob(pattern)
    return max((record.stem.split("-")[1] for record in records), key=_numbers, default="")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:2]]


def system() -> str:
    """How this QGIS was installed."""
    if Path(sys.prefix, "conda-meta").is_dir():
        return "conda"
    if "FLATPAK_ID" in os.environ:
        return "flatpak"
    if Path("/etc/debian_version").is_file():
        return "debian"
    return {"win32": "osgeo4w", "darwin": "macos"}.get(sys.platform, "other")


def _remedy(faults: Sequence[Fault]) -> str:
    packages, where = [fault.package for fault in faults], system()
    wanted = " ".join(f'"{package.name}>={package.minimum}"' for package in packages)
    is_broken = any(fault.error for fault in faults)
    if where == "conda":
        again = "--force-reinstall " * is_broken
        return tr(
            "In QGIS's environment, run: conda install {again}-c conda-forge {wanted}.",
            again=again,
            wanted=wanted,
        )
    if where == "osgeo4w" and all(package.osgeo4w for package in packages):
        return tr(
            "Close QGIS, open OSGeo4W Setup from the Start menu, choose Advanced Install, and "
            "{value} {names}.",
            value="reinstall" if is_broken else tr("select the latest"),
            names=", ".join(package.osgeo4w for package in packages),
        )
    if where in ("osgeo4w", "flatpak"):
        # Left to itself, pip may replace the NumPy that QGIS was built with.
        if REQUIRED[0] not in packages and (numpy := _version(REQUIRED[0])):
            wanted += f" numpy=={numpy}"
        wanted = "--force-reinstall " * is_broken + wanted
        if where == "flatpak":
            return tr(
                "In a terminal, run: {flatpak_pip} {wanted}.",
                flatpak_pip=_FLATPAK_PIP,
                wanted=wanted,
            )
        return tr(
            "Open the OSGeo4W Shell from the Start menu and run: python -m pip install {wanted}.",
            wanted=wanted,
        )
    is_required = any(package in REQUIRED for package in packages)
    if where == "macos":
        return (
            tr("Install the latest QGIS from qgis.org, which has what is needed.")
            if is_required
            else _QPIP
        )
    if not all(package.debian for package in packages):
        return _QPIP
    if where == "other":
        return tr("Get the latest from your system's package manager.")
    if any(fault.old_version for fault in faults):
        return tr(
            "Upgrade to Debian 12, Ubuntu 24.04 or later, or remove any older copy that pip "
            "installed. QGIS from conda-forge works on an older system too."
        )
    names = " ".join(package.debian for package in packages)
    return tr(
        "In a terminal, run: sudo apt install {is_broken}{names}.",
        is_broken="--reinstall " * is_broken,
        names=names,
    )
