"""The values, points and variograms that the kriging tools read."""

from dataclasses import replace
from functools import partial

import numpy as np

from ....algorithms.core.categories import Categories
from ....algorithms.core.derived import require_not_dropped, with_current_levels
from ....algorithms.core.errors import CptError
from ....algorithms.core.fields import (
    LEVEL_FIELDS,
    NAME_FIELDS,
    SLICE_FIELDS,
    label_of,
    needed_to_check,
    quantity_and_unit,
)
from ....algorithms.core.soundings import one_datum, synthetic_to_leave_out
from ....algorithms.core.table import Array, distinct_texts, filled
from ....algorithms.core.translation import tr
from ....algorithms.geostatistics.fitting import Constraints
from ....algorithms.geostatistics.kriging import KrigingOptions
from ....algorithms.geostatistics.mapping import one_per_position
from ....algorithms.geostatistics.observations import Observations
from ....algorithms.geostatistics.variogram import MODELS, Variogram
from ....algorithms.geostatistics.variogram_files import load_variogram
from ....algorithms.geostatistics.voxels import VoxelData
from ....algorithms.interpretation.earlier import was_interpreted
from ....algorithms.interpretation.rows import Rows
from ....algorithms.io.map_facts import KRIGED, MapFacts
from ....algorithms.stratigraphy.edits import PICK_FIELDS, STATUSES, current_picks
from ....algorithms.stratigraphy.picks import find_named
from ...framework.run_context import RunContext
from ...layers.layer_reader import PointTable
from ...layers.working_crs import WorkingCrs

# What tells picks and stacked readings from plain points, and names their classes
_CONTEXT_FIELDS = (
    *("horizon", "name", "depth", "top_depth", "elevation", "ground_level", "datum"),
    *("predrill_depth", "synthetic", *NAME_FIELDS.values()),
)


def saved_variogram(run: RunContext, of: str) -> Variogram | None:
    """`of` is what will be kriged with it: values, logarithms, indicators or thresholds."""
    if not run.parameters.is_set("VARIOGRAM_FILE"):
        return None
    return load_variogram(run.parameters.paths("VARIOGRAM_FILE")[0], of)


def read_values(run: RunContext, *others: str) -> PointTable:
    """The input's FIELD and those others, brought up to date with whatever a user has edited."""
    field = run.parameters.field("FIELD")
    wanted = {field, *others, *_CONTEXT_FIELDS, *needed_to_check(field)}
    wanted |= {*SLICE_FIELDS} if field == "value" else set()
    wanted |= {*PICK_FIELDS} - {"hole_id"} if field in ("elevation", "depth") else set()
    table = run.inputs.points("INPUT", wanted)
    columns, xyz = table.columns, table.xyz
    statuses = distinct_texts(columns["status"])[0] if "status" in columns else []
    if "horizon" in columns and statuses and set(statuses) <= set(STATUSES):
        edited = current_picks(columns, xyz[:, 2])
        columns = columns | {name: edited[name] for name in ("elevation", "depth")}
    elif was_interpreted(columns):
        rows = Rows.of(columns, table.xy, run.progress)
        columns = rows.columns
        # Sorting has parted the rows from their Z, which only repeated their elevation.
        xyz = np.column_stack([rows.xy, np.full(len(rows), np.nan)])
    else:
        columns = with_current_levels(columns, run.progress)
    require_not_dropped(field, table.columns, columns)
    return replace(table, columns=columns, xyz=xyz)


def estimate_facts(run: RunContext, table: PointTable, name: str = "") -> MapFacts:
    """What a map of FIELD shows. `name` is that from `plan_points`, which tells the horizon."""
    field = run.parameters.field("FIELD")
    (quantity, unit), limits = quantity_and_unit(field), ""
    if field == "value" and table.columns.keys() >= set(SLICE_FIELDS):
        stated = [distinct_texts(table.columns[key])[0] for key in SLICE_FIELDS]
        if all(len(texts) == 1 for texts in stated) and stated[0][0]:
            quantity, unit, limits = (texts[0] for texts in stated)
    facts = MapFacts("estimate", quantity, unit, method=KRIGED, datum=_datum(run, table))
    horizon = name.removeprefix(label_of(field))
    return replace(facts, title=facts.caption + horizon + f", {limits}" * bool(limits))


