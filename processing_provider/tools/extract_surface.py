from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class ExtractSurface(Tool):
    """Copies one band of a ground model's raster, for tools that take no band number."""

    ID, TITLE, GROUP, RESULT = "extractsurface", "Extract a surface", "model", "Surface"

    def declare(self, add: Parameters) -> None:
        add.raster(
            "INPUT",
            "Raster",
            "Surfaces, thicknesses or any other with named bands.",
            optional=False,
        )
        add.text(
            "NAME",
            "Band name or number",
            "A horizon's or unit's name, or 1 for the first.",
            optional=False,
        )
        add.raster_output("OUTPUT", "Surface", "A raster with that band alone.")

    def execute(self, job: Job) -> None:
        from ...algorithms.drawings.map_facts import MapFacts
        from ..looks import raster_styles
        from ..steps.raster_facts import facts_of
        from ..storage.raster_reader import band_names, band_number, read_band

        layer = job.raster_inputs("INPUT")["INPUT"]
        number = band_number(layer, job.text("NAME"))
        names = [band_names(layer)[number - 1]]
        values, transform = read_band(layer, number)
        facts = facts_of(layer, MapFacts())
        if number < layer.raster.bandCount():
            facts = replace(facts, deepest_unit="")
        look = raster_styles.surface(facts.title_of(names[0]), values[None], names, facts.ramp)
        if facts.role == "class" and layer.legend:
            look = raster_styles.class_raster(look.title, layer.classes)
        job.outputs.bands(
            "OUTPUT",
            values[None],
            names,
            transform,
            layer.crs,
            look,
            facts.items(),
        )
