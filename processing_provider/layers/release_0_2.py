"""Reading what release 0.2.0 wrote. This alone may go by captions, names and colours.

Its layers state nothing but one line of provenance: the tool, and its parameters with each input
layer's name. All else is inferred here, into the facts that later releases state.
"""

import re
from dataclasses import replace
from pathlib import Path

from ...algorithms.io.map_facts import DEPTH, HORIZONS, KRIGED, THICKNESS, MapFacts, probability
from .input_layers import InputLayer
from .raster_metadata import band_names

_RELEASE = "CPT Mapper 0.2.0, "
_MODEL_TOOLS = ("cpt:groundmodel", "cpt:surfaces")
_KRIGING_TOOLS = ("cpt:krige", "cpt:indicatorkrige", "cpt:voxelmodel")
# The ends of the colour ramps that it styled its rasters with
_RAMPS = {
    ("#463480", "#fde725"): "level",
    ("#fee838", "#243c6e"): "thickness",
    ("#fcfdbf", "#641a80"): "sd",
    ("#fde725", "#463480"): "probability",
}
# How it named a raster's layers, which tells them apart where a user has restyled them
_TITLES = {
    "Elevation (m)": "level",
    "Standard deviation": "sd",
    "Thickness (m)": "thickness",
    "Depth below ground (m)": "thickness",
    "Chance": "probability",
}
_VOXEL_LEVEL = re.compile(r"(-?[\d.]+) to (-?[\d.]+) m")
_WITH_UNIT = re.compile(r"(.*) \(([^()]*)\)")


def inferred_facts(layer: InputLayer, provenance: str, expected: MapFacts) -> MapFacts:
    """Those of a raster that states no role. What cannot be told is as `expected`."""
    tool, names = [*provenance.split(", "), ""][1], band_names(layer)
    facts = expected
    if tool in _MODEL_TOOLS:
        facts = {
            "level": HORIZONS,
            "sd": HORIZONS.of_its_sd(),
            "thickness": DEPTH if names[0].startswith("Base of ") else THICKNESS,
            "probability": probability("Probability for {band}"),
        }.get(_kind(layer), expected)
        is_automatic = tool == "cpt:groundmodel" and "MANUAL_PICKS=" not in provenance
        facts = replace(facts, run=provenance, pick_source="auto" * is_automatic)
    elif tool in _KRIGING_TOOLS:
        caption = names[0].partition(":")[0] if tool == "cpt:krige" else "Estimate"
        parts = _WITH_UNIT.fullmatch(caption)
        quantity, unit = parts.groups() if parts else (caption, "")
        estimate = MapFacts("estimate", quantity, unit, method=KRIGED)
        by_kind = {"sd": estimate.of_its_sd(), "probability": probability("{band}", KRIGED)}
        facts = replace(by_kind.get(_kind(layer), estimate), run=provenance)
    levels = [level for name in names if (level := _VOXEL_LEVEL.fullmatch(name))]
    if len(levels) == len(names):
        return replace(facts, levels=" ".join(":".join(level.groups()) for level in levels))
    return facts


def was_named_as_input(name: str, path: Path | None, parameter: str, provenance: str) -> bool:
    """Whether a layer, by its name or its file's, was given as `parameter` to a run of 0.2.0."""
    names = (name, path.stem) if path else (name,)
    return provenance.startswith(_RELEASE) and any(
        f" {parameter}={known}," in f"{provenance}," for known in names
    )


def _kind(layer: InputLayer) -> str:
    colours = [colour for _, colour in layer.legend.values()]
    by_title = (kind for title, kind in _TITLES.items() if layer.name.startswith(title))
    by_ramp = _RAMPS.get((colours[0], colours[-1])) if colours else None
    return by_ramp or next(by_title, "level" if layer.is_terrain else "")
