"""The report of site-specific classes."""

import numpy as np

from ...clustering.classes import Clustering
from ...core.errors import CptError, counted
from ...core.fields import label_of
from ...core.pairing import depths_in, nearest_soundings, readings_at
from ...core.progress import Progress
from ...core.soundings import Soundings
from ...core.table import Array, percentiles
from ...core.translation import tr
from ...geostatistics.composites import Composites, fit_one_direction
from ...geostatistics.exploration import Direction
from ...interpretation.interpret import interpreted
from ...interpretation.rows import Rows
from ...io.readers.vocabulary import SAMPLE_PROPERTIES
from ..figures import clustering as figures
from ..figures.geostatistics import directions_figure
from ..legends import Legend, cluster_legend
from .html import Cell, Report, Swatch

# In metres: thin enough to show beds in a vertical variogram
_COMPOSITE = 0.25
# In metres. A sample farther from any sounding takes no class.
_SAMPLE_REACH = 25.0
_NOT_PROPERTIES = ("depth", "elevation", "ground_level", "x", "y", "z", "hole_id")


def cluster_report(result: Clustering, in_metres: Soundings | None, samples: Rows | None) -> Report:
    """`in_metres` are the clustered soundings, in the same frame as the samples."""
    model, rows, classes = result.model, result.rows, result.rows.columns["cluster"]
    legend, count = cluster_legend(model), len(model.names)
    used = "; ".join(
        label_of(f) + tr(", as a logarithm") * (f in model.scaling.logs) for f in model.fields
    )
    report = Report(
        tr("Site-specific classes"),
        tr(
            "{count} classes in {rows}, by {method}, on: {used}.",
            count=count,
            rows=counted(len(rows), "row"),
            method=result.method,
            used=used,
        ),
    )
    report.heading(tr("Classes"))
    report.paragraph(tr("The fields' values are medians."))
    shown = list(dict.fromkeys([*model.fields, *(["qc", "rf"] if "rf" in rows.columns else [])]))
    total = np.isfinite(classes).sum()
    report.table(
        [
            tr("Class"),
            tr("Rows"),
            tr("Share"),
            tr("Mean probability"),
            *(label_of(name) for name in shown),
        ],
        [
            [
                Swatch(*legend[code]),
                int(own.sum()),
                f"{own.sum() / total:.1%}",
                float(rows.columns["probability"][own].mean()),
                *medians_of(rows, shown, own),
            ]
            for code in legend
            if (own := classes == code).any()
        ],
    )
    if len(result.scores) > 1:
        report.figure(
            lambda: figures.criteria_figure(result.scores, count),
            tr(
                "BIC takes every row as independent, and so keeps rising on readings. The "
                "usable-count score counts one value per metre, and asks a clear gain of each "
                "class."
            ),
        )
    if curve := result.curve:
        report.figure(
            lambda: figures.elbow_figure(curve, count),
            tr("The elbow and the silhouette. The dotted line is the count chosen."),
        )
    if in_metres:
        _add_soil_figures(report, interpreted(in_metres, Progress()), classes, legend)
        _add_variograms(report, in_metres, classes, legend)
        if samples:
            _add_biplot(report, in_metres, samples, classes, legend)
    else:
        x, y = model.fields[0], model.fields[-1] if len(model.fields) < 2 else model.fields[1]
        report.figure(
            lambda: figures.classes_in_fields(
                rows.columns[x], rows.columns[y], (label_of(x), label_of(y)), classes, legend
            ),
            tr("The classes in the first fields."),
        )
    return report


def medians_of(rows: Rows, fields: list[str], own: Array) -> list[Cell]:
    """Each field's median over the rows that a mask marks."""
    return [percentiles(rows.columns[name][own])[1] for name in fields]


