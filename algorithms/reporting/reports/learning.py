"""The reports of a local classifier and of a liquidity model."""

import numpy as np

from ...core.errors import counted
from ...core.translation import tr
from ...learning.attributes import ATTRIBUTE_SETS
from ...learning.classifiers import TITLES, C45Classifier
from ...learning.labels import Pair
from ...learning.liquidity import LiquidityTraining
from ...learning.soil_model import Training
from ..figures.learning import liquidity_figure, local_chart, logged_beside_predicted, tree_figure
from ..legends import named_legend
from .html import Report, Swatch

# Longer tables would bury the rest of the report.
_RULES_LISTED = 40
_PAIRS_LISTED = 200
_HOW_VALIDATED = tr(
    "Up to a fifth of the soundings were left out at a time, with collocated ones together."
)


def classifier_report(training: Training, pairs: list[Pair]) -> Report:
    """Every method's cross-validation, any tree, and the boreholes that gave labels."""
    model, labels = training.model, training.examples.labels
    soundings = counted(len(training.examples.soundings), "sounding")
    extent = tr(
        "{count:,} labelled readings in {soundings}", count=(labels >= 0).sum(), soundings=soundings
    )
    local, chart = training.score(model.method), training.score("chart")
    scores = tr("{local:.2f}, against {chart:.2f} for Robertson's chart", local=local, chart=chart)
    report = Report(
        tr("Local soil classifier"),
        tr(
            "{titles}, from {extent}. Its balanced accuracy is {scores}.",
            titles=TITLES[model.method],
            extent=extent,
            scores=scores,
        ),
    )
    report.heading(tr("Cross-validation"))
    report.paragraph(
        tr(
            "{how_validated} Balanced accuracy is the mean of the classes' recalls. Picking the "
            "best of several methods flatters its score a little.",
            how_validated=_HOW_VALIDATED,
        )
    )
    matrices = [training.confusion(method) for method in training.held_out]
    recalls: list[list[str | float | Swatch]] = [
        [Swatch(*entry), *(f"{m[i, i] / m[i].sum():.0%}" if m[i].sum() else "–" for m in matrices)]
        for i, entry in enumerate(named_legend(model.names).values())
    ]
    report.table(
        [tr("Recall"), *(TITLES[method] for method in training.held_out)],
        [*recalls, [tr("Balanced accuracy"), *map(training.score, training.held_out)]],
    )
    report.figure(
        lambda: logged_beside_predicted(training),
        tr(
            "For each sounding, from the left: as logged, as predicted when it was left out, and "
            "by the chart."
        ),
    )
    report.heading(tr("Confusion matrices"))
    report.paragraph(tr("Counts of readings. Rows are as logged, and columns as predicted."))
    for method in training.held_out:
        report.table(
            [TITLES[method], *model.names],
            [
                [Swatch(*entry), *row]
                for entry, row in zip(
                    named_legend(model.names).values(),
                    training.confusion(method).tolist(),
                    strict=True,
                )
            ],
        )
    if isinstance(model.classifier, C45Classifier):
        _add_tree(report, training, model.classifier)
    _add_pairs(report, pairs)
    return report


def _add_tree(report: Report, training: Training, classifier: C45Classifier) -> None:
    legend, names = named_legend(training.model.names), ATTRIBUTE_SETS[classifier.attributes]

    def condition(feature: int, low: float, high: float) -> str:
        above = f"{np.exp(low):.4g} < " if np.isfinite(low) else ""
        return above + names[feature] + (f" ≤ {np.exp(high):.4g}" if np.isfinite(high) else "")

    report.heading(tr("The tree"))
    report.figure(
        lambda: tree_figure(classifier, legend),
        tr("Its top levels. Yes goes left. Dots mark branches that go on."),
    )
    if classifier.attributes != "raw_stress":
        report.figure(
            lambda: local_chart(classifier, legend),
            tr(
                "The tree as a local chart, under Robertson's zones. It means little where the "
                "site has no readings."
            ),
        )
    rules = classifier.tree.rules()
    report.paragraph(
        tr("Of its {rules}, these cover the most training rows.", rules=counted(len(rules), "rule"))
    )
    report.table(
        [tr("If"), tr("Then"), tr("Rows"), tr("Right")],
        [
            [
                " and ".join(condition(feature, *span) for feature, span in sorted(limits.items()))
                or "always",
                Swatch(*legend[int(counts.argmax()) + 1]),
                round(counts.sum()),
                f"{counts.max() / max(counts.sum(), 1e-9):.0%}",
            ]
            for limits, counts in rules[:_RULES_LISTED]
        ],
    )


def liquidity_report(training: LiquidityTraining, pairs: list[Pair]) -> Report:
    """The LSTM's cross-validation beside two plain guesses, and the boreholes used."""
    layers = len(training.by_layer(training.soundings["logged"]))
    report = Report(
        tr("Liquidity index model"),
        tr(
            "From {layers:,} logged values in {soundings}.",
            layers=layers,
            soundings=counted(len(training.soundings), "sounding"),
        ),
    )
    report.heading(tr("Cross-validation"))
    report.paragraph(
        tr(
            "{how_validated} Each logged value is compared with the mean prediction over its "
            "layer or sample.",
            how_validated=_HOW_VALIDATED,
        )
    )
    report.table(
        [tr("Method"), "RMSE"], [[method, training.rmse(method)] for method in training.held_out]
    )
    report.figure(
        lambda: liquidity_figure(training),
        tr("Predictions for left-out soundings. In the logs, red is as logged."),
    )
    _add_pairs(report, pairs)
    return report


def _add_pairs(report: Report, pairs: list[Pair]) -> None:
    if pairs:
        report.heading(tr("Boreholes and their soundings"))
        listed = sorted(pairs, key=lambda pair: not pair.sounding)[:_PAIRS_LISTED]
        report.table(
            [tr("Borehole"), tr("Sounding"), tr("Distance (m)"), tr("Readings")],
            [
                [
                    pair.borehole,
                    pair.sounding or tr("none within reach"),
                    pair.distance,
                    pair.readings,
                ]
                for pair in listed
            ],
        )
