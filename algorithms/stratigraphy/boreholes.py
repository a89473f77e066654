"""Picks from the formations in borehole logs."""

from collections.abc import Mapping

import numpy as np

from ..core.errors import CptError, counted, some_of
from ..core.progress import Progress
from ..core.table import Array, Columns, as_text, text_array
from ..core.translation import tr
from .picks import BOREHOLE, Picks, horizon_name, out_of_order


def borehole_picks(
    columns: Mapping[str, Array], xy: Array, field: str, progress: Progress
) -> Picks:
    """A hole whose formations lie in another order than the site's gives none."""
    picks = Picks.from_table(*_contacts(columns, xy, field))
    is_odd = out_of_order(picks, picks.is_manual).any(axis=0)
    if is_odd.any():
        progress.warn(
            tr(
                "Left out {boreholes} whose formations are not in the site's order ({names}): "
                "{other_names}.",
                boreholes=counted(int(is_odd.sum()), "borehole"),
                names=", ".join(picks.names),
                other_names=some_of(picks.ids[is_odd]),
            )
        )
        picks.status[:, is_odd], picks.level[:, is_odd] = "", np.nan
    return picks


def _contacts(columns: Mapping[str, Array], xy: Array, field: str) -> tuple[Columns, Array]:
    """A table of picks at the base of each formation in logged intervals."""
    missing = [
        name for name in ("hole_id", "base_depth", "base_elevation", field) if name not in columns
    ]
    if missing:
        raise CptError(
            tr("The borehole intervals have no field named {names}.", names=some_of(missing))
        )
    deepest: dict[tuple[str, str], int] = {}
    bottom: dict[str, int] = {}
    for row in np.argsort(columns["base_depth"]).tolist():
        hole, formation = as_text(columns["hole_id"][row]), as_text(columns[field][row])
        if formation and np.isfinite(columns["base_elevation"][row]):
            deepest[hole, formation] = bottom[hole] = row
    # The end of a hole is no contact.
    contacts = {key: row for key, row in deepest.items() if row != bottom[key[0]]}
    if not contacts:
        raise CptError(
            tr("No borehole passes from one value of {field} into another.", field=field)
        )
    rows = np.array(list(contacts.values()))
    # A formation that no borehole passes through is the deepest unit.
    passed = {formation for _, formation in contacts}
    ends = {hole: as_text(columns[field][row]) for hole, row in bottom.items()}
    return {
        "hole_id": text_array([hole for hole, _ in contacts]),
        "name": text_array([horizon_name(formation) for _, formation in contacts]),
        "elevation": columns["base_elevation"][rows],
        "depth": columns["base_depth"][rows],
        "source": text_array([BOREHOLE] * len(rows)),
        "unit_below": text_array([None if ends[h] in passed else ends[h] for h, _ in contacts]),
    }, xy[rows]
