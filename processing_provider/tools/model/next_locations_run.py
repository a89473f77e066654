"""What 'Where to test next' does when it is run."""

from ....algorithms.groundmodel.building import require_mappable
from ....algorithms.groundmodel.siting import propose_locations
from ....algorithms.groundmodel.surfaces import fit_surfaces
from ....algorithms.reporting.reports.siting import siting_report
from ....algorithms.stratigraphy.picks import find_named
from ...framework.run_context import RunContext
from ...layers.picks_layer import read_picks
from ...styling import styles


def execute(run: RunContext) -> None:
    table = run.inputs.points("INPUT")
    working = run.inputs.working_crs(table.xy, table.crs)
    picks = read_picks(table, working)
    horizons = [
        find_named(picks.names, name, "horizon") for name in run.parameters.words("HORIZONS")
    ]
    request, excluded = run.inputs.map_request(working), None
    require_mappable(request, picks.xy, 1)
    if run.parameters.is_set("EXCLUSIONS") and run.inputs.has_features("EXCLUSIONS"):
        clearance = max(run.parameters.number("CLEARANCE"), 0.01)
        excluded = run.inputs.shape("EXCLUSIONS", working).buffer(clearance)
    surfaces = fit_surfaces(picks, run.inputs.raster("DEM", working), run.progress.part(0, 0.4))
    proposal = propose_locations(
        surfaces,
        horizons or range(len(picks.names)),
        run.parameters.integer("COUNT"),
        request,
        excluded,
        run.parameters.number("MIN_SPACING"),
        run.progress.part(0.4, 1),
    )
    locations = proposal.columns, working.from_metres(proposal.xy, table.crs)
    run.outputs.points("OUTPUT", locations, table.crs, styles.proposals())
    run.outputs.report(lambda: siting_report(proposal, picks.xy))
