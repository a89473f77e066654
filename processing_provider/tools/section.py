from __future__ import annotations

from typing import TYPE_CHECKING

from ...algorithms.errors import CptError
from ..parameters import LINES, POLYGONS, Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job

_MOST_LINES = 500


class SectionTool(Tool):
    """Draws a section along each line, with units, their uncertainty and the nearby soundings.

    The PDF is at true scales. In the layers, which have no CRS, x is the distance along the line
    and y the elevation times the exaggeration. Further sections lie below the first.
    """

    ID, TITLE, GROUP, RESULT = "section", "Sections", "sheets", "Sections"

    def declare(self, add: Parameters) -> None:
        add.readings()
        add.layer("LINES", "Section lines", "Straight or bent. Each gives a section.", LINES)
        add.field("NAME_FIELD", "Their name field", "Or else they are numbered.", of="LINES")
        add.raster("SURFACES", "Elevation of the horizons", "From 'Ground model'.", optional=False)
        add.raster("SD", "Their standard deviation", "Drawn as 90% bands.")
        add.raster("DEM", "Elevation model", "Or else the ground is kriged from the soundings.")
        add.advanced.raster("VOXELS", "Voxel model", "Drawn in place of the units.")
        add.number(
            "MAX_OFFSET",
            "Greatest offset of a sounding (m, 0 = automatic)",
            "Automatic is a tenth of the line's length. Where traces would overlap, the nearest "
            "is drawn.",
            0.0,
            0,
        )
        for name in ("horizontal", "vertical"):
            add.number(
                f"{name.upper()}_SCALE",
                f"{name.title()} scale, 1 to (0 = automatic)",
                "Automatic fits A3. The page grows to suit a larger scale.",
                0,
                0,
            )
        add.pdf("A page per line.")
        add.layer_output(
            "POLYGONS",
            "Section fills",
            "Units, bands and soil columns.",
            POLYGONS,
            True,
            made=False,
        )
        add.layer_output(
            "TRACES", "Section traces", "Horizons, qc and the grid.", LINES, True, made=False
        )
        add.layer_output(
            "LABELS", "Section labels", "Names, offsets and axes.", optional=True, made=False
        )

    def execute(self, job: Job) -> None:
        from ...algorithms.drawings.log import with_soils
        from ...algorithms.drawings.section import cut_section
        from ...algorithms.figures.sheets import section_scales, write_sections
        from ..steps.drawing_steps import ground_of, reference_text
        from ..steps.model_steps import UNIT_FIELDS
        from ..steps.section_layers import write_section_layers

        rasters = job.raster_inputs("SURFACES", "SD", "DEM", "VOXELS")
        soundings, frame = job.in_metres(job.readings(UNIT_FIELDS))
        lines = job.lines("LINES", job.text("NAME_FIELD"), frame)
        if len(lines) > _MOST_LINES:
            raise CptError(f"There are {len(lines):,} lines. The limit is {_MOST_LINES}.")
        ground = ground_of(
            with_soils(soundings, job.progress.part(0, 0)), rasters, frame, job.progress
        )
        sections = []
        for number, (name, line) in enumerate(lines, 1):
            title = f"Section {name or number}"
            sections.append(
                cut_section(ground, title, line, job.number("MAX_OFFSET"), job.progress)
            )
            job.progress.update(number / len(lines))
        scales = section_scales(
            sections, job.integer("HORIZONTAL_SCALE"), job.integer("VERTICAL_SCALE")
        )
        job.progress.note(
            f"The scales are 1:{scales[0]:g} and 1:{scales[1]:g}, an exaggeration of "
            f"{scales[0] / scales[1]:.4g}."
        )
        reference = reference_text(frame.crs, soundings.datum())
        job.outputs.file(
            "PDF",
            lambda path, progress: write_sections(
                path, sections, scales, reference, job.provenance, progress
            ),
            20_000 * len(sections),
        )
        write_section_layers(job.outputs, sections, scales[0] / scales[1])