def _datum(run: RunContext, table: PointTable) -> str:
    """That of the values, if they are levels. Other values are alike on any datum."""
    field = run.parameters.field("FIELD")
    if field not in LEVEL_FIELDS or "datum" not in table.columns:
        return ""
    return one_datum(table.columns["datum"][np.isfinite(table.numbers(field))])


def kriging_options(run: RunContext, of: str) -> KrigingOptions:
    """The tool's variogram, drift and neighbourhood. `of` is as for `saved_variogram`."""
    if 0 < run.parameters.number("ANISOTROPY") < 1:
        raise CptError(
            tr("ANISOTROPY is the longest range over the shortest: 1 or more, or 0 to fit it.")
        )
    nugget, partial_sill, reach = map(
        run.parameters.optional_number, ("NUGGET", "PARTIAL_SILL", "RANGE")
    )
    fixed = Constraints(
        nugget,
        partial_sill,
        reach,
        run.parameters.number("AZIMUTH"),
        run.parameters.number("ANISOTROPY"),
    )
    models = (
        MODELS
        if run.parameters.choice("VARIOGRAM") == "auto"
        else (run.parameters.choice("VARIOGRAM"),)
    )
    saved = saved_variogram(run, of)
    return KrigingOptions(
        (saved.model,) if saved else models,
        run.parameters.choice("DRIFT"),
        run.parameters.integer("NEIGHBOURS") if run.parameters.is_set("NEIGHBOURS") else 0,
        fixed,
        saved,
    )


def plan_points(
    run: RunContext, table: PointTable, values: Array, errors: Array | None = None
) -> tuple[Observations, str, WorkingCrs]:
    """One value per position, in metres, and a name for their map."""
    _datum(run, table)
    working = run.inputs.working_crs(table.xy, table.crs)
    data = Observations.of(working.to_metres(table.xy, table.crs), values, errors)
    return *one_per_position(
        data,
        table.columns,
        table.xyz[:, 2],
        run.parameters.text("FIELD"),
        run.parameters.text("HORIZON"),
        partial(find_named, what="horizon"),
    ), working


def depth_points(
    run: RunContext, table: PointTable, values: Array, name: str
) -> tuple[VoxelData, WorkingCrs]:
    """Values (row, variable) down holes. Those in a pre-drilled part or synthetic are blanked."""
    run.progress.check()
    working, missing = run.inputs.working_crs(table.xy, table.crs), np.full(len(values), np.nan)
    one_datum(table.columns.get("datum", missing))
    depth = table.columns.get("depth", missing)
    elevation = Rows(table.columns, table.xy).elevation
    if np.isnan(elevation).all():
        # Where our own elevation field is empty, Z only repeats the depth as it once was.
        is_ours = "elevation" in table.columns
        elevation = filled(-depth, table.xyz[:, 2]) if is_ours else filled(table.xyz[:, 2], -depth)
    is_unmeasured = (depth < table.columns.get("predrill_depth", missing)) | synthetic_to_leave_out(
        table.columns.get("synthetic", missing), run.progress
    )
    run.progress.check()
    values = np.where(is_unmeasured[:, None], np.nan, values)
    return VoxelData(
        name, working.to_metres(table.xy, table.crs), elevation, depth, values
    ), working


def chosen_kind(run: RunContext) -> str:
    """What `chosen_values` gives."""
    return (
        "indicators"
        if run.parameters.text("CLASS")
        else "logarithms"
        if run.parameters.flag("LOG")
        else "values"
    )


def chosen_values(run: RunContext, table: PointTable) -> tuple[Array, str]:
    """The field's values or their logarithms, or the indicator of one class; and their name."""
    field = run.parameters.field("FIELD")
    table.column(field)
    if wanted := run.parameters.text("CLASS"):
        classes = Categories.of(table.columns, field)
        index = classes.find(wanted)
        return classes.indicators[:, index], classes.names[index]
    values = table.numbers(field)
    if not run.parameters.flag("LOG"):
        return values, label_of(field)
    if count := int((values <= 0).sum()):
        run.progress.warn(
            tr(
                "Left out {count:,} values that are not positive, and have no logarithm.",
                count=count,
            )
        )
    return np.log(np.where(values > 0, values, np.nan)), f"ln {field}"
