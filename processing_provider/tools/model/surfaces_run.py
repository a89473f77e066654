"""What 'Surfaces from picks' does when it is run."""

from ...framework.run_context import RunContext
from ...layers.picks_layer import read_picks
from .stages import run_surfaces


def execute(run: RunContext) -> None:
    table = run.inputs.points("INPUT")
    working = run.inputs.working_crs(table.xy, table.crs)
    run_surfaces(run, read_picks(table, working), working, run.progress)
