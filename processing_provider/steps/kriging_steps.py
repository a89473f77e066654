"""The parameters and inputs that the kriging tools share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...algorithms.errors import CptError
from ...algorithms.fields import LEVEL_FIELDS, SLICE_FIELDS, needed_to_check, quantity_and_unit
from ..parameters import Parameters

if TYPE_CHECKING:
    from ...algorithms.drawings.map_facts import MapFacts
    from ...algorithms.geostatistics.kriging import KrigingOptions
    from ...algorithms.geostatistics.observations import Observations
    from ...algorithms.geostatistics.variogram import Variogram
    from ...algorithms.geostatistics.voxels import VoxelData
    from ...algorithms.table import Array
    from ..frame import Frame
    from ..job import Job
    from ..storage.layer_reader import PointTable

MODEL_CHOICES = ("auto", "spherical", "exponential", "gaussian", "linear", "power")
# What tells picks and stacked readings from plain points, and names their classes
_CONTEXT_FIELDS = (
    *("horizon", "name", "depth", "top_depth", "elevation", "ground_level", "datum"),
    *("predrill_depth", "synthetic", "sbt_name", "cluster_name", "grade_name", "label"),
)


def declare_horizon(add: Parameters) -> None:
    add.text("HORIZON", "Horizon, for a layer of picks", "Its name or number.")


def declare_variogram(add: Parameters, models: Sequence[str] = MODEL_CHOICES) -> None:
    add.choice(
        "DRIFT",
        "Drift",
        "None is ordinary kriging; the others are universal.",
        ("none", "linear", "quadratic"),
    )
    add.choice(
        "VARIOGRAM",
        "Variogram model",
        "Automatic averages the first three. Linear and power need PyKrige.",
        models,
    )
    add.advanced.number("NUGGET", "Nugget", "If empty, it is fitted.", None, 0, 1e30)
    add.advanced.number(
        "PARTIAL_SILL",
        "Partial sill",
        "The sill less the nugget. If empty, it is fitted.",
        None,
        0,
        1e30,
    )
    add.advanced.number(
        "RANGE", "Practical range (m)", "Along the azimuth. If empty, it is fitted.", None, 0
    )
    add.advanced.number(
        "AZIMUTH", "Azimuth of the longest range (°)", "Clockwise from north.", 0.0, -360, 360
    )
    add.advanced.number(
        "ANISOTROPY",
        "Longest range over shortest (0 = fit it)",
        "1 is isotropic. 0 fits the azimuth too.",
        1.0,
        0,
        1000,
    )


def declare_kriging(add: Parameters) -> None:
    declare_variogram(add)
    declare_saved_variogram(add)
    add.advanced.number(
        "NEIGHBOURS",
        "Neighbours (0 = automatic, -1 = all)",
        "Automatic uses all of up to 1,000 points, and seamless overlapping patches of more.",
        0,
        -1,
    )
    add.grid()
    add.tile()


def declare_saved_variogram(add: Parameters) -> None:
    add.advanced.model(
        "VARIOGRAM_FILE",
        "Saved variogram",
        "From 'Variogram'. It replaces any fitting.",
        optional=True,
    )


def saved_variogram(job: Job, of: str) -> Variogram | None:
    """`of` is what will be kriged with it: values, logarithms, indicators or thresholds."""
    from ...algorithms.variogram_files import load_variogram

    if not job.is_set("VARIOGRAM_FILE"):
        return None
    return load_variogram(job.paths("VARIOGRAM_FILE")[0], of)


def read_values(job: Job, *others: str) -> PointTable:
    """The input's FIELD and those others, brought up to date with whatever a user has edited."""
    import numpy as np

    from ...algorithms.derived import require_not_dropped, with_current_levels
    from ...algorithms.interpretation.earlier import was_interpreted
    from ...algorithms.rows import Rows
    from ...algorithms.stratigraphy.edits import PICK_FIELDS, STATUSES, current_picks
    from ...algorithms.table import distinct_texts

    field = job.field("FIELD")
    wanted = {field, *others, *_CONTEXT_FIELDS, *needed_to_check(field)}
    wanted |= {*SLICE_FIELDS} if field == "value" else set()
    wanted |= {*PICK_FIELDS} - {"hole_id"} if field in ("elevation", "depth") else set()
    table = job.points("INPUT", wanted)
    columns, xyz = table.columns, table.xyz
    statuses = distinct_texts(columns["status"])[0] if "status" in columns else []
    if "horizon" in columns and statuses and set(statuses) <= set(STATUSES):
        edited = current_picks(columns, xyz[:, 2])
        columns = columns | {name: edited[name] for name in ("elevation", "depth")}
    elif was_interpreted(columns):
        rows = Rows.of(columns, table.xy, job.progress)
        columns = rows.columns
        # Sorting has parted the rows from their Z, which only repeated their elevation.
        xyz = np.column_stack([rows.xy, np.full(len(rows), np.nan)])
    else:
        columns = with_current_levels(columns, job.progress)
    require_not_dropped(field, table.columns, columns)
    return replace(table, columns=columns, xyz=xyz)


