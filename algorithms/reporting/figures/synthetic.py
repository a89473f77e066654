"""Figures of how well synthetic CPTs predict held-out soundings."""

import numpy as np
from matplotlib.figure import Figure

from ...core.table import Array, group_means
from ...core.translation import tr
from ...synthetic.network import DEPTHS, DROPOUTS, SLOPES
from ...synthetic.predictors import TITLES
from ...synthetic.synthesis import Synthesis
from ..colours import ACCENT, DISTINCT_COLOURS, INK
from .canvas import SMALL, add_legend, new_figure, thinned
from .lettering import plain

# Points along a curve: few, so that each is the mean of many errors
_GROUPS = 8


def errors_figure(result: Synthesis) -> Figure:
    """Cross-validation errors by depth and by distance, and the coverage of the bounds."""
    held, site = result.held_out, result.site
    figure, (by_depth, by_distance, coverage) = new_figure(4.2, 3)
    scored = np.isfinite(held.measured[0])
    depth = (site.places.ground[:, None] - site.levels)[scored]
    distance = np.broadcast_to(held.distance[:, None], scored.shape)[scored]

    def means(along: Array, values: Array, count: int) -> tuple[Array, Array]:
        groups = np.searchsorted(np.quantile(along, np.linspace(0, 1, count + 1)[1:-1]), along)
        at, mean = group_means(groups, along, count), group_means(groups, values, count)
        return at[np.isfinite(at)], mean[np.isfinite(at)]

    for method, colour in zip(held.predicted, DISTINCT_COLOURS, strict=False):
        squares, width = (
            held.errors(method)[0][scored] ** 2,
            2.2 if method == result.method else 0.9,
        )
        at, mean = means(depth, squares, 3 * _GROUPS)
        by_depth.plot(np.sqrt(mean), at, color=colour, linewidth=width)
        at, mean = means(distance, squares, _GROUPS)
        by_distance.plot(at, np.sqrt(mean), color=colour, linewidth=width)
    at, share = means(depth, held.is_covered(result.method)[0][scored], 3 * _GROUPS)
    coverage.plot(100 * share, at, color=INK)
    coverage.axvline(90, color=ACCENT, linestyle=":")
    by_depth.set(
        xlabel=tr("RMSE of ln qc"),
        ylabel=tr("Depth (m)"),
        xlim=(0, None),
        ylim=(at.max() * 1.05, 0),
    )
    by_distance.set(
        xlabel=tr("Distance to the nearest sounding (m)"),
        ylabel=tr("RMSE of ln qc"),
        ylim=(0, None),
    )
    coverage.set(
        xlabel=tr("Within the 90% bounds (%)"),
        ylabel=tr("Depth (m)"),
        xlim=(50, 100),
        ylim=by_depth.get_ylim(),
    )
    add_legend(
        figure,
        zip((TITLES[method] for method in held.predicted), DISTINCT_COLOURS, strict=False),
        3,
    )
    return figure


def held_out_logs(result: Synthesis, hole_errors: Array) -> Figure:
    """From the best predicted sounding to the worst."""
    held, site = result.held_out, result.site
    ranked = np.argsort(hole_errors)[: np.isfinite(hole_errors).sum()]
    shown = ranked[thinned(len(ranked), 5)]
    figure, axes = new_figure(5.2, len(shown), sharex=True, sharey=True)
    offsets = held.offsets(result.method)[0]
    for ax, hole in zip(axes, shown, strict=True):
        predicted = np.where(
            np.isfinite(held.measured[0, hole]), held.predicted[result.method][0, hole], np.nan
        )
        ax.fill_betweenx(
            site.levels, *np.exp(predicted + offsets[:, hole]), color=ACCENT, alpha=0.2, linewidth=0
        )
        ax.semilogx(np.exp(predicted), site.levels, color=ACCENT, linewidth=1.2)
        ax.plot(np.exp(held.measured[0, hole]), site.levels, color=INK, linewidth=0.8)
        ax.set_title(plain(site.soundings.ids[hole][:18]), fontsize=SMALL)
        ax.set_xlabel("qc (MPa)")
        ax.xaxis.set_major_formatter("{x:g}")
    axes[0].set_ylabel(tr("Elevation (m)"))
    return figure


def search_figure(errors: Array) -> Figure:
    """The held-out error of each shape of network: (depth, slope, dropout)."""
    figure, axes = new_figure(3, len(DEPTHS), sharey=True)
    for ax, depth, table in zip(axes, DEPTHS, errors, strict=True):
        image = ax.imshow(table, "viridis_r", vmin=errors.min(), vmax=errors.max())
        ax.set_title(tr("{depth} hidden layers", depth=depth), fontsize=SMALL + 1)
        ax.set_xticks(range(len(DROPOUTS)), [f"{d:g}" for d in DROPOUTS])
        ax.set_yticks(range(len(SLOPES)), [f"{s:g}" for s in SLOPES])
        ax.set_xlabel(tr("Dropout"))
    axes[0].set_ylabel(tr("LeakyReLU slope"))
    figure.colorbar(image, ax=axes, label=tr("Mean squared error")).ax.tick_params(labelsize=SMALL)
    return figure
