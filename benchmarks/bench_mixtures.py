"""Mixtures of 1 to 12 classes on 300,000 x 3 values, beside mclust and scikit-learn."""

import numpy as np
from sklearn.mixture import GaussianMixture

from cpt_mapper.algorithms.clustering.mixture_search import fit_mixtures
from cpt_mapper.algorithms.interpretation.interpret import interpret

from helpers import real_soundings
from measure import beside, run_r, timed

ROWS, COUNTS = 300_000, range(1, 13)
MCLUST = """
suppressMessages(library(mclust))
set.seed(1)
time <- system.time(bic <- mclustBIC(values, G = 1:12, modelNames = "VVV", verbose = FALSE))
size <- sapply(1:12, function(g) nMclustParams("VVV", 3, g))
cat(time[["elapsed"]], (bic[, 1] + size * log(nrow(values))) / 2 / nrow(values))
"""


def synthetic(seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.choice(7, ROWS, p=rng.dirichlet([4] * 7))
    shapes, centres = rng.normal(0, 0.5, (7, 3, 3)), rng.normal(0, 2, (7, 3))
    return centres[labels] + np.einsum("nij,nj->ni", shapes[labels], rng.normal(size=(ROWS, 3)))


def real():
    sites = [interpret(real_soundings(name)) for name in ("amsterdam", "kaitak")]
    values = np.vstack(
        [np.column_stack([np.log(s["qt_norm"]), np.log(s["fr"]), s["elevation"]]) for s in sites]
    )
    values = values[np.isfinite(values).all(axis=1)]
    return values[np.random.default_rng(0).permutation(len(values))[:ROWS]]


def compare(name, values):
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    ours, fits = timed(lambda: fit_mixtures(values, COUNTS))
    scores = np.array([fit.mixture.classify(values)[1].mean() for fit in fits.values()])
    theirs, models = timed(
        lambda: [GaussianMixture(k, random_state=0).fit(values) for k in COUNTS], 1
    )
    beside(name, ours, "scikit-learn", theirs, 10)
    theirs, *mclust = run_r(MCLUST, values=dict(zip("abc", values.T, strict=True)))
    beside(name, ours, "mclust", theirs, 30)
    lead = scores - np.fmax(mclust, [model.score(values) for model in models])
    print(
        f"  Mean log-likelihood less the better peer's (target -0.005 or more): {lead.min():+.4f} "
        "at worst"
    )


def main():
    compare("Synthetic", synthetic())
    compare("Real readings", real())
