"""Local classifiers on Borssele, C4.5 beside Weka's J48, the liquidity index on example sites."""

import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.core.table import group_means
from cpt_mapper.algorithms.examplesite.survey import example_site, true_liquidity
from cpt_mapper.algorithms.interpretation.interpret import interpret
from cpt_mapper.algorithms.interpretation.soil_types import FINE_GRAINED
from cpt_mapper.algorithms.learning.attributes import ATTRIBUTE_SETS, log_attributes, with_products
from cpt_mapper.algorithms.learning.c45 import grow_c45
from cpt_mapper.algorithms.learning.classifiers import METHODS, TITLES, Settings
from cpt_mapper.algorithms.learning.liquidity import PUBLISHED_VARIATION, train_liquidity
from cpt_mapper.algorithms.learning.soil_model import (
    balanced_accuracy,
    chart_classes,
    confusion,
    labelled_examples,
    train_soil_model,
)

from helpers import borssele, real_soundings
from measure import beside, timed

WEKA = ["java", "-cp", "/usr/share/java/weka.jar", "weka.classifiers.trees.J48"]


def j48(train, labels, test):
    """Weka's own time to build the tree, and its classes for the test rows."""
    with tempfile.TemporaryDirectory() as name:
        files = [Path(name) / f"{part}.arff" for part in ("train", "test")]
        attributes = "".join(f"@attribute a{i} numeric\n" for i in range(train.shape[1]))
        for file, values, classes in zip(
            files, (train, test), (labels, np.zeros(len(test), int)), strict=True
        ):
            rows = (
                ",".join(map(repr, [*row, c])).replace("nan", "?")
                for row, c in zip(values.tolist(), classes.tolist(), strict=True)
            )
            file.write_text(
                f"@relation r\n{attributes}@attribute c {{0,1,2}}\n@data\n" + "\n".join(rows)
            )
        arguments = [*WEKA, "-t", files[0], "-T", files[1]]
        seconds = re.search(
            r"build model: ([\d.]+)", subprocess.check_output([*arguments, "-o"], text=True)
        )[1]
        listing = subprocess.check_output([*arguments, "-p", "0"], text=True)
    return float(seconds), np.array(
        re.findall(r"^\s*\d+\s+\d:\d\s+\d:(\d)", listing, re.MULTILINE), dtype=int
    )


def against_weka():
    """Amsterdam's readings, labelled by level, so that the classes overlap as logged ones do."""
    soundings, names = interpret(real_soundings("amsterdam")), ATTRIBUTE_SETS["combined"]
    values = with_products(log_attributes(soundings, names), names).round(4)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(values.sum(axis=1))))
    labels = np.searchsorted([-18.8, -12.4], soundings["elevation"])
    holed = np.where(np.random.default_rng(1).random(values.shape) < 0.05, np.nan, values)
    for name, table, count in (
        ("100,000 readings", values, 100_000),
        ("20,000 with 5% missing", holed, 20_000),
    ):
        train, test = rows[:count], rows[100_000:130_000]
        ours, tree = timed(partial(grow_c45, table[train], labels[train], 3))
        theirs, expected = j48(table[train], labels[train], table[test])
        beside(f"C4.5, {name}", ours, "J48", theirs, 2)
        print(
            "  The same class for "
            f"{np.mean(tree.probabilities(table[test]).argmax(axis=1) == expected):.2%} of new "
            "rows (98%)"
        )


def leave_one_hole_out():
    soundings, classes = borssele()
    examples = labelled_examples(soundings, classes.index, 3)
    predicted, chosen = (
        {name: np.zeros(len(classes.index), int) for name in ("default", *METHODS, "chart")},
        [],
    )
    for hole in range(len(soundings)):
        own, rows = np.arange(len(soundings)) == hole, soundings.rows_of(hole)
        train, test = examples.select(~own), soundings.select(own)
        for name, method in METHODS.items():
            predicted[name][rows] = (
                method.fit(train, Settings(), Progress())
                .probabilities(test, Progress())
                .argmax(axis=1)
            )
        inner = train_soil_model(
            train.soundings,
            replace(classes, index=train.labels),
            list(METHODS),
            Settings(),
            Progress(),
        )
        predicted["default"][rows] = inner.model.classifier.probabilities(test, Progress()).argmax(
            axis=1
        )
        predicted["chart"][rows] = chart_classes(train, test, classes.names)
        chosen.append(inner.model.method)
    for name, found in predicted.items():
        print(
            f"  Borssele, {TITLES.get(name, name)}: balanced accuracy "
            f"{balanced_accuracy(confusion(classes.index, found, 3)):.3f}"
        )
    print(f"  The default (target 0.86) chose: {dict(Counter(chosen))}")
    print(
        "  Training the LSTM on all holes: "
        f"{timed(lambda: METHODS['lstm'].fit(examples, Settings(), Progress()), 1)[0]:.1f} s (30 s)"
    )


def liquidity():
    """Only the means of 2 m layers are given. The score is against each reading's true index."""
    errors = {}
    for seed in range(4000, 4006):
        soundings = interpret(example_site(12, seed, unit_count=6).soundings())
        layer = soundings.hole * 100 + (soundings["depth"] // 2).astype(int)
        truth = np.where(soundings["ic"] > FINE_GRAINED, true_liquidity(soundings["fs"]), np.nan)
        means = group_means(layer, truth, layer.max() + 1)[layer]
        for name, variation in (("with spreading", PUBLISHED_VARIATION), ("without", 0)):
            result = train_liquidity(soundings, means, layer, variation, 1, Progress())
            true = np.where(
                np.isfinite(result.soundings["logged"]),
                true_liquidity(result.soundings["fs"]),
                np.nan,
            )
            for label, method in (
                (f"LSTM {name}", "LSTM"),
                ("regression on ln qc", "Regression on ln qc"),
            ):
                errors.setdefault(label, []).append(
                    np.sqrt(np.nanmean((result.held_out[method] - true) ** 2))
                )
    print(
        "  Liquidity index, RMSE: "
        f"{', '.join(f'{name} {np.mean(values):.3f}' for name, values in errors.items())}"
    )


def main():
    against_weka()
    liquidity()
    leave_one_hole_out()
