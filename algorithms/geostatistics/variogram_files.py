"""Saved variograms, which hold only for the kind of number that they were fitted to."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..core.errors import CptError
from ..core.translation import tr
from ..io.model_files import Content, load_model
from .averaged_variogram import AveragedVariogram
from .variogram import Variogram

KIND = "variogram"
# What a variogram may be of, and how 'Variogram' is run for each
_SETTINGS = {
    "values": "without 'Use logarithms' (LOG) or a CLASS",
    "logarithms": "with 'Use logarithms' (LOG)",
    "indicators": "with a CLASS",
}


def variogram_content(
    variogram: Variogram, of: str, for_kriging: Variogram | None = None
) -> dict[str, Any]:
    """What a file holds: the best model, what it is `of`, and any average."""
    content: dict[str, Any] = {"of": of, "variogram": asdict(variogram)}
    if isinstance(for_kriging, AveragedVariogram):
        content["average"] = for_kriging.stored()
    return content


def load_variogram(path: Path, of: str) -> Variogram:
    """A saved variogram, if it suits kriging `of` values, logarithms or indicators."""
    variogram, fitted_to = load_model(path, {KIND: _read})
    if of == "thresholds":
        # 'Variogram' takes no thresholds, and probabilities depend on a variogram's shape alone.
        of = "values" if fitted_to == "values" else "indicators"
    if fitted_to not in ("", of):
        raise CptError(
            tr(
                "{path} is a variogram of {fitted_to}, but this run kriges {of}. Krige "
                "{fitted_to}, or run 'Variogram' again {settings}.",
                path=path.name,
                fitted_to=fitted_to,
                of=of,
                settings=_SETTINGS[of],
            )
        )
    return variogram


def _read(content: Content) -> tuple[Variogram, str]:
    variogram = Variogram.read(content)
    if "average" in content:
        variogram = AveragedVariogram.restored(content["average"], variogram)
    return variogram, str(content.get("of") or _from_settings(content))


def _from_settings(content: Content) -> str:
    """Version 0.2.0 says it only in its record of the run. A file with none suits any use."""
    made_by = str(content.get("made_by", ""))
    if ", CLASS=" in made_by:
        return "indicators"
    if not (log := re.search(r", LOG=(\w+)", made_by)):
        return ""
    return "values" if log[1].lower() in ("false", "0") else "logarithms"
