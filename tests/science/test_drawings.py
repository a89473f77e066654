import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from cpt_mapper.algorithms.core.errors import CptError
from cpt_mapper.algorithms.core.grid import Grid, MapRequest
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.examplesite.survey import example_site
from cpt_mapper.algorithms.groundmodel import alignment
from cpt_mapper.algorithms.groundmodel.cross_section import CrossSection
from cpt_mapper.algorithms.groundmodel.model import Bands, GroundModel
from cpt_mapper.algorithms.groundmodel.record import Unit
from cpt_mapper.algorithms.reporting.drawings.log import sounding_log, with_soils
from cpt_mapper.algorithms.reporting.drawings.section import cut_section
from cpt_mapper.algorithms.reporting.drawings.unit_colours import numbered_legend, picked_legend
from cpt_mapper.algorithms.stratigraphy.units import find_units

BENT = alignment.Alignment.through(np.array([[0.0, 0], [100, 0], [100, 50]]), "bent")


@pytest.fixture(scope="module")
def soundings():
    return with_soils(example_site(20, 3).soundings(), Progress())


def test_offsets_have_a_side_and_stop_at_the_ends():
    distance, offset = BENT.locate(
        np.array([[30.0, 5], [107, 20], [103, -4], [-9, 0], [100, 60]]), 20
    )
    assert_allclose(distance, [30, 120, 100, np.nan, np.nan])
    assert_allclose(offset, [5, -7, -5, np.nan, np.nan])


@given(st.floats(0, 150))
def test_a_point_on_the_line_is_found_at_its_distance(distance):
    found = BENT.locate(BENT.points_at(np.array([distance])), 1)
    assert_allclose(np.ravel(found), [distance, 0], atol=1e-9)


def test_a_wedge_has_its_true_area_and_ends_where_it_pinches_out(soundings):
    start = soundings.xy.min(axis=0)
    levels = [
        lambda xy: np.zeros(len(xy)),
        lambda xy: np.minimum((xy[:, 0] - start[0]) / 10 - 10, 0),
    ]
    model = GroundModel(
        strata=[Unit(name) for name in ("a", "wedge", "b")],
        horizons=["Base of a", "Base of wedge"],
        grid=Grid(1, 0, 0, 1, 1),
        settings=MapRequest(),
        levels=Bands(levels),
        spot_levels=(soundings.xy, soundings.ground_level),
    )
    section = cut_section(
        model, soundings, "A", start + np.array([[0, 0], [200, 0]]), 0, Progress()
    )
    ((x, y),) = (shape.points.T for shape in section.shapes if shape.label == "wedge")
    assert_allclose(
        [abs(np.sum(x[:-1] * y[1:] - x[1:] * y[:-1])) / 2, x.max()], [500, 100], rtol=0.01
    )
    with pytest.raises(CptError, match="no length"):
        cut_section(model, soundings, "A", np.array([start, start]), 0, Progress())


def test_two_lenses_that_meet_are_two_valid_polygons():
    tops = np.array([[0.0] * 5, [0, -1, 0, -1, 0]])
    cut = CrossSection(np.arange(5.0), np.zeros((5, 2)), tops, np.empty((0, 5)))
    lenses, _ = cut.unit_polygons(-5)
    assert [(lens.is_valid, lens.area) for lens in lenses] == [(True, 1), (True, 1)]


def test_logs_show_the_models_units_in_its_colours_and_none_where_drilled(soundings):
    units = find_units(soundings)
    legend = picked_legend(soundings, units.picks)
    assert [colour for _, colour in legend] == [
        colour for _, colour in numbered_legend(units).values()
    ]
    drilled = np.nan_to_num(soundings.per_hole("predrill_depth"))
    assert drilled.any()
    for hole, contacts in enumerate(units.contact_depths().T):
        beds = sounding_log(soundings, hole, units.picks, legend).units
        assert beds[0].top >= drilled[hole] - 1e-6
        assert_allclose(
            [bed.base for bed in beds], contacts[1:][np.diff(contacts) > 1e-3], atol=0.03
        )
