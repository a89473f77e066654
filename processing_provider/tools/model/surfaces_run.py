"""What 'Surfaces from picks' does when it is run."""

from ....algorithms.reporting.reports.ground_model import ground_model_report
from ...framework.run_context import RunContext
from ...layers.picks_layer import read_picks
from .stages import run_surfaces


def execute(run: RunContext) -> None:
    table = run.inputs.points("INPUT")
    working = run.inputs.working_crs(table.xy, table.crs)
    results = run_surfaces(run, read_picks(table, working), working, run.progress)
    run.outputs.report(lambda: ground_model_report(None, results))
