"""What the two importing tools share: choices of unit, and the layers that holes become."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import Qgis

from ..parameters import Parameters

if TYPE_CHECKING:
    from ...algorithms.formats.record import Hole
    from ..frame import Frame
    from ..job import Job

_PRESSURES = (
    "auto",
    "MPa",
    "kPa",
    "Pa",
    "bar",
    "kg/cm2",
    "tsf",
    "ksf",
    "psf",
    "psi",
    "m water",
    "ft water",
)
_LENGTHS = ("auto", "m", "cm", "mm", "ft")


def declare_units(add: Parameters, hint: str) -> None:
    add.choice("DEPTH_UNIT", "Unit of depths and levels", f"{hint} Automatic is metres.", _LENGTHS)
    for name in ("qc", "fs", "u2"):
        automatic = (
            "Automatic takes MPa or kPa if only one is physically possible, and asks otherwise."
        )
        add.choice(f"{name.upper()}_UNIT", f"Unit of {name}", f"{hint} {automatic}", _PRESSURES)


def chosen_units(job: Job) -> dict[str, str]:
    units = {name: job.choice(f"{name.upper()}_UNIT") for name in ("depth", "qc", "fs", "u2")}
    return {name: unit for name, unit in units.items() if unit != "auto"}


def write_holes(job: Job, holes: list[Hole], frame: Frame, crs: Any) -> None:
    """The holes' positions are metres in the frame. The layers get `crs`."""
    from ...algorithms.formats import delivery_tables as tables
    from ..looks import styles
    from ..storage.layer_writer import Features

    def placed(table: tables.Located) -> tables.Located:
        return table[0], frame.from_metres(table[1], crs)

    count = sum(hole.reading_count for hole in holes)
    readings = Features(map(placed, tables.reading_batches(holes)), count, Qgis.WkbType.PointZ, crs)
    job.outputs.features("OUTPUT", readings, styles.plain_points("Readings"))
    job.outputs.points("LOCATIONS", placed(tables.locations_table(holes)), crs, styles.locations())
    job.outputs.points(
        "LOGS", placed(tables.logs_table(holes)), crs, styles.plain_points("Borehole logs")
    )
    job.outputs.points(
        "SAMPLES", placed(tables.samples_table(holes)), crs, styles.plain_points("Samples")
    )
