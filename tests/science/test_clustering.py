import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from cpt_mapper.algorithms.clustering.classes import ClusterOptions, cluster
from cpt_mapper.algorithms.clustering.mixture import FAMILIES, parameter_count
from cpt_mapper.algorithms.clustering.mixture_search import fit_mixtures
from cpt_mapper.algorithms.core.errors import CptError
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.interpretation.rows import Rows

from helpers import real_soundings


def clustered(values, progress=None, **options):
    columns = {f"v{i}": column for i, column in enumerate(np.asarray(values, dtype=float).T)}
    return cluster(
        Rows(columns, np.zeros((len(values), 2))),
        ClusterOptions(list(columns), (), **options),
        progress,
    )


def blobs(centres, seed=0, count=1500):
    rng = np.random.default_rng(seed)
    labels = rng.integers(len(centres), size=count)
    return np.array(centres)[labels] + rng.normal(size=(count, len(centres[0]))), labels


@pytest.mark.parametrize("method", ["mixture", "xmeans", "kmeans"])
@pytest.mark.parametrize(
    "centres",
    [
        [(0,), (8,), (16,)],
        [(0, 0), (8, 0), (0, 8), (8, 8)],
        [(0, 0, 0), (9, 0, 1), (0, 9, 0), (1, 0, 9), (9, 9, 9)],
        [(9 * i, 9 * j) for i in range(3) for j in range(3)],
    ],
    ids=len,
)
def test_round_classes_are_recovered(method, centres):
    values, labels = blobs(centres)
    result = clustered(values, method=method)
    assert len(result.model.names) == len(centres)
    assert adjusted_rand_score(labels, result.rows.columns["cluster"]) > 0.98


def test_mixtures_recover_elongated_classes():
    values, labels = blobs([(0, 0), (0, 8), (0, 16)])
    result = clustered(values @ [[15, 15], [-0.5, 0.5]])
    assert adjusted_rand_score(labels, result.rows.columns["cluster"]) > 0.98


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_matches_scikit_learn(family):
    values, _ = blobs([(0, 0), (4, 1), (1, 5)])
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    peer = GaussianMixture(
        3, covariance_type=family.replace("diagonal", "diag"), tol=1e-7, n_init=3, random_state=0
    ).fit(values)
    ours = fit_mixtures(values, range(3, 4), family)[3]
    assert ours.log_likelihood == pytest.approx(peer.score(values), abs=2e-4)
    bic = (
        parameter_count(family, 3, 2) * np.log(len(values)) - 2 * len(values) * ours.log_likelihood
    )
    assert bic == pytest.approx(peer.bic(values), abs=1)
    assert_allclose(
        np.sort(ours.mixture.classify(values)[0], axis=0),
        np.sort(peer.predict_proba(values).T, axis=0),
        atol=0.03,
    )


def test_bic_picks_the_family():
    assert "spherical" in clustered(blobs([(0, 0), (8, 8)])[0], families=FAMILIES).method


@pytest.mark.parametrize("method", ["mixture", "xmeans", "kmeans"])
def test_awkward_values(method):
    values, labels = blobs([(0, 0), (9, 9)], count=600)
    progress = Progress()
    awkward = np.column_stack([values.round(), np.full(len(values), 7.0)])
    awkward[:20, 0] = np.nan
    classes = clustered(awkward, progress, method=method).rows.columns["cluster"]
    assert np.isnan(classes[:20]).all()
    assert adjusted_rand_score(labels[20:], classes[20:]) > 0.98
    assert "v2, which has one value" in " ".join(progress.notes)

    assert clustered([[1], [1], [5], [5]], method=method).rows.columns["cluster"].tolist() == [
        1,
        1,
        2,
        2,
    ]
    with pytest.raises(CptError, match="only 2 different rows, too few for 3"):
        clustered([[1], [2]], method=method, min_classes=3)
    with pytest.raises(CptError, match="nothing to cluster"):
        clustered([[1], [1]], method=method)


def test_real_readings_get_a_usable_count_from_soft_to_stiff(shared):
    rows = Rows.of_soundings(real_soundings("amsterdam"))
    usable, other_seed, plain = (
        cluster(rows, ClusterOptions(**o)) for o in ({}, {"seed": 2}, {"criterion": "bic"})
    )
    assert 3 <= len(usable.model.names) <= 7 < len(plain.model.names)
    assert usable.summaries[0].median("qc") < 1 and usable.summaries[-1].median("qc") > 10
    assert "sand, Ic 1." in usable.model.names[-1]
    first, second = usable.rows.columns["cluster"], other_seed.rows.columns["cluster"]
    assert (first == second)[np.isfinite(first)].mean() > 0.95
