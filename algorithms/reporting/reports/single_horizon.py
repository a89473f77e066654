"""The report of one picked horizon."""

from collections.abc import Callable

from matplotlib.figure import Figure

from ...core.translation import tr
from ...stratigraphy.picks import Picks
from .ground_model import add_picks
from .html import Report


def horizon_report(picks: Picks, method: str, draw: Callable[[], Figure]) -> Report:
    """`method` completes "Picked ...", and `draw` shows it at work."""
    report = Report(picks.names[0], tr("Picked {method}.", method=method))
    report.figure(draw, tr("Some of the soundings. The red line is the pick."))
    add_picks(report, picks)
    return report
