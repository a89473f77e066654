import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from cpt_mapper.algorithms.core.binning import Bins
from cpt_mapper.algorithms.core.categories import Categories
from cpt_mapper.algorithms.core.folds import folds_of
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.core.spacing import collocated_groups
from cpt_mapper.algorithms.core.table import text_array
from cpt_mapper.algorithms.learning.attributes import rose
from cpt_mapper.algorithms.learning.c45 import grow_c45
from cpt_mapper.algorithms.learning.classifiers import METHODS, Settings
from cpt_mapper.algorithms.learning.labels import grouped, pair_logs, without_contacts
from cpt_mapper.algorithms.learning.liquidity import spread_over_layers
from cpt_mapper.algorithms.learning.lstm import Lstm
from cpt_mapper.algorithms.learning.sequences import run_sequences
from cpt_mapper.algorithms.learning.soil_model import train_soil_model
from cpt_mapper.algorithms.learning.training import cross_entropy, squared_error
from cpt_mapper.algorithms.synthetic.network import Perceptron, Shape

from helpers import borssele, one_sounding


@pytest.mark.parametrize("loss", [cross_entropy, squared_error])
@pytest.mark.parametrize("kind", ["lstm", "perceptron"])
def test_gradients_match_finite_differences(kind, loss):
    rng = np.random.default_rng(0)
    if kind == "lstm":
        network, shape = Lstm.new(3, 2, rng, hidden=4), (6, 5)
    else:
        network, shape = Perceptron(3, 2, Shape(2, 0.1, 0.2), rng), (9,)
        network.parameters = [p.astype(float) for p in network.parameters]
    inputs, targets, weights = (
        rng.normal(size=(*shape, 3)),
        rng.dirichlet([1, 1], shape),
        rng.random((*shape, 1)),
    )

    def evaluate():
        return loss(network.forward(inputs, np.random.default_rng(1)), targets, weights)

    for parameter, gradient in zip(
        network.parameters, network.backward(evaluate()[1]), strict=True
    ):
        for index in rng.integers(parameter.size, size=12):
            parameter.flat[index] += 1e-6
            higher = evaluate()[0]
            parameter.flat[index] -= 2e-6
            lower = evaluate()[0]
            parameter.flat[index] += 1e-6
            # The absolute margin is the perceptron's elastic net, which `loss` leaves out.
            assert gradient.flat[index] == pytest.approx(
                (higher - lower) / 2e-6, rel=1e-4, abs=1e-8 if kind == "lstm" else 3e-6
            )


def test_c45_grows_j48s_tree_for_the_irises():
    from sklearn.datasets import load_iris

    values, labels = load_iris(return_X_y=True)
    tree = grow_c45(values, labels, 3)
    splits = tree.feature >= 0
    assert list(zip(tree.feature[splits], tree.threshold[splits], strict=True)) == [
        (3, 0.6),
        (3, 1.7),
        (2, 4.9),
        (3, 1.5),
    ]
    assert [counts.sum() for _, counts in tree.rules()] == [50, 48, 46, 3, 3]


def test_c45_prunes_noise_and_shares_out_missing_values():
    rng = np.random.default_rng(0)
    values = rng.random((2000, 2))
    labels = (values[:, 0] > 0.25) ^ (rng.random(2000) < 0.05)
    values[:200, 0] = np.nan
    tree = grow_c45(values, labels.astype(int), 2)
    assert len(tree.rules()) == 2 and tree.threshold[0] == pytest.approx(0.25, abs=0.01)
    assert_allclose(tree.probabilities(np.array([[np.nan, 0.5]]))[0], np.bincount(labels) / 2000)


def test_rose_balances_with_new_points_like_the_old():
    rng = np.random.default_rng(0)
    values, labels = (
        np.vstack([rng.normal(0, 1, (900, 2)), rng.normal(8, 1, (100, 2))]),
        np.repeat([0, 1], [900, 100]),
    )
    more, more_labels = rose(values, labels, rng)
    assert np.bincount(more_labels).tolist() == [900, 900] and len(np.unique(more, axis=0)) == 1800
    assert_allclose([more[1000:].mean(), more[1000:].std()], [8, 1.1], atol=0.15)


@given(st.lists(st.sampled_from([0.01, 0.02, 0.25, 3.0]), max_size=150))
def test_sequences_of_any_length_step_and_gaps(steps):
    depth = np.cumsum([0.5, *steps])
    bins = Bins.of(one_sounding(depth, qc=1.0), 0.1)
    assert np.abs(bins.depth[bins.of_reading] - depth).max() <= 0.05 + 1e-6
    assert bins.stretch[-1] == 1 + steps.count(3.0)
    network = Lstm.new(1, 1, np.random.default_rng(0))
    inputs = np.sin(bins.depth)[:, None]
    changed = np.where(bins.stretch[:, None] == 1, 9.0, inputs)
    before, after = (
        run_sequences(network, bins, values, Progress())[:, 0] for values in (inputs, changed)
    )
    assert ((before == after) == (bins.stretch > 1)).all()


def test_collocated_soundings_share_a_fold():
    xy = np.array([[0, 0], [4, 0], [8, 0], [100, 0], [200, 0], [np.nan, np.nan]])
    folds = folds_of(collocated_groups(xy), 5)
    assert len(set(folds[:3])) == 1 and len(set(folds)) == 4


def test_logs_pair_by_elevation_within_reach():
    depth = np.arange(0.05, 10, 0.1)
    logs = {
        "hole_id": text_array(["near", "near", "far"]),
        "top_depth": np.array([0.0, 4, 0]),
        "base_depth": np.array([4.0, 8, 20]),
        "top_elevation": np.array([3.0, -1, 3]),
        "base_elevation": np.array([-1.0, -5, -17]),
    }
    sounding = one_sounding(depth, qc=1.0, ground_level=2.0)
    pairing = pair_logs(
        sounding, logs, np.array([[3.0, 4], [3, 4], [50, 0]]), np.ones(3, bool), 10, Progress()
    )
    assert pairing.row.tolist() == [0] * 30 + [1] * 40 + [-1] * 30
    assert [(p.sounding, p.distance, p.readings) for p in pairing.pairs] == [
        ("A", 5, 70),
        ("", 50, 0),
    ]
    assert (
        without_contacts(sounding, pairing.row, 0.3).tolist()
        == [0] * 27 + [-1] * 6 + [1] * 37 + [-1] * 30
    )


def test_the_uscs_preset():
    assert grouped(text_array(["CH", "sm", "SP-SM", "PT", None]), "uscs", Progress()).tolist() == [
        "clay",
        "mixture",
        "sand",
        None,
        None,
    ]


def test_spreading_raises_the_index_of_softer_readings():
    spread = spread_over_layers(np.full(3, 0.5), np.zeros(3, int), np.array([0.5, 1.0, 1.5]), 0.1)
    assert_allclose(spread, [0.55, 0.5, 0.45])


def test_every_method_beats_the_chart_at_borssele(shared):
    training = train_soil_model(*borssele(), list(METHODS), Settings(), Progress())
    assert min(map(training.score, METHODS)) > training.score("chart") > 0.7
    assert training.score(training.model.method) > 0.84


def test_labels_that_differ_in_case_are_one_class():
    labels = np.array(["Clay", "SAND", "CLAY ", None, "sand"], dtype=object)
    classes = Categories.of({"soil": labels}, "soil")
    assert classes.names == ["CLAY", "SAND"] and classes.index.tolist() == [0, 1, 0, -1, 1]
