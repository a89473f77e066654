"""What an input raster shows, and whether it belongs with another."""

from ...algorithms.core.errors import CptError
from ...algorithms.core.translation import tr
from ...algorithms.io.map_facts import HORIZONS, MapFacts
from .input_layers import InputLayer
from .raster_metadata import PROVENANCE, band_names, raster_metadata
from .release_0_2 import inferred_facts


def facts_of(layer: InputLayer, expected: MapFacts = HORIZONS) -> MapFacts:
    """A raster that does not say is taken to be what is `expected` of it."""
    metadata = raster_metadata(layer.raster)
    facts = MapFacts.read(metadata)
    return facts if facts.role else inferred_facts(layer, metadata.get(PROVENANCE, ""), expected)


def is_of_same_run(one: InputLayer, other: InputLayer) -> bool:
    """As far as they say."""
    return len({facts_of(one).run, facts_of(other).run} - {""}) < 2


def has_same_bands(layer: InputLayer, surfaces: InputLayer) -> bool:
    """The same horizons, and of the same run."""
    return band_names(layer) == band_names(surfaces) and is_of_same_run(layer, surfaces)


def require_same_bands(layer: InputLayer, surfaces: InputLayer) -> None:
    """Refuse a raster of other horizons, or of another run."""
    if band_names(layer) != band_names(surfaces):
        raise CptError(
            tr(
                "'{layer}' has other horizons than '{surfaces}'. Choose layers of one run.",
                layer=layer.name,
                surfaces=surfaces.name,
            )
        )
    require_same_run(layer, surfaces)


def require_same_run(layer: InputLayer, surfaces: InputLayer) -> None:
    """Refuse a raster of another run."""
    if not is_of_same_run(layer, surfaces):
        raise CptError(
            tr(
                "'{layer}' is from another run than '{surfaces}'. Choose layers of one run.",
                layer=layer.name,
                surfaces=surfaces.name,
            )
        )
