"""What an input raster shows, and whether it belongs with another."""

from dataclasses import replace

from ...algorithms.io.map_facts import (
    DEPTH,
    HORIZONS,
    KRIGED,
    THICKNESS,
    MapFacts,
    probability,
)
from ...algorithms.reporting.colours import ramp_colours
from .input_layers import InputLayer
from .raster_reader import band_names, raster_metadata

_MODEL_TOOLS = ("cpt:groundmodel", "cpt:surfaces")


def facts_of(layer: InputLayer, expected: MapFacts = HORIZONS) -> MapFacts:
    """A raster that does not say is taken to be what is `expected` of it."""
    metadata = raster_metadata(layer)
    facts = MapFacts.read(metadata)
    return facts if facts.role else _guessed(layer, metadata.get("CPT_MAPPER", ""), expected)


def is_of_same_run(one: InputLayer, other: InputLayer) -> bool:
    """As far as they say."""
    return len({facts_of(one).run, facts_of(other).run} - {""}) < 2


def _guessed(layer: InputLayer, provenance: str, expected: MapFacts) -> MapFacts:
    """Version 0.2.0 recorded only the run. Its style's colour ramp tells the outputs apart."""
    tool = [*provenance.split(", "), ""][1]
    colours = [colour for _, colour in layer.legend.values()]
    ramps = ("level", "doubt", "thickness", "chance")
    ramp = next((ramp for ramp in ramps if colours == ramp_colours(ramp, 9)), "")
    if tool in _MODEL_TOOLS:
        is_of_units = not band_names(layer)[0].startswith("Base of ")
        by_ramp = {
            "level": HORIZONS,
            "doubt": HORIZONS.of_its_sd(),
            "thickness": THICKNESS if is_of_units else DEPTH,
            "chance": probability("Probability for {band}"),
        }
        return replace(by_ramp.get(ramp, expected), run=provenance)
    if tool in ("cpt:krige", "cpt:indicatorkrige", "cpt:voxelmodel"):
        name = band_names(layer)[0].partition(":")[0] if tool == "cpt:krige" else "Estimate"
        estimate = MapFacts("estimate", name, method=KRIGED)
        by_ramp = {"doubt": estimate.of_its_sd(), "chance": probability("{band}", KRIGED)}
        return replace(by_ramp.get(ramp, estimate), run=provenance)
    return expected
