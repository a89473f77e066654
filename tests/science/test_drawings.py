import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from cpt_mapper.algorithms.core.errors import CptError
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.examplesite.survey import example_site
from cpt_mapper.algorithms.reporting.drawings.log import picked_legend, sounding_log, with_soils
from cpt_mapper.algorithms.reporting.drawings.section import (
    Ground,
    cut_section,
    locate,
    points_along,
)
from cpt_mapper.algorithms.stratigraphy.units import find_units

BENT = np.array([[0.0, 0], [100, 0], [100, 50]])


@pytest.fixture(scope="module")
def soundings():
    return with_soils(example_site(20, 3).soundings(), Progress())


def test_offsets_have_a_side_and_stop_at_the_ends():
    distance, offset = locate(BENT, np.array([[30.0, 5], [107, 20], [103, -4], [-9, 0], [100, 60]]))
    assert_allclose(distance, [30, 120, 100, np.nan, np.nan])
    assert_allclose(offset, [5, -7, -5, np.nan, np.nan])


@given(st.floats(0, 150))
def test_a_point_on_the_line_is_found_at_its_distance(distance):
    found = locate(BENT, points_along(BENT, np.array([distance])))
    assert_allclose(np.ravel(found), [distance, 0], atol=1e-9)


def test_a_wedge_has_its_true_area_and_ends_where_it_pinches_out(soundings):
    start = soundings.xy.min(axis=0)
    levels = [
        lambda xy: np.zeros(len(xy)),
        lambda xy: np.minimum((xy[:, 0] - start[0]) / 10 - 10, 0),
    ]
    ground = Ground(soundings, ["Base of a", "Base of wedge"], levels)
    section = cut_section(ground, "A", start + np.array([[0, 0], [200, 0]]), 0, Progress())
    ((x, y),) = (shape.points.T for shape in section.shapes if shape.label == "wedge")
    assert_allclose(
        [abs(np.sum(x[:-1] * y[1:] - x[1:] * y[:-1])) / 2, x.max()], [500, 100], rtol=0.01
    )
    with pytest.raises(CptError, match="no length"):
        cut_section(ground, "A", np.array([start, start]), 0, Progress())


def test_logs_show_the_models_units_in_its_colours_and_none_where_drilled(soundings):
    units = find_units(soundings)
    legend = picked_legend(soundings, units.picks)
    assert [colour for _, colour in legend] == [colour for _, colour in units.legend.values()]
    drilled = np.nan_to_num(soundings.per_hole("predrill_depth"))
    assert drilled.any()
    for hole, contacts in enumerate(units.contact_depths().T):
        beds = sounding_log(soundings, hole, units.picks, legend).units
        assert beds[0].top >= drilled[hole] - 1e-6
        assert_allclose(
            [bed.base for bed in beds], contacts[1:][np.diff(contacts) > 1e-3], atol=0.03
        )