def _add_soil_figures(report: Report, soundings: Soundings, classes: Array, legend: Legend) -> None:
    if np.isfinite(soundings["fr"]).any():
        report.figure(
            lambda: figures.classes_on_chart(soundings, classes, legend),
            tr("The classes on Robertson's chart."),
        )
    report.heading(tr("Where they lie"))
    heights = {label_of(name): soundings[name] for name in ("z_strat", "elevation")}
    heights[tr("Height above ground (m)")] = -soundings["depth"]
    title = next(title for title, values in heights.items() if np.isfinite(values + classes).any())
    report.figure(
        lambda: figures.shares_figure(heights[title], title, classes, legend),
        tr("The classes' shares, from soft on the left to stiff."),
    )
    if np.isfinite(soundings.xy).any():
        report.figure(
            lambda: figures.side_view(soundings, classes, legend),
            tr(
                "All soundings from the side: down the reference horizon's dip, or without "
                "z_strat along the site."
            ),
        )


def _add_variograms(report: Report, soundings: Soundings, classes: Array, legend: Legend) -> None:
    height = (
        soundings["z_strat"] if np.isfinite(soundings["z_strat"]).any() else soundings["elevation"]
    )
    indicators = np.where(np.isnan(classes)[:, None], np.nan, classes[:, None] == list(legend))
    directions = []
    try:
        composites = Composites.of(soundings.xy, soundings.hole, height, indicators, _COMPOSITE)
        for i, (name, _) in enumerate(legend.values()):
            own = composites.select(variables=[i])
            for side, sample in (
                ("horizontal", own.horizontal_variogram()),
                ("vertical", own.vertical_variogram()),
            ):
                directions.append(
                    Direction(f"{name}: {side}", sample, fit_one_direction(sample, ["spherical"]))
                )
    except CptError:
        report.paragraph(
            tr("There are too few soundings with a position and a level for variograms.")
        )
        return
    report.heading(tr("Indicator variograms"))
    report.figure(
        lambda: directions_figure(directions, has_counts=False),
        tr(
            "Of each class's share in composites of {composite:g} m, with spherical fits.",
            composite=_COMPOSITE,
        ),
    )
    report.table(
        [tr("Class and direction"), tr("Nugget"), tr("Partial sill"), tr("Range (m)")],
        [[d.name, d.model.nugget, d.model.partial_sill, d.model.range] for d in directions],
    )


def _add_biplot(
    report: Report, soundings: Soundings, samples: Rows, classes: Array, legend: Legend
) -> None:
    columns, missing = samples.columns, np.full(len(samples), np.nan)
    numeric = [
        n for n, c in columns.items() if c.dtype.kind == "f" and n.lower() not in _NOT_PROPERTIES
    ]
    # The best-filled fields first, for as long as half the samples keep all of them
    fields: list[str] = []
    complete = np.ones(len(samples), dtype=bool)
    for name in sorted(
        numeric, key=lambda name: (np.isnan(columns[name]).sum(), name not in SAMPLE_PROPERTIES)
    ):
        having = complete & np.isfinite(columns[name])
        if (
            having.sum() >= max(3, len(samples) // 4 * bool(fields))
            and np.ptp(columns[name][having]) > 0
        ):
            fields, complete = [*fields, name], having
    hole, _ = nearest_soundings(
        soundings, columns.get("hole_id", missing), samples.xy, _SAMPLE_REACH
    )
    depth = depths_in(
        soundings, hole, columns.get("elevation", missing), columns.get("depth", missing)
    )
    sample_classes = np.append(classes, np.nan)[readings_at(soundings, hole, depth)][complete]
    report.heading(tr("Samples"))
    paired = int(np.isfinite(sample_classes).sum())
    if len(fields) < 2 or not paired:
        report.paragraph(
            tr(
                "No biplot: it needs samples with two or more properties, at the level of a "
                "reading within {sample_reach:g} m.",
                sample_reach=_SAMPLE_REACH,
            )
        )
        return
    values = np.column_stack([columns[name][complete] for name in fields])
    values = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12)
    report.figure(
        lambda: figures.biplot(values, fields, sample_classes, legend),
        tr(
            "Principal components of the samples' properties. {paired} of {count} take the class "
            "at their level in a sounding within {sample_reach:g} m. Circles are the classes' "
            "centres.",
            paired=paired,
            count=len(values),
            sample_reach=_SAMPLE_REACH,
        ),
    )
