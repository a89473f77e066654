"""The two stages of a ground model, for the tools that run one or both."""

from dataclasses import replace
from typing import Any

import numpy as np

from ....algorithms.core.fields import standard_name
from ....algorithms.core.progress import Progress
from ....algorithms.groundmodel.maps import Questions, map_surfaces, require_mappable
from ....algorithms.groundmodel.surfaces import fit_surfaces
from ....algorithms.io import map_facts
from ....algorithms.reporting.reports.ground_model import ModelResults
from ....algorithms.stratigraphy.boreholes import borehole_picks
from ....algorithms.stratigraphy.pick_record import record_picks
from ....algorithms.stratigraphy.picks import Picks
from ....algorithms.stratigraphy.units import Units, find_units
from ...framework.inputs import Readings
from ...framework.run_context import RunContext
from ...layers.picks_layer import read_picks
from ...layers.working_crs import WorkingCrs
from ...styling import raster_styles, styles
from ...styling.presentation import LayerStyle
from ..shared.contour_layers import write_contours

_CHANCES = ("PRESENCE", "THICKER", "ABOVE")


def run_units(
    run: RunContext, readings: Readings, progress: Progress, will_map: bool = False
) -> tuple[Units, WorkingCrs]:
    soundings, working = run.inputs.in_metres(readings)
    if will_map:
        require_mappable(
            run.inputs.map_request(working),
            soundings.xy,
            max(run.parameters.integer("UNIT_COUNT") - 1, 1),
        )
    if dem := run.inputs.raster("DEM", working):
        soundings = soundings.with_ground_level(dem(soundings.xy))
    units = find_units(
        soundings,
        run.parameters.integer("UNIT_COUNT"),
        _user_picks(run, working),
        run.parameters.words("UNIT_NAMES"),
        progress,
    )
    crs = readings.table.crs
    for name, (columns, xy), style in (
        ("PICKS", units.picks.table(), styles.picks()),
        ("INTERVALS", units.intervals(), styles.classes("Unit intervals", "unit", units.legend)),
    ):
        run.outputs.points(name, (columns, working.from_metres(xy, crs)), crs, style)
    return units, working


def run_surfaces(
    run: RunContext, picks: Picks, working: WorkingCrs, progress: Progress
) -> ModelResults:
    request, outputs = run.inputs.map_request(working), run.outputs
    require_mappable(request, picks.xy, len(picks.names))
    reference = (
        read_picks(run.inputs.points("REFERENCE_PICKS"), working)
        if run.parameters.is_set("REFERENCE_PICKS")
        else None
    )
    questions = Questions(
        run.parameters.number("THICKER_THAN"), run.parameters.number("ABOVE_LEVEL")
    )
    surfaces = fit_surfaces(picks, run.inputs.raster("DEM", working), progress.part(0, 0.4))
    maps = map_surfaces(
        surfaces,
        request,
        questions if any(map(outputs.wants, _CHANCES)) else None,
        progress.part(0.4, 0.85),
    )

    horizons = map_facts.HORIZONS
    rasters: list[tuple[str, str, Any, map_facts.MapFacts]] = [
        (name, facts.caption, make, facts)
        for name, make, facts in (
            ("SURFACES", lambda: maps.levels, horizons),
            ("SD", lambda: maps.sd, horizons.of_its_sd()),
            ("THICKNESS", maps.thickness, map_facts.THICKNESS),
            ("DEPTH", maps.depth, map_facts.DEPTH),
        )
    ]
    claims = ("present", f"thicker than {questions.thickness:g} m", f"above {questions.level:g} m")
    for name, claim, chances in zip(_CHANCES, claims, maps.chances, strict=False):
        facts = map_facts.probability(f"Probability that {{band}} is {claim}")
        rasters.append((name, f"Chance {claim}", lambda r=chances: r, facts))
    of_model = {
        "datum": picks.datum,
        "run": map_facts.run_of(maps.levels.bands),
        "deepest_unit": picks.deepest_unit,
        "picks": record_picks(picks),
    }
    for rank, (name, title, make, facts) in enumerate(rasters):
        if outputs.wants(name):
            raster = make()
            style = raster_styles.surface(title, raster.bands, raster.names, facts.ramp, rank)
            outputs.raster(name, raster, working, style, replace(facts, **of_model).items())
    write_contours(run, maps.levels, working)
    if np.isnan(maps.levels.bands[0]).all():
        progress.note("This tile is empty, so it has no volumes and no report.")
        outputs.drop("VOLUMES")
        outputs.drop("REPORT")
    volumes = {}
    if outputs.wants("VOLUMES") or outputs.wants("REPORT"):
        volumes = maps.volumes(progress.part(0.85, 1))
    if volumes:
        outputs.table("VOLUMES", volumes, LayerStyle("Volumes", rank=9))
    return ModelResults(maps, volumes, reference)


def _user_picks(run: RunContext, working: WorkingCrs) -> Picks | None:
    picks = None
    if run.parameters.is_set("MANUAL_PICKS") and run.inputs.has_features("MANUAL_PICKS"):
        picks = read_picks(run.inputs.points("MANUAL_PICKS"), working)
    if run.parameters.is_set("BOREHOLES"):
        logs, field = (
            run.inputs.points("BOREHOLES"),
            standard_name(run.parameters.text("FORMATION_FIELD") or "formation"),
        )
        contacts = borehole_picks(
            logs.columns, working.to_metres(logs.xy, logs.crs), field, run.progress
        )
        picks = contacts.overridden_by(picks) if picks else contacts
    return picks
