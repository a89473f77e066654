"""The report of proposed locations."""

from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from ...core.table import Array
from ...core.translation import tr
from ...groundmodel.siting import Proposal
from ..colours import INK
from ..figures.canvas import SMALL, new_figure
from ..figures.maps import MapPanel, draw_map
from .html import Report


def siting_report(proposal: Proposal, holes: Array) -> Report:
    """A map and a table of the proposals. `holes` are the existing ones' x and y, in metres."""
    columns = proposal.columns
    change = tr(
        "from {sd_before:.2f} m to {columns:.2f} m",
        sd_before=proposal.sd_before,
        columns=columns["sd_after"][-1],
    )
    summary = tr("They take the surfaces' typical standard deviation {change}.", change=change)
    report = Report(tr("{count} proposed locations", count=len(proposal.xy)), summary)
    report.figure(
        lambda: _figure(proposal, holes),
        tr("Today's uncertainty with the proposals by rank, and what each takes from it."),
    )
    report.paragraph(
        tr(
            "The depth to reach passes the deepest chosen horizon by 2 m, with 95% confidence. "
            "The gains assume today's variograms."
        )
    )
    report.table(
        [
            tr("Rank"),
            tr("Depth to reach (m)"),
            tr("Variance removed"),
            tr("Standard deviation left (m)"),
        ],
        zip(
            columns["rank"].tolist(),
            columns["target_depth"].tolist(),
            (f"{g:.1%}" for g in columns["gain"]),
            columns["sd_after"].tolist(),
            strict=True,
        ),
    )
    return report


def _figure(proposal: Proposal, holes: Array) -> Figure:
    figure, (plan, curve) = new_figure(4.4, 2, width_ratios=[3, 2])
    image = draw_map(
        plan,
        MapPanel(
            tr("Standard deviation (m)"),
            proposal.sd.grid,
            proposal.sd.bands[0],
            "uncertainty",
            holes,
        ),
    )
    figure.colorbar(image, ax=plan, shrink=0.7).ax.tick_params(labelsize=SMALL)
    plan.plot(*proposal.xy.T, "o", color="white", markeredgecolor=INK, markersize=12)
    for rank, point in enumerate(proposal.xy, 1):
        plan.text(
            *point,
            str(rank),
            ha="center",
            va="center",
            fontsize=SMALL - 1,
            path_effects=[withStroke(linewidth=1, foreground="white")],
        )
    curve.plot([proposal.sd_before, *proposal.columns["sd_after"]], "o-", color=INK, markersize=3)
    curve.set(xlabel=tr("New soundings"), ylabel=tr("Standard deviation (m)"), ylim=(0, None))
    return figure
