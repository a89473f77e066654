"""The two steps of a ground model, shared by the tools that run one or both."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...algorithms.errors import CptError
from ...algorithms.fields import CHECKED_FIELDS
from ..parameters import TABLE, Parameters

if TYPE_CHECKING:
    from ...algorithms.progress import Progress
    from ...algorithms.reports.ground_model import ModelResults
    from ...algorithms.stratigraphy.picks import Picks
    from ...algorithms.stratigraphy.units import Units
    from ..frame import Frame
    from ..job import Job, Readings
    from ..storage.layer_reader import PointTable

UNIT_FIELDS = ("hole_id", "elevation", "ground_level", "datum", "synthetic", *CHECKED_FIELDS)
_CHANCES = ("PRESENCE", "THICKER", "ABOVE")


def declare_units(add: Parameters) -> None:
    add.readings()
    add.number(
        "UNIT_COUNT", "Number of units (0 = automatic)", "Automatic finds up to 10.", 0, 0, 30
    )
    add.text(
        "UNIT_NAMES",
        "Names of the units",
        "From the top, with commas between. Blanks are named for you.",
    )
    add.layer(
        "MANUAL_PICKS",
        "Manual picks",
        "An earlier run's picks, edited, or your own. Those that you changed, or whose source is "
        "not 'auto', are honoured exactly. The others only pass on their horizon's name.",
        optional=True,
    )
    add.advanced.layer(
        "BOREHOLES",
        "Borehole logs",
        "The base of each formation is honoured as a pick.",
        optional=True,
    )
    add.advanced.field(
        "FORMATION_FIELD", "Their formation field", "By default, formation.", of="BOREHOLES"
    )


def declare_dem(add: Parameters) -> None:
    add.raster(
        "DEM", "Elevation model", "The ground between the holes, and at those without a level."
    )


def declare_unit_outputs(add: Parameters, picks_are_optional: bool) -> None:
    add.layer_output("PICKS", "Picks", "A point per hole and horizon.", optional=picks_are_optional)
    add.layer_output(
        "INTERVALS", "Unit intervals", "A point per unit in each sounding.", optional=True
    )


def declare_surfaces(add: Parameters) -> None:
    add.grid()
    add.tile()
    add.advanced.number("THICKER_THAN", "Thickness to test (m)", "For 'Chance thicker'.", 1.0, 0)
    add.advanced.number("ABOVE_LEVEL", "Level to test (m)", "For 'Chance above'.", 0.0)
    add.advanced.layer(
        "REFERENCE_PICKS",
        "Reference picks",
        "The report compares the model with these.",
        optional=True,
    )
    add.raster_output("SURFACES", "Elevation", "A band per horizon.")
    add.raster_output("SD", "Standard deviation", "Of each horizon's elevation, in metres.", True)
    add.raster_output("THICKNESS", "Thickness", "A band per unit that has a base.", True)
    add.contours()
    add.raster_output("DEPTH", "Depth below ground", "A band per horizon.", True, made=False)
    add.raster_output(
        "PRESENCE", "Chance present", "That each unit is there at all.", True, made=False
    )
    add.raster_output(
        "THICKER",
        "Chance thicker",
        "That each unit passes the thickness to test.",
        True,
        made=False,
    )
    add.raster_output(
        "ABOVE",
        "Chance above",
        "That some of each unit lies above the level to test.",
        True,
        made=False,
    )
    add.layer_output(
        "VOLUMES", "Volumes", "Of each unit, with a 90% interval.", TABLE, True, made=False
    )


def run_units(
    job: Job, readings: Readings, progress: Progress, will_map: bool = False
) -> tuple[Units, Frame]:
    from ...algorithms.stratigraphy.maps import require_mappable
    from ...algorithms.stratigraphy.units import find_units
    from ..looks import styles

    soundings, frame = job.in_metres(readings)
    if will_map:
        require_mappable(
            job.map_request(frame), soundings.xy, max(job.integer("UNIT_COUNT") - 1, 1)
        )
    if dem := job.raster("DEM", frame):
        soundings = soundings.with_ground_level(dem(soundings.xy))
    units = find_units(
        soundings,
        job.integer("UNIT_COUNT"),
        _user_picks(job, frame),
        job.words("UNIT_NAMES"),
        progress,
    )
    crs = readings.table.crs
    for name, (columns, xy), look in (
        ("PICKS", units.picks.table(), styles.picks()),
        ("INTERVALS", units.intervals(), styles.classes("Unit intervals", "unit", units.legend)),
    ):
        job.outputs.points(name, (columns, frame.from_metres(xy, crs)), crs, look)
    return units, frame


def run_surfaces(job: Job, picks: Picks, frame: Frame, progress: Progress) -> ModelResults:
    import numpy as np

    from ...algorithms.drawings import map_facts
    from ...algorithms.reports.ground_model import ModelResults
    from ...algorithms.stratigraphy.maps import Questions, map_surfaces, require_mappable
    from ...algorithms.stratigraphy.pick_record import record_picks
    from ...algorithms.stratigraphy.surfaces import fit_surfaces
    from ..looks import raster_styles
    from ..looks.presentation import Look
    from .contour_layers import write_contours

    request, outputs = job.map_request(frame), job.outputs
    require_mappable(request, picks.xy, len(picks.names))
    reference = (
        read_picks(job.points("REFERENCE_PICKS"), frame) if job.is_set("REFERENCE_PICKS") else None
    )
    questions = Questions(job.number("THICKER_THAN"), job.number("ABOVE_LEVEL"))
    surfaces = fit_surfaces(picks, job.raster("DEM", frame), progress.part(0, 0.4))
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
            look = raster_styles.surface(title, raster.bands, raster.names, facts.ramp, rank)
            outputs.raster(name, raster, frame, look, replace(facts, **of_model).items())
    write_contours(job, maps.levels, frame)
    if np.isnan(maps.levels.bands[0]).all():
        progress.note("This tile is empty, so it has no volumes and no report.")
        outputs.drop("VOLUMES")
        outputs.drop("REPORT")
    volumes = {}
    if outputs.wants("VOLUMES") or outputs.wants("REPORT"):
        volumes = maps.volumes(progress.part(0.85, 1))
    if volumes:
        outputs.table("VOLUMES", volumes, Look("Volumes", rank=9))
    return ModelResults(maps, volumes, reference)


def read_picks(table: PointTable, frame: Frame) -> Picks:
    from ...algorithms.stratigraphy.picks import Picks

    try:
        return Picks.from_table(
            table.columns, frame.to_metres(table.xy, table.crs), table.xyz[:, 2]
        )
    except CptError as error:
        raise CptError(f"{table.name}: {error}") from error


def _user_picks(job: Job, frame: Frame) -> Picks | None:
    from ...algorithms.fields import standard_name
    from ...algorithms.stratigraphy.boreholes import borehole_picks

    picks = None
    if job.is_set("MANUAL_PICKS") and job.has_features("MANUAL_PICKS"):
        picks = read_picks(job.points("MANUAL_PICKS"), frame)
    if job.is_set("BOREHOLES"):
        logs, field = (
            job.points("BOREHOLES"),
            standard_name(job.text("FORMATION_FIELD") or "formation"),
        )
        contacts = borehole_picks(
            logs.columns, frame.to_metres(logs.xy, logs.crs), field, job.progress
        )
        picks = contacts.overridden_by(picks) if picks else contacts
    return picks
