"""Figures of graded samples."""

from collections import Counter

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ...clustering.centres import silhouettes
from ...clustering.grades import Grading
from ...core.table import Array, as_text, group_means
from ...core.translation import tr
from ..colours import ACCENT, DISTINCT_COLOURS, UNKNOWN_COLOUR, ramp_colours
from .canvas import SMALL, add_legend, new_figure, thinned
from .lettering import plain

# More panels would be too small to read.
_MAX_IN_MATRIX = 10
# As many as there are DISTINCT_COLOURS
_MAX_LITHOLOGIES = 7


def cluster_colours(grading: Grading) -> list[str]:
    """From the strongest cluster to the weakest."""
    return ramp_colours("level", len(grading.grade_of_cluster))


def scatter_matrix(grading: Grading) -> Figure:
    """Each pair of fields: samples below the diagonal, and their correlation above it."""
    count = min(len(grading.fields), _MAX_IN_MATRIX)
    size = min(1.5 * count + 1, 9)
    figure, axes = new_figure(size, count, count, width=size)
    rows = thinned(len(grading.values), 1500)
    values, colours = (
        grading.values[rows],
        np.array(cluster_colours(grading))[grading.clusters[rows]],
    )
    for index, ax in enumerate(axes):
        row, column = divmod(index, count)
        ax.set(xticks=[], yticks=[])
        if row > column:
            ax.scatter(values[:, column], values[:, row], 5, colours, linewidths=0)
        elif row == column:
            ax.hist(values[np.isfinite(values[:, row]), row], 15, color="#8a959e")
        else:
            r = grading.correlations[row, column]
            ax.set_facecolor(colormaps["RdBu"](0.5 + 0.3 * np.nan_to_num(r)))
            ax.text(0.5, 0.5, f"{r:.2f}" if np.isfinite(r) else "–", ha="center", va="center")
        ax.set_xlabel(plain(grading.fields[column]) if row == count - 1 else "", fontsize=SMALL)
        ax.set_ylabel(plain(grading.fields[row]) if column == 0 else "", fontsize=SMALL)
    return figure


def clusters_figure(grading: Grading) -> Figure:
    """Silhouettes beside parallel coordinates."""
    figure, (left, right) = new_figure(4.2, 2, width_ratios=[1, 2])
    colours, steps = cluster_colours(grading), np.arange(len(grading.fields))
    labels, widths = silhouettes(grading.scores, grading.clusters)
    order = np.lexsort((-widths, labels))
    for cluster, colour in enumerate(colours):
        own = np.flatnonzero(labels[order] == cluster)
        left.fill_betweenx(own, 0, widths[order][own], color=colour, linewidth=0)
        values = grading.values[grading.clusters == cluster]
        lines = [np.column_stack([steps, row]) for row in values[thinned(len(values), 150)]]
        right.add_collection(LineCollection(lines, colors=colour, alpha=0.15, linewidths=0.6))
        right.plot(
            steps,
            np.ma.masked_invalid(values).mean(axis=0),
            "o-",
            color=colour,
            linewidth=2.5,
            markeredgecolor="white",
        )
    left.axvline(widths.mean(), color=ACCENT, linestyle=":")
    left.set(xlabel=tr("Silhouette"), yticks=[], ylim=(len(labels), 0))
    right.set_xticks(steps, list(map(plain, grading.fields)), rotation=20, ha="right")
    right.set_ylabel(tr("Standardised value"))
    add_legend(figure, [(tr("Cluster {i}", i=i), colour) for i, colour in enumerate(colours, 1)], 6)
    return figure


def setting_figure(grading: Grading, depth: Array, lithology: Array) -> Figure:
    """Each cluster's lithologies and mean depth."""
    figure, (left, right) = new_figure(3.8, 2, sharey=True, width_ratios=[2, 1])
    count = len(grading.grade_of_cluster)
    numbers, sizes = np.arange(1, count + 1), np.bincount(grading.clusters, minlength=count)
    names = np.array([as_text(name)[:30] for name in lithology])
    common = [
        name for name, _ in Counter(names[names != ""].tolist()).most_common(_MAX_LITHOLOGIES)
    ]
    entries = [
        *zip(common, DISTINCT_COLOURS, strict=False),
        (tr("other or not logged"), UNKNOWN_COLOUR),
    ]
    start = np.zeros(count)
    for members, (_, colour) in zip(
        [*(names == n for n in common), ~np.isin(names, common)], entries, strict=True
    ):
        share = 100 * np.bincount(grading.clusters, members, count) / sizes
        left.barh(numbers, share, left=start, color=colour)
        start += share
    right.barh(numbers, group_means(grading.clusters, depth, count), color=cluster_colours(grading))
    left.set(
        xlabel=tr("Lithology (%)"),
        ylabel=tr("Cluster"),
        yticks=numbers,
        ylim=(count + 0.6, 0.4),
        xlim=(0, 100),
    )
    right.set_xlabel(tr("Mean depth (m)"))
    add_legend(figure, entries)
    return figure
