"""The label and the colour of each class that the science finds."""

from collections.abc import Sequence

from ..clustering.grades import NUMERALS, Grading
from ..clustering.model import ClusterModel
from ..core.categories import Categories
from ..core.translation import tr
from ..interpretation.zones import Chart
from .colours import SOIL_COLOURS, class_colours, ramp_colours, soil_shades, valid_colour

# From a class's code to its label and its colour, as "#rrggbb"
Legend = dict[int, tuple[str, str]]


def chart_legend(chart: Chart) -> Legend:
    """Each zone in the colour of its soil."""
    return {
        zone: (f"{zone} {name}", SOIL_COLOURS[soil]) for zone, (name, soil) in chart.zones.items()
    }


def named_legend(names: Sequence[str]) -> Legend:
    """For classes counted from 1, in the colours of any soils that their names tell of."""
    return dict(enumerate(zip(names, class_colours(names), strict=True), 1))


def ordered_legend(names: Sequence[str]) -> Legend:
    """For classes counted from 1 that have an order, along a ramp."""
    return dict(enumerate(zip(names, ramp_colours("level", len(names)), strict=True), 1))


def category_legend(classes: Categories) -> Legend:
    """As `named_legend`, under the classes' own codes."""
    return dict(zip(classes.codes, named_legend(classes.names).values(), strict=True))


def cluster_model_colours(model: ClusterModel) -> list[str]:
    """Those that it was saved with, else those of its soils, else steps along a ramp."""
    if model.saved_colours:
        return [valid_colour(colour) for colour in model.saved_colours]
    return soil_shades(model.soils) if model.soils else ramp_colours("level", len(model.names))


def cluster_legend(model: ClusterModel) -> Legend:
    """For site-specific classes, each labelled with its number and name."""
    entries = enumerate(zip(model.names, cluster_model_colours(model), strict=True), 1)
    return {code: (f"{code} {name}", colour) for code, (name, colour) in entries}


def grade_legend(grading: Grading) -> Legend:
    """From the strongest grade to the weakest."""
    count = int(grading.grade_of_cluster.max())
    ends = {0: " (strongest)", count - 1: " (weakest)"}
    return ordered_legend(
        [
            tr("Grade {numerals}{get}", numerals=NUMERALS[i], get=ends.get(i, ""))
            for i in range(count)
        ]
    )
