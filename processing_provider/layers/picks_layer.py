"""Picks from their layer."""

from ...algorithms.core.errors import CptError
from ...algorithms.stratigraphy.picks import Picks
from .layer_reader import PointTable
from .working_crs import WorkingCrs


def read_picks(table: PointTable, working: WorkingCrs) -> Picks:
    """With the user's edits, and with positions in metres of `working`."""
    try:
        return Picks.from_table(
            table.columns, working.to_metres(table.xy, table.crs), table.xyz[:, 2]
        )
    except CptError as error:
        raise CptError(f"{table.name}: {error}") from error
