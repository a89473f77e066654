from __future__ import annotations

from typing import TYPE_CHECKING

from ...algorithms.errors import CptError
from ..parameters import TABLE, Parameters
from ..steps.delivery_layers import chosen_units, declare_units, write_holes
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job

# The parameter, title and quantity of each field that can be chosen
_FIELDS = (
    ("ID_FIELD", "Sounding id", "hole_id"),
    ("DEPTH_FIELD", "Depth", "depth"),
    ("QC_FIELD", "Cone resistance qc", "qc"),
    ("FS_FIELD", "Sleeve friction fs", "fs"),
    ("U2_FIELD", "Pore pressure u2", "u2"),
    ("GROUND_LEVEL_FIELD", "Ground level", "ground_level"),
    ("ELEVATION_FIELD", "Elevation of the reading", "elevation"),
    ("PREDRILL_FIELD", "Pre-drilled depth", "predrill_depth"),
    ("WATER_DEPTH_FIELD", "Water table depth", "water_depth"),
    ("AREA_RATIO_FIELD", "Net area ratio", "area_ratio"),
    ("DATUM_FIELD", "Vertical datum", "datum"),
    ("X_FIELD", "Easting, for a table without points", "x"),
    ("Y_FIELD", "Northing, for a table without points", "y"),
)
_COMMON_FIELDS = 6


class FromLayer(Tool):
    """Turns your own point layer or table, with its own field names and units, into readings.

    A field that you leave empty is looked for by its usual names. Without an id field, each
    position is one sounding.
    """

    ID, TITLE, GROUP, RESULT = "fromlayer", "Readings from a layer", "data", "Site investigation"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Layer or table", "One feature per reading.", TABLE)
        for i, (name, title, _) in enumerate(_FIELDS):
            (add if i < _COMMON_FIELDS else add.advanced).field(
                name, title, "If empty, it is found by name."
            )
        declare_units(add, "It overrides a unit in the field's name.")
        add.advanced.crs("CRS", "CRS, for a layer without one", "That of the easting and northing.")
        add.raster(
            "DEM", "Elevation model", "It supplies missing ground levels, and checks the others."
        )
        add.layer_output("OUTPUT", "Readings", "A point per reading, in metres and MPa.")
        add.layer_output("LOCATIONS", "Locations", "A point per sounding.", optional=True)

    def execute(self, job: Job) -> None:
        import numpy as np

        from ...algorithms.formats.duplicates import resolve_duplicates
        from ...algorithms.formats.levels import check_levels
        from ...algorithms.formats.own_layer import choose_columns, holes_from_columns, log_problems
        from ...algorithms.formats.record import FileError, Source
        from ..storage.layer_reader import as_numbers

        table = job.points("INPUT", as_stored=True)
        chosen = {quantity: job.text(name) for name, _, quantity in _FIELDS if job.text(name)}
        for name in chosen.values():
            table.column(name)
        columns, units = choose_columns(table.columns, chosen, chosen_units(job), job.progress)
        crs = table.crs if table.crs.isValid() else job.crs("CRS")
        xy = table.xy
        if ("x" in chosen or np.isnan(xy).all()) and columns.keys() >= {"x", "y"}:
            xy = np.column_stack([as_numbers(columns[axis], axis, table.name) for axis in "xy"])
        frame = job.frame(xy, crs)

        source = Source(table.name, b"", chosen_units(job), progress=job.progress)
        try:
            holes = holes_from_columns(columns, frame.to_metres(xy, crs), units, source)
        except FileError as error:
            raise CptError(f"{table.name}: {error}") from error
        holes = resolve_duplicates(holes, source.problems, job.progress)
        dem = job.raster("DEM", frame)
        check_levels(
            holes, dem(np.array([(h.x, h.y) for h in holes])) if dem else None, source.problems
        )
        log_problems(source.problems, job.progress)
        write_holes(job, holes, frame, crs)
