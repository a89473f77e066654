"""The report of graded samples."""

import numpy as np

from ...clustering.grades import Grading
from ...core.errors import counted
from ...core.fields import label_of
from ...core.translation import tr
from ..figures import clustering as figures
from ..figures.grades import cluster_colours, clusters_figure, scatter_matrix, setting_figure
from ..legends import grade_legend
from .clustering import medians_of
from .html import Report, Swatch


def grades_report(grading: Grading, lithology_field: str) -> Report:
    """The grades, the groups of properties, and the clusters behind them."""
    rows, count = grading.rows, len(grading.grade_of_cluster)
    graded = int(grading.is_graded.sum())
    report = Report(
        tr("Graded samples"),
        tr(
            "{graded:,} of {samples}, in {count} clusters and {other_count} grades.",
            graded=graded,
            samples=counted(len(rows), "sample"),
            count=count,
            other_count=len(grade_legend(grading)),
        ),
    )
    report.heading(tr("Grades"))
    report.paragraph(tr("The properties' values are medians."))
    medians = [label_of(name) for name in grading.fields]
    report.table(
        [tr("Grade"), tr("Samples"), tr("Share"), *medians],
        [
            [
                Swatch(*entry),
                int(own.sum()),
                f"{own.sum() / graded:.0%}",
                *medians_of(rows, grading.fields, own),
            ]
            for grade, entry in grade_legend(grading).items()
            for own in [rows.columns["grade"] == grade]
        ],
    )
    report.heading(tr("Groups of properties"))
    report.table(
        [tr("Fields, with their loadings"), tr("Variance kept")],
        [
            [
                ", ".join(
                    f"{name} ({w:.2f})"
                    for name, w in zip(group.fields, group.loadings, strict=True)
                ),
                f"{group.explained:.0%}",
            ]
            for group in grading.groups
        ],
    )
    report.figure(
        lambda: scatter_matrix(grading),
        tr("Correlations, histograms, and the samples coloured by cluster."),
    )
    report.heading(tr("Clusters"))
    report.table(
        [tr("Cluster"), tr("Grade"), tr("Samples"), *medians],
        [
            [
                Swatch(tr("Cluster {i}", i=i), colour),
                int(grading.grade_of_cluster[i - 1]),
                int(own.sum()),
                *medians_of(rows, grading.fields, own),
            ]
            for i, colour in enumerate(cluster_colours(grading), 1)
            for own in [rows.columns["cluster"] == i]
        ],
    )
    report.figure(
        lambda: figures.elbow_figure(grading.curve, count),
        tr("The elbow and the silhouette. The dotted line is the count chosen."),
    )
    report.figure(
        lambda: clusters_figure(grading),
        tr("Each sample's silhouette, and its properties. Thick lines are the clusters' means."),
    )
    depth, lithology = (
        rows.columns.get(name, np.full(len(rows), np.nan))[grading.is_graded]
        for name in ("depth", lithology_field)
    )
    if "depth" in rows.columns or lithology_field in rows.columns:
        report.figure(
            lambda: setting_figure(grading, depth, lithology), tr("Where each cluster comes from.")
        )
    return report
