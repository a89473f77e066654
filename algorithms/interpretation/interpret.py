"""Interpreting soundings, and keeping their interpretation in step with their readings."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..core.derived import changed_fields, results_in, set_aside, without_stale
from ..core.errors import counted, some_of
from ..core.fields import CORRELATIONS, INTERPRETED_FIELDS, NEEDED_DOWNSTREAM, USED_FIELDS, ZONES
from ..core.progress import Progress
from ..core.soundings import Soundings
from ..core.table import Columns
from ..core.translation import tr
from .earlier import (
    earlier_assumptions,
    earlier_correlations,
    stale_soundings,
    was_interpreted,
)
from .stresses import Assumptions as Assumptions
from .stresses import derive_fields
from .zones import zones_anew


def interpret(
    soundings: Soundings, assumed: Assumptions | None = None, progress: Progress | None = None
) -> Soundings:
    """Whatever an earlier interpretation led to is remade, or else dropped."""
    assumed, progress = assumed or Assumptions(), progress or Progress()
    ours: set[str] = set()
    typed: Columns = {}
    if was_interpreted(soundings.columns):
        correlations, typed = earlier_correlations(soundings)
        ours = {*INTERPRETED_FIELDS, *USED_FIELDS, *correlations}
        assumed = replace(assumed, correlations=(*assumed.correlations, *correlations))
    if "su" in assumed.correlations:
        progress.note(tr("The undrained strength su takes Nkt as {nkt:g}.", nkt=assumed.nkt))
    derived = derive_fields(soundings, assumed, progress)
    own = {
        name: soundings.columns[name]
        for name in derived
        if name in soundings.columns and name not in ours and name != "water_depth"
    }
    columns = set_aside(soundings.columns, own | typed, progress)
    # These record assumptions that no longer hold.
    columns = {n: c for n, c in columns.items() if n in derived or n not in USED_FIELDS}
    return _with_derived(replace(soundings, columns=columns), derived, progress)


def interpreted(
    soundings: Soundings, progress: Progress, needed: Collection[str] = NEEDED_DOWNSTREAM
) -> Soundings:
    """The soundings as the user interpreted them, or else with the default assumptions."""
    if not was_interpreted(soundings.columns):
        return interpret(soundings, progress=progress)
    return up_to_date(soundings, progress, needed)


def up_to_date(soundings: Soundings, progress: Progress, needed: Collection[str] = ()) -> Soundings:
    """With those interpreted again that were corrected since, on the assumptions made then.

    So are all of them, if a `needed` field has been deleted.
    """
    if not was_interpreted(soundings.columns):
        return soundings
    if {*NEEDED_DOWNSTREAM, *needed} - soundings.columns.keys():
        is_stale = np.ones(len(soundings), dtype=bool)
    elif soundings.is_current:
        return soundings
    else:
        is_stale = stale_soundings(soundings, progress.part(0, 0))
        if not is_stale.any():
            return replace(soundings, is_current=True)
        progress.warn(
            tr(
                "The readings of {soundings} have changed since they were interpreted ({names}). "
                "They are interpreted again, with the same assumptions.",
                soundings=counted(int(is_stale.sum()), "sounding"),
                names=some_of(soundings.ids[is_stale]),
            )
        )
    correlations, typed = earlier_correlations(soundings)
    wanted = {*soundings.columns, *NEEDED_DOWNSTREAM, *needed}
    derived: Columns = {}
    for group, assumed in earlier_assumptions(soundings, is_stale):
        assumed = replace(assumed, correlations=correlations)
        remade = derive_fields(soundings.select(group), assumed, progress.part(0, 0))
        rows = group[soundings.hole]
        for name in [name for name in remade if name in wanted]:
            if name not in derived:
                is_text = remade[name].dtype == object
                derived[name] = (
                    soundings.columns[name].astype(object) if is_text else soundings[name].copy()
                )
            derived[name][rows] = remade[name]
    columns = set_aside(soundings.columns, typed, progress)
    return _with_derived(replace(soundings, columns=columns), derived, progress)


def _with_derived(soundings: Soundings, derived: Columns, progress: Progress) -> Soundings:
    changed = changed_fields(soundings.columns, derived)
    if ZONES in results_in(soundings.columns) and ZONES.derived_from & changed:
        derived = derived | zones_anew(soundings, derived, progress)
    remade = [name for name in derived if name in changed or name in ZONES.fields]
    # Filling in an unknown water table is told of where it is assumed.
    if set(remade) - {"water_depth"}:
        progress.note(tr("Remade {names}.", names=", ".join(remade)))
    untouched = [n for n in CORRELATIONS if n in soundings.columns and n not in derived]
    if changed and untouched:
        progress.warn(
            tr(
                "Left {names} unchanged, as your own: the values are not those of our "
                "correlation. To have ours, choose it in 'Interpret CPT (CPTu) readings'.",
                names=", ".join(untouched),
            )
        )
    columns = without_stale(soundings.columns, changed, progress, derived) | derived
    return replace(soundings, columns=columns, is_current=True)
