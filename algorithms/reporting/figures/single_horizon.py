"""How a single horizon was picked, in a few of the soundings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...core.fields import label_of
from ...core.soundings import Soundings
from ...core.translation import tr
from ...stratigraphy.picks import FOUND, Picks
from ...stratigraphy.rule_picks import Rule
from ...stratigraphy.single_horizon import DensityPicks
from ..colours import ACCENT, INK
from .canvas import SMALL, add_legend, new_figure, thinned
from .lettering import plain

# As many logs as fit side by side
_SHOWN = 6


def _panels(picks: Picks) -> tuple[Figure, dict[int, Any]]:
    found = np.flatnonzero(picks.status[0] == FOUND)
    holes = found if len(found) else np.arange(len(picks.ids))
    holes = holes[thinned(len(holes), _SHOWN)]
    figure, axes = new_figure(5, len(holes), sharey=True)
    for ax, hole in zip(axes, holes, strict=True):
        ax.set_title(plain(picks.ids[hole][:18]), fontsize=SMALL)
        if hole in found:
            ax.axhline(picks.level[0, hole], color=ACCENT)
    axes[0].set_ylabel(tr("Elevation (m)"))
    return figure, dict(zip(holes.tolist(), axes, strict=True))


def density_figure(result: DensityPicks, legend: Mapping[int, tuple[str, str]]) -> Figure:
    """The classes' kernel densities against elevation, with the picks."""
    figure, panels = _panels(result.picks)
    for hole, ax in panels.items():
        curves = result.densities[hole]
        for values, (_, colour) in zip(curves.values, legend.values(), strict=False):
            ax.fill_betweenx(
                result.picks.ground[hole] - curves.depth, values, color=colour, alpha=0.7
            )
        ax.set(xlabel=tr("Density (1/m)"), xlim=(0, None))
    add_legend(figure, legend.values())
    return figure


def rule_figure(soundings: Soundings, picks: Picks, rule: Rule) -> Figure:
    """The rule's field against elevation, with its threshold and the picks."""
    figure, panels = _panels(picks)
    for hole, ax in panels.items():
        rows = soundings.rows_of(hole)
        ax.plot(
            soundings[rule.field][rows],
            picks.ground[hole] - soundings["depth"][rows],
            color=INK,
            linewidth=0.6,
        )
        ax.axvline(rule.threshold, color=INK, linestyle=":")
    figure.supxlabel(plain(label_of(rule.field)), fontsize=SMALL + 1)
    return figure
