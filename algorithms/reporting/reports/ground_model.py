"""The report of units, of surfaces, or of both."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core.errors import counted
from ...core.table import Columns, percentiles
from ...groundmodel.comparison import compare_with_reference
from ...groundmodel.maps import GroundMaps
from ...stratigraphy.picks import ABSENT, FOUND, NOT_REACHED, PREDRILLED, Picks
from ...stratigraphy.units import Units
from ..figures.maps import MapPanel, maps_figure
from ..figures.site_section import section_figure
from ..figures.soundings import columns_figure
from .html import Report, Swatch, figure_text
from .soil import extent_of

_PICKS_LISTED = 40


@dataclass(frozen=True)
class ModelResults:
    maps: GroundMaps
    volumes: Columns
    reference: Picks | None


def ground_model_report(units: Units | None, results: ModelResults | None) -> Report:
    facts = []
    if units:
        datum = units.soundings.datum()
        facts.append(f"{len(units.names)} units in {extent_of(units.soundings)}.")
        facts.append(
            f"Levels are metres above {datum}." if datum else "The vertical datum is not stated."
        )
    if results:
        grid = results.maps.levels.grid
        facts.append(
            f"{counted(len(results.maps.levels.names), 'surface')} on cells of {grid.cell:g} m."
        )
    report = Report("Ground model" if results else "Units", " ".join(facts))
    if units:
        _add_units(report, units)
    if results:
        report.heading("Section")
        report.figure(
            lambda: section_figure(results.maps, units),
            "Along the length of the site. Dotted lines bound each horizon's 90% interval. The "
            "holes nearest the line are projected onto it, with qc on a log scale.",
        )
        _add_surfaces(report, results)
        if results.reference:
            _add_comparison(report, results.maps, results.reference)
    picks = units.picks if units else results.maps.surfaces.picks if results else None
    if picks:
        add_picks(report, picks)
    return report


def _add_units(report: Report, units: Units) -> None:
    def spread(values: list[float]) -> str:
        low, median, high = (figure_text(value, 2) for value in values)
        return f"{median} ({low} to {high})" if median != "–" else median

    thickness = np.diff(units.contact_depths(), axis=0)
    report.heading("Units")
    report.paragraph(
        "Medians, with the range from 10% to 90%. Thickness is as far as the cones went."
    )
    report.table(
        ["Unit", "Soundings", "Thickness (m)", "qc (MPa)", "Rf (%)", "Ic"],
        [
            [
                Swatch(*units.legend[i + 1]),
                int((thickness[i] > 0).sum()),
                spread(percentiles(thickness[i][thickness[i] > 0])),
                *(spread(summary.quantiles[name].tolist()) for name in ("qc", "rf", "ic")),
            ]
            for i, summary in enumerate(units.summaries)
        ],
    )
    report.figure(
        lambda: columns_figure(
            units.soundings, units.unit_of_readings(units.soundings), units.legend
        ),
        "The soundings in their order along the site.",
    )


def _add_surfaces(report: Report, results: ModelResults) -> None:
    maps, picks = results.maps, results.maps.surfaces.picks
    report.heading("Surfaces")
    report.paragraph(
        "Each hole's picks were left out in turn and predicted from the other holes, with the same "
        "variograms. A hole in a cluster was left out with its close neighbours. About 90% "
        "should fall within their 90% interval."
    )
    report.table(
        ["Horizon", "Picks", "RMSE (m)", "Within interval", "Kriged as", "Variogram"],
        [
            [
                horizon.name,
                len(scores.observed),
                scores.rmse if len(scores.observed) > 1 else np.nan,
                f"{scores.coverage:.0%}" if len(scores.observed) > 1 else "–",
                horizon.basis.label,
                horizon.kriging.variogram.describe(),
            ]
            for horizon in maps.surfaces.horizons
            for scores in [horizon.validation]
        ],
    )
    thickness = maps.thickness()
    for i, name in enumerate(maps.levels.names):
        grid, points = maps.levels.grid, picks.xy[picks.status[i] == FOUND]
        panels = [
            MapPanel("Elevation (m)", grid, maps.levels.bands[i], "level", points),
            MapPanel("Standard deviation (m)", grid, maps.sd.bands[i], "doubt", points),
            MapPanel("Thickness of the unit (m)", grid, thickness.bands[i], "thickness", points),
        ]
        report.figure(
            partial(maps_figure, panels), f"{i + 1} {name}. Dots are the holes that found it."
        )
    report.heading("Volumes")
    volumes = results.volumes
    report.paragraph(
        f"Under the mapped {figure_text(volumes['area'][0])} m². Volumes are the medians of many "
        "simulated surfaces. The maps leave a unit out where it is likelier absent than not, so "
        "they understate a patchy one. The deepest unit has no base, and so no volume."
    )
    names = ("name", "thickness", "volume", "volume_p05", "volume_p95", "mapped_volume")
    report.table(
        ["Unit", "Mean thickness (m)", "Volume (m³)", "5% bound", "95% bound", "As mapped"],
        zip(*(volumes[name].tolist() for name in names), strict=True),
    )


def _add_comparison(report: Report, maps: GroundMaps, reference: Picks) -> None:
    comparisons = compare_with_reference(maps, reference)
    report.heading("Comparison with the reference picks")
    report.paragraph(
        "Differences are the model less the reference. Away from our holes, the surface stands in "
        "for a pick."
    )
    report.table(
        ["Reference", "Horizon", "Picks", "R²", "Within 1 m", "Mean (m)", "RMSE (m)", "Worst (m)"],
        [
            [
                c.name,
                c.horizon,
                len(c.differences),
                c.r2,
                f"{c.within(1.0):.0%}",
                float(c.differences.mean()),
                c.rmse,
                c.worst,
            ]
            for c in comparisons
        ],
    )
    for comparison in comparisons:
        if comparison.difference_map is not None:
            panel = MapPanel(
                "Difference (m)",
                maps.levels.grid,
                comparison.difference_map,
                "difference",
                comparison.xy,
            )
            report.figure(
                partial(maps_figure, [panel]),
                f"{comparison.horizon}, less a surface kriged through {comparison.name}.",
            )


def add_picks(report: Report, picks: Picks) -> None:
    report.heading("Picks")
    report.table(
        [
            "Horizon",
            "Median elevation (m)",
            "Found",
            "Absent",
            "Not reached",
            "Pre-drilled",
            "Manual",
            "To review",
        ],
        [
            [
                f"{i + 1} {name}",
                f"{median:.2f}"
                if np.isfinite(median := percentiles(picks.elevation[i])[1])
                else "–",
                *(
                    int((picks.status[i] == status).sum())
                    for status in (FOUND, ABSENT, NOT_REACHED, PREDRILLED)
                ),
                int(picks.is_manual[i].sum()),
                int((picks.review[i] != "").sum()),
            ]
            for i, name in enumerate(picks.names)
        ],
    )
    doubtful = sorted(
        np.argwhere(picks.review != "").tolist(),
        key=lambda at: -np.nan_to_num(picks.sd[at[0], at[1]]),
    )
    if doubtful:
        report.heading("Picks to review")
        report.paragraph(
            f"{counted(len(doubtful), 'pick')}, the least certain first. The picks layer has them "
            "all, in its review field. Edit an elevation there and run again with that layer as "
            "the manual picks."
        )
        report.table(
            ["Hole", "Horizon", "Elevation (m)", "SD (m)", "Reason"],
            [
                [
                    picks.ids[h],
                    picks.names[k],
                    f"{picks.level[k, h]:.2f}",
                    f"{picks.sd[k, h]:.2f}",
                    picks.review[k, h],
                ]
                for k, h in doubtful[:_PICKS_LISTED]
            ],
        )
