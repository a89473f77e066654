import numpy as np
import pytest

from cpt_mapper.algorithms.core.errors import CptError
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.examplesite.survey import example_site
from cpt_mapper.algorithms.interpretation.slicing import Slice, slice_soundings
from cpt_mapper.algorithms.stratigraphy.rule_picks import Rule, pick_by_rule
from cpt_mapper.algorithms.stratigraphy.single_horizon import pick_by_density, two_ic_classes

from helpers import one_sounding, real_soundings

DEPTH = np.arange(0.05, 20, 0.1)
# A thin sand at 4 to 4.5 m, and a thick one at 12 to 15 m
QC = np.where(((DEPTH > 4) & (DEPTH < 4.5)) | ((DEPTH > 12) & (DEPTH < 15)), 15.0, 1.0)


@pytest.mark.parametrize(
    ("rule", "status", "level"),
    [
        (Rule(), "found", -10),
        (Rule(thickness=0.4), "found", -2),
        (Rule(thickness=0.4, below_level=-5), "found", -10),
        (Rule(below_depth=13), "found", -11),
        (Rule(is_above=False, threshold=2, thickness=5), "found", -2.5),
        (Rule(threshold=20), "not_reached", -17.95),
    ],
)
def test_rules(rule, status, level):
    picks = pick_by_rule(one_sounding(DEPTH, qc=QC, ground_level=2.0), rule, "bearing")
    assert (picks.status[0, 0], picks.level[0, 0]) == (status, pytest.approx(level))


def test_a_rule_does_not_claim_what_the_cone_missed():
    picks = pick_by_rule(
        one_sounding(DEPTH, qc=QC, ground_level=0.0, predrill_depth=13.0), Rule(), "a"
    )
    assert picks.status[0, 0] == "predrilled"
    short = pick_by_rule(one_sounding(DEPTH[:125], qc=QC[:125], ground_level=0.0), Rule(), "a")
    assert (short.status[0, 0], short.level[0, 0]) == ("not_reached", pytest.approx(-12))


def test_densities_cross_where_scipys_do():
    from scipy.stats import gaussian_kde

    classes = np.where((DEPTH > 8) | ((DEPTH > 2) & (DEPTH < 2.5)), 1.0, 2.0)
    level = pick_by_density(
        one_sounding(DEPTH, qc=1.0, ground_level=0.0), classes, 3, "a"
    ).picks.level[0, 0]
    steps = np.arange(6, 10, 0.01)
    lower, upper = (
        gaussian_kde(own, 0.9 * len(own) ** -0.2)(steps)
        for own in (DEPTH[classes == 1], DEPTH[classes == 2])
    )
    assert -level == pytest.approx(steps[np.argmin(np.abs(upper - lower))], abs=0.05)
    with pytest.raises(CptError, match="9 m of each class"):
        pick_by_density(one_sounding(DEPTH, qc=1.0, ground_level=0.0), classes, 9, "a")


def test_the_top_of_one_class_among_several():
    result = pick_by_density(
        one_sounding(DEPTH, qc=1.0, ground_level=0.0), 1 + DEPTH // 7, 3, "a", wanted=2
    )
    assert result.picks.level[0, 0] == pytest.approx(-7, abs=0.1)
    assert (result.densest == 1 + DEPTH // 7).mean() > 0.97


@pytest.mark.parametrize("method", ["mixture", "xmeans"])
def test_the_papers_picker_finds_a_strong_contrast(method):
    site = example_site(15, seed=2, unit_count=2)
    soundings = site.soundings()
    classes, _ = two_ic_classes(soundings, method, 3, 1, Progress())
    picks = pick_by_density(soundings, classes, 3, "a").picks
    assert np.nanmedian(np.abs(picks.elevation - site.geology.horizons(picks.xy))) < 1


@pytest.mark.parametrize(
    ("wanted", "value"),
    [
        (Slice("qc", depths=(10, 14)), 8),
        (Slice("qc", "min", levels=(-10.5, -12)), 15),
        (Slice("qc", "max", depths=(5, 11)), 1),
        (Slice("qc", "percentile", 60, depths=(10, 14)), 15),
        (Slice("qc", "percentile", 40, depths=(10, 14)), 1),
        (Slice("qc", "thickness", classes=("15",)), 3.5),
        (Slice("soil", "share", classes=("Sand",), depths=(2, 12)), 0.05),
        (Slice("qc", unit=2), 15),
    ],
)
def test_slices(wanted, value):
    soil, unit = np.where(QC > 5, "sand", "clay").astype(object), 1.0 + (DEPTH > 12) + (DEPTH > 15)
    columns, _ = slice_soundings(
        one_sounding(DEPTH, qc=QC, ground_level=2.0, soil=soil, unit=unit), wanted, Progress()
    )
    assert columns["value"][0] == pytest.approx(value)


def test_a_slice_weighs_by_length_and_refuses_a_range_barely_reached():
    depth = np.append(np.arange(0.005, 1, 0.01), np.arange(1.05, 2.1, 0.1))
    sounding = one_sounding(depth, qc=np.where(depth < 1, 1.0, 3.0))
    assert slice_soundings(sounding, Slice("qc", depths=(0, 2)), Progress())[0][
        "value"
    ] == pytest.approx(2, abs=0.03)
    with pytest.raises(CptError, match="No sounding covers"):
        slice_soundings(sounding, Slice("qc", depths=(0, 10)), Progress())


def test_a_bearing_layer_lies_below_the_soft_soil():
    def pick(qc, soft_below=1.5):
        sounding = one_sounding(DEPTH, qc=qc, ground_level=0.0)
        picks = pick_by_rule(sounding, Rule(soft_below=soft_below), "bearing")
        return picks.status[0, 0], round(picks.level[0, 0], 1), picks.review[0, 0]

    with_fill = np.where(DEPTH < 2.5, 14.0, QC)
    assert pick(with_fill) == ("found", -12, "soft soil close below")
    assert pick(with_fill, soft_below=0)[1] > -0.1
    assert pick(np.where(DEPTH > 15, 4.0, with_fill)) == ("found", -12, "")
    assert pick(np.where(DEPTH < 2.5, 14.0, 0.8))[0] == "not_reached"
    # Soft soil far under a thick layer does not make it a crust.
    assert pick(np.where(DEPTH < 14, 14.0, 0.8))[1] > -0.1


def test_no_bearing_layer_is_picked_in_amsterdams_fill(shared):
    picks = pick_by_rule(real_soundings("amsterdam"), Rule(soft_below=1.5), "bearing")
    level = picks.elevation[0]
    assert np.isfinite(level).sum() > 80 and np.nanmax(level) < -11
    assert (picks.review[0, level < -15] != "").all() and (picks.review != "").sum() < 10
