"""Rewriting fields, so that none that derive from them are left stale and no user's is lost."""

from collections.abc import Collection, Mapping
from itertools import count

import numpy as np

from .errors import CptError, counted, some_of
from .fields import RESULTS, Result
from .progress import Progress
from .table import Array, Columns
from .translation import tr

# Elevation, depth and ground level may each have been rounded to a centimetre.
_LEVEL_ROUNDING = 0.016


def results_in(fields: Collection[str]) -> list[Result]:
    """The tools' results that a layer with these fields has."""
    return [result for result in RESULTS if all(mark in fields for mark in result.marks)]


def differs(one: Array, other: Array, tolerance: float = 0.0) -> Array:
    """Beyond the tolerance, and what a file's format may round. Two missing values are alike."""
    is_near = np.abs(one - other) <= tolerance + 1e-5 * np.abs(other)
    return np.asarray(~(is_near | (np.isnan(one) & np.isnan(other))))


def changed_fields(columns: Mapping[str, Array], new: Mapping[str, Array]) -> set[str]:
    """The numeric fields whose new values differ by more than rounding."""
    return {
        name
        for name in new.keys() & columns.keys()
        if object not in (new[name].dtype, columns[name].dtype)
        and differs(columns[name], new[name], 1e-12).any()
    }


def set_aside(columns: Columns, own: Mapping[str, Array], progress: Progress) -> Columns:
    """With a user's values under new names, where ours are about to take their field."""
    columns = dict(columns)
    for name, values in own.items():
        names = (f"own{n if n > 1 else ''}_{name}" for n in count(1))
        spare = next(spare for spare in names if spare not in columns)
        columns[spare] = values
        progress.warn(
            tr(
                "The field {name} is written anew. Your own values are kept in {spare}.",
                name=name,
                spare=spare,
            )
        )
    return columns


def without_stale(
    columns: Columns, changed: set[str], progress: Progress, remade: Collection[str] = ()
) -> Columns:
    """Without the results that derive from changed fields, or that are only in part `remade`."""
    results = results_in(columns)
    stale = [
        result
        for result in results
        if result.derived_from & changed or set(result.fields) & _keys(remade)
    ]
    kept = {name for result in results if result not in stale for name in result.fields}
    dropped = {
        name: result.tool
        for result in stale
        for name in result.fields
        if name in columns and name not in kept and name not in remade
    }
    for tool in dict.fromkeys(dropped.values()):
        names = ", ".join(name for name, own in dropped.items() if own == tool)
        progress.warn(
            tr(
                "Dropped {names}, which are out of date. '{tool}' makes them anew.",
                names=names,
                tool=tool,
            )
        )
    return {name: column for name, column in columns.items() if name not in dropped}


def require_not_dropped(field: str, before: Collection[str], now: Collection[str]) -> None:
    """Refuse a field that was there `before`, and has since been dropped as stale."""
    for result in results_in(before):
        if field in result.fields and field in before and field not in now:
            raise CptError(
                tr(
                    "The field {field} is out of date: the readings have changed since it was "
                    "made. Run '{tool}' again.",
                    field=field,
                    tool=result.tool,
                )
            )


def _keys(fields: Collection[str]) -> set[str]:
    """Those that hold a result's class or value, and not just its probability or the like."""
    return {result.marks[0] for result in RESULTS} & set(fields)


def with_result(columns: Columns, result: Columns, progress: Progress) -> Columns:
    """With the fields that a tool has made, in place of any that it made before."""
    ours = {name for earlier in results_in(columns) for name in earlier.fields}
    own = {name: columns[name] for name in result if name in columns and name not in ours}
    columns = set_aside(columns, own, progress)
    if remade := [name for name in result if name in columns and name in ours]:
        progress.note(tr("Remade {names}.", names=", ".join(remade)))
    return without_stale(columns, changed_fields(columns, result), progress, result) | result


def with_current_levels(columns: Columns, progress: Progress) -> Columns:
    """`elevation` is the ground level less the depth, and follows when either is corrected."""
    names = ("elevation", "ground_level", "depth")
    if any(name not in columns or columns[name].dtype == object for name in names):
        return columns
    stored, level = columns["elevation"], columns["ground_level"] - columns["depth"]
    is_stale = np.abs(level - stored) > _LEVEL_ROUNDING
    is_new = is_stale | (np.isnan(stored) & np.isfinite(level))
    if not is_new.any():
        return columns
    remade = {"elevation": np.where(is_new, level.round(6), stored)}
    if is_stale.any():
        if "z_strat" in columns and columns["z_strat"].dtype != object:
            remade["z_strat"] = columns["z_strat"] + np.where(is_stale, level - stored, 0.0)
        holes = dict.fromkeys(columns["hole_id"][is_stale].tolist() if "hole_id" in columns else ())
        progress.warn(
            tr(
                "Remade {names} from ground_level and depth, with which {rows} did not agree",
                names=" and ".join(remade),
                rows=counted(int(is_stale.sum()), "row"),
            )
            + (f" ({some_of(holes)})." if holes else ".")
        )
    return without_stale(columns, set(remade), progress) | remade
