from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import Qgis

from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class NextLocations(Tool):
    """Proposes the places where new soundings would most reduce the surfaces' uncertainty.

    They are ranked, each allowing for those before it, with the depth to reach and the gain.
    """

    ID, TITLE, GROUP, RESULT = "nextlocations", "Where to test next", "model", "Next locations"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Picks", "From 'Ground model', 'Find units' or 'Pick one horizon'.")
        add.number("COUNT", "Number of new soundings", "The first are the most useful.", 10, 1, 200)
        add.text(
            "HORIZONS",
            "Horizons that matter",
            "Names or numbers, with commas between. By default, all.",
        )
        add.layer(
            "EXCLUSIONS",
            "Exclusion zones",
            "Buildings, cables or anything else to keep off.",
            Qgis.ProcessingSourceType.VectorAnyGeometry,
            True,
        )
        add.number("CLEARANCE", "Clearance from them (m)", "Added around each zone.", 0.0, 0)
        add.number(
            "MIN_SPACING", "Least spacing (m)", "From each other, and from existing holes.", 0.0, 0
        )
        add.raster("DEM", "Elevation model", "For the depth to reach.")
        add.grid()
        add.layer_output(
            "OUTPUT", "Proposed locations", "With rank, target_depth, gain and sd_after."
        )
        add.report("The proposals on a map of today's uncertainty.")

    def execute(self, job: Job) -> None:
        from functools import partial

        from ...algorithms.reports.siting import siting_report
        from ...algorithms.stratigraphy.maps import require_mappable
        from ...algorithms.stratigraphy.picks import find_named
        from ...algorithms.stratigraphy.siting import propose_locations
        from ...algorithms.stratigraphy.surfaces import fit_surfaces
        from ..looks import styles
        from ..steps.model_steps import read_picks
        from ..storage.raster_reader import touched_cells

        table = job.points("INPUT")
        frame = job.frame(table.xy, table.crs)
        picks = read_picks(table, frame)
        horizons = [find_named(picks.names, name, "horizon") for name in job.words("HORIZONS")]
        request, excluded = job.map_request(frame), None
        require_mappable(request, picks.xy, 1)
        if job.is_set("EXCLUSIONS") and job.has_features("EXCLUSIONS"):
            clearance = max(job.number("CLEARANCE"), 0.01) / frame.metres
            zones = [shape.buffer(clearance, 8) for shape in job.shapes("EXCLUSIONS", frame)]
            excluded = partial(touched_cells, zones, frame)
        surfaces = fit_surfaces(picks, job.raster("DEM", frame), job.progress.part(0, 0.4))
        proposal = propose_locations(
            surfaces,
            horizons or range(len(picks.names)),
            job.integer("COUNT"),
            request,
            excluded,
            job.number("MIN_SPACING"),
            job.progress.part(0.4, 1),
        )
        locations = proposal.columns, frame.from_metres(proposal.xy, table.crs)
        job.outputs.points("OUTPUT", locations, table.crs, styles.proposals())
        job.outputs.report(lambda: siting_report(proposal, picks.xy))
