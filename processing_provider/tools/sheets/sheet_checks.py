"""Refusing to print picks, contours or thicknesses beside maps that they do not belong with."""

import re

import numpy as np

from ....algorithms.core.errors import CptError, some_of
from ....algorithms.core.table import as_text
from ....algorithms.stratigraphy.edits import AUTO, MANUAL
from ....algorithms.stratigraphy.pick_record import (
    changed_holes,
    contradicted_holes,
    recorded_picks,
    values_around,
)
from ....algorithms.stratigraphy.picks import Picks
from ...framework.run_context import RunContext
from ...layers.input_layers import InputLayer
from ...layers.model_rasters import band_samplers
from ...layers.raster_facts import facts_of
from ...layers.raster_reader import band_names
from ...layers.working_crs import WorkingCrs

# The vertices checked of each contour
_VERTICES = 40


def require_current_picks(
    run: RunContext, picks: Picks, raster: InputLayer, working: WorkingCrs
) -> None:
    facts, layer = facts_of(raster), run.inputs.layer("PICKS")
    if used := recorded_picks(facts.picks):
        holes = changed_holes(picks, used, is_whole=not layer.subsetString())
    elif (
        re.search(r", cpt:groundmodel, (?!.*MANUAL_PICKS=)", facts.run)
        and (picks.source == AUTO).any()
    ):
        # Version 0.2.0 recorded that this run had no manual picks, so any there are came later.
        holes = sorted(picks.ids[(picks.source == MANUAL).any(axis=0)])
    elif facts.role == "horizon":
        surfaces = band_samplers(raster, working, run.progress)
        holes = contradicted_holes(picks, band_names(raster), surfaces, _cell(raster, working))
    else:
        return
    if holes:
        raise CptError(
            f"'{raster.name}' was not made from the picks that '{layer.name()}' now has in "
            f"{some_of(holes, 10)}. Press 'Update the surfaces from the picks' in the dock, or run "
            "'Surfaces from picks' on that layer, and print the new maps."
        )


def require_own_contours(run: RunContext, raster: InputLayer, working: WorkingCrs) -> None:
    """Each must run where the raster has its level, give or take half a cell."""
    layer = run.inputs.layer("CONTOURS")
    if min(map(layer.fields().lookupField, ("name", "level"))) < 0:
        return
    vertices: dict[str, list[tuple[float, float, float]]] = {}
    for line in layer.getFeatures():
        shape, level = line.geometry(), line["level"]
        if line.hasGeometry() and isinstance(level, float | int):
            count = shape.constGet().nCoordinates()
            points = map(shape.vertexAt, range(0, count, count // _VERTICES + 1))
            vertices.setdefault(as_text(line["name"]), []).extend(
                (p.x(), p.y(), level) for p in points
            )
    for name, sample in zip(
        band_names(raster), band_samplers(raster, working, run.progress), strict=True
    ):
        if name not in vertices:
            continue
        xyz = np.array(vertices[name]).reshape(-1, 3)
        low, high = values_around(
            sample, working.to_metres(xyz[:, :2], layer.crs()), _cell(raster, working) / 2
        )
        rounding = 1e-5 * np.abs(xyz[:, 2]).max()
        if ((xyz[:, 2] < low - rounding) | (xyz[:, 2] > high + rounding)).any():
            raise CptError(
                f"The contours of '{name}' in '{layer.name()}' are not those of '{raster.name}'. "
                "Give those of the same run, or leave them out to have them made anew."
            )


def _cell(raster: InputLayer, working: WorkingCrs) -> float:
    extent = working.box_from(raster.raster.extent(), raster.crs)
    return float(extent.width() / raster.raster.xSize() * working.metres)
