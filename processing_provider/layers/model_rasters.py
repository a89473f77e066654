"""From layers to what logs and sections draw, for the tools and the dock alike."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ...algorithms.core.errors import CptError
from ...algorithms.core.progress import Progress
from ...algorithms.core.soundings import Soundings
from ...algorithms.core.table import Sampler
from ...algorithms.reporting.drawings.section import Ground, Voxels
from .input_layers import InputLayer
from .raster_facts import facts_of, is_of_same_run
from .raster_reader import band_names, raster_sampler
from .working_crs import WorkingCrs

_LEVEL_NAME = re.compile(r"(-?[\d.]+) to (-?[\d.]+) m")


def reference_text(crs: Any, datum: str) -> str:
    name = crs.authid() or crs.description() or "not stated"
    return f"CRS {name}. Vertical datum {datum or 'not stated'}."


def has_same_bands(layer: InputLayer, surfaces: InputLayer) -> bool:
    """The same horizons, and of the same run."""
    return band_names(layer) == band_names(surfaces) and is_of_same_run(layer, surfaces)


def require_same_bands(layer: InputLayer, surfaces: InputLayer) -> None:
    if band_names(layer) != band_names(surfaces):
        raise CptError(f"'{layer.name}' has other horizons than '{surfaces.name}'. Use one run's.")
    require_same_run(layer, surfaces)


def require_same_run(layer: InputLayer, surfaces: InputLayer) -> None:
    if not is_of_same_run(layer, surfaces):
        raise CptError(f"'{layer.name}' is from another run than '{surfaces.name}'. Use one run's.")


def band_samplers(
    layer: InputLayer, working: WorkingCrs, progress: Progress, is_nearest: bool = False
) -> list[Sampler]:
    bands = range(1, layer.raster.bandCount() + 1)
    return [raster_sampler(layer, working, progress, band, is_nearest) for band in bands]


def ground_of(
    soundings: Soundings, rasters: dict[str, InputLayer], working: WorkingCrs, progress: Progress
) -> Ground:
    """`rasters` has SURFACES, and may have SD, DEM and VOXELS."""

    def samplers(name: str, is_nearest: bool = False) -> list[Sampler]:
        return (
            band_samplers(rasters[name], working, progress, is_nearest) if name in rasters else []
        )

    if "SD" in rasters:
        require_same_bands(rasters["SD"], rasters["SURFACES"])
    voxels = None
    if layer := rasters.get("VOXELS"):
        voxels = Voxels(_levels(layer), samplers("VOXELS", is_nearest=True), _style(layer))
    return Ground(
        soundings,
        band_names(rasters["SURFACES"]),
        samplers("SURFACES"),
        samplers("SD"),
        next(iter(samplers("DEM")), None),
        voxels,
        facts_of(rasters["SURFACES"]).deepest_unit,
    )


def _levels(layer: InputLayer) -> list[tuple[float, float]]:
    levels = [_LEVEL_NAME.fullmatch(name) for name in band_names(layer)]
    if not all(levels):
        raise CptError(f"'{layer.name}' is no voxel model with a band for each elevation.")
    return [(float(level[1]), float(level[2])) for level in levels if level]


def _style(layer: InputLayer) -> Callable[[float], tuple[str, str]]:
    """As the map shows it: each class, or the nearest step of the colour ramp."""
    if not layer.legend:
        raise CptError(f"Style '{layer.name}' with unique values or pseudocolour first.")
    values, entries = np.array(list(layer.legend)), list(layer.legend.values())
    return lambda value: entries[int(np.abs(values - value).argmin())]
