"""What differs between the oldest supported packages and the newest."""

import os
import re
from importlib import metadata

import pytest
from qgis.core import Qgis

from cpt_mapper.algorithms.packages import OPTIONAL, REQUIRED
from cpt_mapper.algorithms.reporting.figures.canvas import add_legend, new_figure

from cases import files_for
from layers import run

only_oldest = pytest.mark.skipif("CPT_OLDEST" not in os.environ, reason="for make test-oldest")


@only_oldest
def test_the_environment_has_the_stated_minimum_of_everything():
    assert Qgis.version().startswith("3.40.")
    for package in REQUIRED + OPTIONAL:
        assert metadata.version(package.name).startswith(f"{package.minimum}."), package.name


@only_oldest
def test_every_output_with_its_figures(tool, tmp_path):
    definition, inputs = tool
    outputs = files_for(definition, tmp_path)
    results = run(definition.id(), **(inputs | outputs))
    assert all(path.exists() for name, path in outputs.items() if name in results)
    if definition.name() == "groundmodel":
        assert len(re.findall("<img", outputs["REPORT"].read_text(encoding="utf-8"))) >= 5


@pytest.mark.parametrize("entries", [1, 14])
def test_a_legend_lies_just_under_its_axes_at_any_size(entries):
    figure, (ax,) = new_figure(4)
    ax.set_xlabel("Distance (m)")
    add_legend(figure, [(f"Unit {i}", "red") for i in range(entries)], 3)
    for height, dpi in ((4, 100), (2.5, 100), (7, 200)):
        figure.set(figheight=height, dpi=dpi)
        figure.canvas.draw()
        legend, label = figure.legends[0].get_window_extent(), ax.xaxis.label.get_window_extent()
        assert legend.y0 >= 0
        assert 0 <= (label.y0 - legend.y1) / dpi < 0.15
