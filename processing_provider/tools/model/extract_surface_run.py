"""What 'Extract a surface' does when it is run."""

from ....algorithms.io.map_facts import MapFacts
from ...framework.run_context import RunContext
from ...layers.raster_facts import facts_of
from ...layers.raster_metadata import band_names
from ...layers.raster_reader import band_number, read_band
from ...styling import raster_styles


def execute(run: RunContext) -> None:
    layer = run.inputs.raster_layers("INPUT")["INPUT"]
    number = band_number(layer, run.parameters.text("NAME"))
    names = [band_names(layer)[number - 1]]
    values, transform = read_band(layer, number)
    facts = facts_of(layer, MapFacts()).of_band(number, layer.raster.bandCount())
    style = raster_styles.surface(facts.title_of(names[0]), values[None], names, facts.ramp)
    if facts.role == "class" and layer.legend:
        style = raster_styles.class_raster(style.title, layer.classes)
    run.outputs.bands(
        "OUTPUT",
        values[None],
        names,
        transform,
        layer.crs,
        style,
        facts.items(),
    )