def estimate_facts(job: Job, table: PointTable, name: str = "") -> MapFacts:
    """What a map of FIELD shows. `name` is that from `plan_points`, which tells the horizon."""
    from ...algorithms.drawings.map_facts import KRIGED, MapFacts
    from ...algorithms.fields import label_of
    from ...algorithms.table import distinct_texts

    field = job.field("FIELD")
    (quantity, unit), limits = quantity_and_unit(field), ""
    if field == "value" and table.columns.keys() >= set(SLICE_FIELDS):
        stated = [distinct_texts(table.columns[key])[0] for key in SLICE_FIELDS]
        if all(len(texts) == 1 for texts in stated) and stated[0][0]:
            quantity, unit, limits = (texts[0] for texts in stated)
    facts = MapFacts("estimate", quantity, unit, method=KRIGED, datum=_datum(job, table))
    horizon = name.removeprefix(label_of(field))
    return replace(facts, title=facts.caption + horizon + f", {limits}" * bool(limits))


def _datum(job: Job, table: PointTable) -> str:
    """That of the values, if they are levels. Other values are alike on any datum."""
    import numpy as np

    from ...algorithms.soundings import one_datum

    field = job.field("FIELD")
    if field not in LEVEL_FIELDS or "datum" not in table.columns:
        return ""
    return one_datum(table.columns["datum"][np.isfinite(table.numbers(field))])


def kriging_options(job: Job, of: str) -> KrigingOptions:
    from ...algorithms.geostatistics.fitting import Constraints
    from ...algorithms.geostatistics.kriging import KrigingOptions
    from ...algorithms.geostatistics.variogram import MODELS

    if 0 < job.number("ANISOTROPY") < 1:
        raise CptError(
            "ANISOTROPY is the longest range over the shortest: 1 or more, or 0 to fit it."
        )
    nugget, partial_sill, reach = map(job.optional_number, ("NUGGET", "PARTIAL_SILL", "RANGE"))
    fixed = Constraints(
        nugget, partial_sill, reach, job.number("AZIMUTH"), job.number("ANISOTROPY")
    )
    models = MODELS if job.choice("VARIOGRAM") == "auto" else (job.choice("VARIOGRAM"),)
    saved = saved_variogram(job, of)
    return KrigingOptions(
        (saved.model,) if saved else models,
        job.choice("DRIFT"),
        job.integer("NEIGHBOURS") if job.is_set("NEIGHBOURS") else 0,
        fixed,
        saved,
    )


def plan_points(
    job: Job, table: PointTable, values: Array, errors: Array | None = None
) -> tuple[Observations, str, Frame]:
    """One value per position, in metres, and a name for their map."""
    from ...algorithms.geostatistics.mapping import one_per_position
    from ...algorithms.geostatistics.observations import Observations

    _datum(job, table)
    frame = job.frame(table.xy, table.crs)
    data = Observations.of(frame.to_metres(table.xy, table.crs), values, errors)
    return *one_per_position(
        data, table.columns, table.xyz[:, 2], job.text("FIELD"), job.text("HORIZON")
    ), frame


def depth_points(job: Job, table: PointTable, values: Array, name: str) -> tuple[VoxelData, Frame]:
    """Values (row, variable) down holes. Those in a pre-drilled part or synthetic are blanked."""
    import numpy as np

    from ...algorithms.geostatistics.voxels import VoxelData
    from ...algorithms.rows import Rows
    from ...algorithms.soundings import one_datum, synthetic_to_leave_out
    from ...algorithms.table import filled

    job.progress.check()
    frame, missing = job.frame(table.xy, table.crs), np.full(len(values), np.nan)
    one_datum(table.columns.get("datum", missing))
    depth = table.columns.get("depth", missing)
    elevation = Rows(table.columns, table.xy).elevation
    if np.isnan(elevation).all():
        # Where our own elevation field is empty, Z only repeats the depth as it once was.
        is_ours = "elevation" in table.columns
        elevation = filled(-depth, table.xyz[:, 2]) if is_ours else filled(table.xyz[:, 2], -depth)
    is_unmeasured = (depth < table.columns.get("predrill_depth", missing)) | synthetic_to_leave_out(
        table.columns.get("synthetic", missing), job.progress
    )
    job.progress.check()
    values = np.where(is_unmeasured[:, None], np.nan, values)
    return VoxelData(name, frame.to_metres(table.xy, table.crs), elevation, depth, values), frame


def chosen_kind(job: Job) -> str:
    """What `chosen_values` gives."""
    return "indicators" if job.text("CLASS") else "logarithms" if job.flag("LOG") else "values"


def chosen_values(job: Job, table: PointTable) -> tuple[Array, str]:
    """The field's values or their logarithms, or the indicator of one class; and their name."""
    import numpy as np

    from ...algorithms.categories import Categories
    from ...algorithms.fields import label_of

    field = job.field("FIELD")
    table.column(field)
    if wanted := job.text("CLASS"):
        classes = Categories.of(table.columns, field)
        index = classes.find(wanted)
        return classes.indicators[:, index], classes.names[index]
    values = table.numbers(field)
    if not job.flag("LOG"):
        return values, label_of(field)
    if count := int((values <= 0).sum()):
        job.progress.warn(
            f"Left out {count:,} values that are not positive, and have no logarithm."
        )
    return np.log(np.where(values > 0, values, np.nan)), f"ln {field}"
