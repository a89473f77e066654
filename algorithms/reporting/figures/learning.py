"""Figures of local classifiers and the liquidity model."""

from textwrap import fill

import numpy as np
from matplotlib.figure import Figure

from ...core.translation import tr
from ...interpretation.zones import CHARTS
from ...learning.attributes import ATTRIBUTE_SETS, with_products
from ...learning.classifiers import C45Classifier
from ...learning.liquidity import LiquidityTraining
from ...learning.soil_model import Training
from ...learning.tree import LEAF
from ..colours import ACCENT, INK
from ..legends import Legend, named_legend
from .canvas import SMALL, add_legend, new_figure, thinned
from .chart import draw_chart
from .lettering import plain
from .maps import as_classes
from .soundings import draw_columns

# Sixteen leaves, or twenty soundings, fill the width of a figure.
_DRAWN_DEPTH = 4
_MAX_HOLES = 20


def logged_beside_predicted(training: Training) -> Figure:
    """Three columns per sounding: logged, cross-validated, and by the chart."""
    soundings, labels, legend = (
        training.examples.soundings,
        training.examples.labels,
        named_legend(training.model.names),
    )
    shown = thinned(len(soundings), _MAX_HOLES)
    place = np.full(len(soundings), np.nan)
    place[shown] = np.arange(len(shown))
    figure, (ax,) = new_figure(5.4)
    for shift, classes in zip(
        (-0.27, 0, 0.27),
        (labels, *(training.held_out[m] for m in (training.model.method, "chart"))),
        strict=True,
    ):
        draw_columns(
            ax, soundings, np.where(labels >= 0, classes + 1.0, np.nan), legend, place + shift, 0.24
        )
    ax.set_xticks(
        place[shown],
        [plain(name[:16]) for name in soundings.ids[shown]],
        rotation=90,
        fontsize=SMALL - 1,
    )
    add_legend(figure, legend.values())
    return figure


def tree_figure(classifier: C45Classifier, legend: Legend) -> Figure:
    """The top levels of a C4.5 tree, with thresholds in the attributes' own units."""
    tree, names = classifier.tree, ATTRIBUTE_SETS[classifier.attributes]
    figure, (ax,) = new_figure(4.6)
    leaves = 0

    def draw(node: int, depth: int) -> float:
        nonlocal leaves
        is_end = tree.feature[node] == LEAF or depth == _DRAWN_DEPTH
        if is_end:
            x, leaves = float(leaves), leaves + 1
            name, colour = legend[int(tree.counts[node].argmax()) + 1]
            share = tree.counts[node].max() / max(tree.counts[node].sum(), 1e-9)
            text = f"{fill(name, 7, max_lines=3, placeholder='…')}\n{share:.0%}"
            text += " …" * int(tree.feature[node] != LEAF)
        else:
            left, right = draw(tree.left[node], depth + 1), draw(tree.right[node], depth + 1)
            x, colour = (left + right) / 2, INK
            text = f"{names[tree.feature[node]]} ≤ {np.exp(tree.threshold[node]):.4g}"
            ax.plot(
                [left, left, right, right],
                -depth - np.array([1, 0, 0, 1]),
                color=INK,
                linewidth=0.7,
            )
        box = {
            "boxstyle": "round",
            "facecolor": "white",
            "edgecolor": colour,
            "linewidth": 2.5 if is_end else 0.7,
        }
        ax.text(x, -depth, plain(text), ha="center", va="center", fontsize=SMALL - 1, bbox=box)
        return x

    draw(0, 0)
    ax.set(xlim=(-0.7, leaves - 0.3), ylim=(-_DRAWN_DEPTH - 0.4, 0.4))
    ax.set_axis_off()
    return figure


def local_chart(classifier: C45Classifier, legend: Legend) -> Figure:
    """For the attribute sets that lie in the plane of one of Robertson's charts."""
    names, is_raw = ATTRIBUTE_SETS[classifier.attributes], classifier.attributes == "raw"
    chart = CHARTS["robertson1986" if is_raw else "robertson1990"]
    x = (
        np.linspace(0.01, chart.x.high, 300)
        if is_raw
        else np.geomspace(chart.x.low, chart.x.high, 300)
    )
    friction, resistance = np.meshgrid(x, np.geomspace(chart.y.low, chart.y.high, 300))
    logs = np.log(
        [resistance.ravel(), (friction * resistance / 100 if is_raw else friction).ravel()]
    ).T
    classes = 1.0 + classifier.tree.probabilities(with_products(logs, names)).argmax(axis=1)
    image, colours, (low, high) = as_classes(classes.reshape(friction.shape), legend)
    figure, (ax,) = new_figure(6.6, width=6.6)
    ax.pcolormesh(friction, resistance, image, cmap=colours, vmin=low, vmax=high, shading="nearest")
    draw_chart(ax, chart, is_coloured=False)
    if names[0] == "Qa":
        ax.set_ylabel(tr("Net resistance over atmospheric pressure"))
    add_legend(figure, legend.values())
    return figure


def liquidity_figure(training: LiquidityTraining) -> Figure:
    """Cross-validated against logged indices, and both down a few soundings."""
    soundings, predicted = training.soundings, training.held_out["LSTM"]
    shown = thinned(len(soundings), 4)
    figure, (scatter, *logs) = new_figure(4.4, 1 + len(shown), width_ratios=[3] + [1] * len(shown))
    logged = training.by_layer(soundings["logged"])
    scatter.plot(logged, training.by_layer(predicted), ".", color=INK, alpha=0.6)
    scatter.axline((float(logged.mean()),) * 2, slope=1, color=ACCENT, linewidth=1)
    scatter.set(xlabel=tr("Logged liquidity index"), ylabel=tr("Predicted"))
    for ax, hole in zip(logs, shown, strict=True):
        rows = soundings.rows_of(hole)
        ax.plot(predicted[rows], soundings["depth"][rows], color=INK, linewidth=0.8)
        ax.plot(soundings["logged"][rows], soundings["depth"][rows], color=ACCENT, linewidth=2)
        ax.set_title(plain(soundings.ids[hole][:14]), fontsize=SMALL)
        ax.invert_yaxis()
    logs[0].set_ylabel(tr("Depth (m)"))
    return figure
