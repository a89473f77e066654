from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cpt_mapper.algorithms.core.errors import CptError
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.synthetic.calibration import hold_out
from cpt_mapper.algorithms.synthetic.neighbours import Neighbours
from cpt_mapper.algorithms.synthetic.network import NetworkSettings, without_refusal
from cpt_mapper.algorithms.synthetic.profiles import BIN, SiteProfiles
from cpt_mapper.algorithms.synthetic.synthesis import SynthesisOptions, Targets, synthesise

from helpers import one_sounding


def targets_at(xy):
    return Targets(np.full(len(xy), np.nan), np.array(xy, dtype=float), np.full(len(xy), np.nan))


def test_bounds_hold_for_soundings_never_seen(site):
    soundings = site.soundings()
    is_new = np.arange(len(soundings)) % 4 == 0
    new = soundings.select(is_new)
    result = synthesise(
        soundings.select(~is_new),
        Targets(new.ids, new.xy, new.ground_level),
        SynthesisOptions(max_depth=30),
        Progress(),
    )
    made = result.soundings
    truth = np.concatenate(
        [
            np.interp(
                made["depth"][made.rows_of(i)],
                new["depth"][new.rows_of(i)],
                new["qc"][new.rows_of(i)],
                np.nan,
                np.nan,
            )
            for i in range(len(new))
        ]
    )
    known = np.isfinite(truth)
    assert 0.8 < ((made["qc_p05"] <= truth) & (truth <= made["qc_p95"]))[known].mean() < 0.97
    assert (
        np.sqrt(np.mean(np.log(made["qc"] / truth)[known] ** 2)) < 0.65 * np.log(truth[known]).std()
    )
    assert (
        (made["qc_p05"] > 0).all()
        and (made["fs_p05"] <= made["fs"]).all()
        and (made["fs"] < 0.2 * made["qc"]).all()
    )


def test_nothing_leaks_from_a_sounding_or_its_twin(site):
    soundings = site.soundings()
    soundings = replace(soundings, xy=np.vstack([soundings.xy[1] + 2, soundings.xy[1:]]))
    altered = soundings.with_columns({"qc": soundings["qc"] * np.where(soundings.hole < 2, 3, 1)})
    one, other = (SiteProfiles.of(s) for s in (soundings, altered))
    features = [
        Neighbours(s, s.places.take(slice(2)), s.collocated[:2]).features(0) for s in (one, other)
    ]
    assert_array_equal(*features)
    predictions = [
        hold_out(s, ["trees", "kriging"], NetworkSettings(), 1, Progress()).predicted
        for s in (one, other)
    ]
    for method in predictions[0]:
        assert_array_equal(predictions[0][method][:, :2], predictions[1][method][:, :2])


def test_bounds_widen_and_flags_rise_away_from_the_data(site):
    soundings = site.soundings()
    places = soundings.xy[7] + np.array([[1, 0], [-5000, 0]])
    made = synthesise(
        soundings, targets_at(places), SynthesisOptions("kriging", max_depth=60), Progress()
    ).soundings
    width = np.log(made["qc_p95"] / made["qc_p05"]).reshape(2, -1)[:, :100].mean(axis=1)
    assert width[1] > 1.5 * width[0]
    near, far = made["outside"].reshape(2, -1)
    assert far.all() and not near[5:125].any() and near[-50:].all()


def test_few_soundings(site):
    soundings, progress = site.soundings(), Progress()
    five = soundings.select(np.arange(len(soundings)) % 6 == 0)
    made = synthesise(
        five, targets_at([five.xy.mean(axis=0)]), SynthesisOptions(), progress
    ).soundings
    assert np.isfinite(made["qc_p95"]).all() and "only 5 places" in " ".join(progress.notes)
    with pytest.raises(CptError, match=r"3 or more places.*There are 1"):
        synthesise(
            soundings.select(np.arange(len(soundings)) == 0),
            targets_at(five.xy),
            SynthesisOptions(),
            progress,
        )


def test_refusal_spikes_are_trimmed_but_hard_layers_kept():
    depth = np.arange(100) * 0.1
    assert without_refusal(depth, np.log(np.where(depth > 9.65, 40, 2))) == 97
    assert without_refusal(depth, np.log(np.where(depth > 7, 40, 2))) == 100


@pytest.mark.parametrize("step", [0.1, 0.2, 0.25, 0.5])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_sparse_readings_leave_no_bin_empty(step, dtype):
    depth = np.arange(0, 20, step).round(2).astype(dtype)
    site = SiteProfiles.of(one_sounding(depth, qc=np.exp(depth / 10), fs=0.05, ground_level=1.4))
    assert np.isfinite(site.by_depth).all() and np.isfinite(site.by_level).all()
    tops = BIN * np.arange(site.by_depth.shape[2])
    assert np.abs(10 * site.by_depth[0, 0] - tops).max() < (1e-4 if step == BIN else BIN)
