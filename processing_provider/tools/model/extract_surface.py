from ...framework.parameters import Parameters
from ...framework.tool import Tool


class ExtractSurface(Tool):
    """Copies one band of a ground model's raster, for tools that take no band number."""

    ID, TITLE, GROUP, RESULT = "extractsurface", "Extract a surface", "model", "Surface"
    TAGS = "band, raster, horizon, terrain"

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
