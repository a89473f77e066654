"""The report of a voxel model."""

from functools import partial

import numpy as np

from ...core.translation import tr
from ...geostatistics.exploration import layered_directions
from ...geostatistics.voxels import VoxelModel
from ..figures.geostatistics import directions_figure
from ..figures.maps import MapPanel, maps_figure
from ..figures.voxels import voxel_sections
from ..legends import category_legend
from .html import Report, Swatch


def voxel_report(model: VoxelModel) -> Report:
    """Cross-sections, levels, volumes, the cross-validation and the variogram."""
    likeliest, classes, composites = model.likeliest(), model.data.classes, model.kriging.data
    counts = np.isfinite(likeliest).sum(axis=(1, 2))
    size = tr("{cell:g} by {cell:g} by {step:g} m", cell=model.grid.cell, step=model.step)
    report = Report(
        tr("3D model of {name}", name=model.data.name),
        tr(
            "{count:,} voxels of {size}, from {other_count} holes.",
            count=counts.sum(),
            size=size,
            other_count=len(composites.xy),
        ),
    )
    report.figure(
        lambda: voxel_sections(model, likeliest),
        tr("Two cuts. The model is blank above the ground and beyond the data's reach."),
    )
    levels = np.searchsorted(np.cumsum(counts), np.array([0.15, 0.5, 0.85]) * counts.sum())
    legend = category_legend(classes) if classes else None
    panels = [
        MapPanel(model.level_names[i], model.grid, likeliest[i], "level", composites.xy, legend)
        for i in levels
    ]
    report.figure(partial(maps_figure, panels), tr("Three levels. Dots are the holes."))
    if classes:
        volumes = model.volumes(classes)
        report.heading(tr("Volumes"))
        report.paragraph(
            tr(
                "Counting the likeliest class understates rare ones. Summing the probabilities "
                "does not."
            )
        )
        report.table(
            [
                tr("Class"),
                tr("Likeliest (m³)"),
                tr("Share"),
                tr("By probability (m³)"),
                tr("Share"),
            ],
            [
                [
                    Swatch(*entry),
                    float(volumes["volume"][i]),
                    f"{volumes['share'][i]:.1%}",
                    float(volumes["expected_volume"][i]),
                    f"{volumes['expected_share'][i]:.1%}",
                ]
                for i, entry in enumerate(category_legend(classes).values())
            ],
        )
    if model.scores:
        report.heading(tr("Cross-validation"))
        report.paragraph(
            tr(
                "A fifth of the holes were left out at a time, with collocated holes together, "
                "and the variogram was fitted again."
            )
        )
        report.table([tr("Method"), tr("Accuracy") if classes else "RMSE"], model.scores.items())
    report.heading(tr("Variogram"))
    is_shared = len(model.kriging.variograms) == 1
    own = composites if is_shared else composites.select(variables=[0])
    directions = layered_directions(
        own.horizontal_variogram(), own.vertical_variogram(), model.kriging.variograms[0]
    )
    of_what = (
        tr("Of the values.")
        if not classes
        else tr("The mean of the classes' indicators.")
        if is_shared
        else tr("Of the first class.")
    )
    report.figure(lambda: directions_figure(directions), of_what)
    return report
