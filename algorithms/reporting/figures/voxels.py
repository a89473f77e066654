"""Upright cuts through a voxel model."""

import numpy as np
from matplotlib.figure import Figure

from ...core.table import Array
from ...core.translation import tr
from ...geostatistics.voxels import VoxelModel
from ..legends import category_legend
from .canvas import SMALL, add_legend, new_figure
from .lettering import plain
from .maps import as_classes


def voxel_sections(model: VoxelModel, likeliest: Array) -> Figure:
    """Along the fullest row and the fullest column."""
    figure, axes = new_figure(6.4, 1, 2)
    counts, (x_min, y_min, x_max, y_max) = np.isfinite(likeliest).sum(axis=0), model.grid.bounds
    row, column = int(counts.sum(axis=1).argmax()), int(counts.sum(axis=0).argmax())
    cuts = (
        (
            likeliest[:, row],
            x_max - x_min,
            tr(
                "West to east (m), at northing {y_max:,.0f}",
                y_max=y_max - (row + 0.5) * model.grid.cell,
            ),
        ),
        (
            likeliest[:, ::-1, column],
            y_max - y_min,
            tr(
                "South to north (m), at easting {x_min:,.0f}",
                x_min=x_min + (column + 0.5) * model.grid.cell,
            ),
        ),
    )
    classes = model.data.classes
    for ax, (values, length, title) in zip(axes, cuts, strict=True):
        image, colours, limits = (
            as_classes(values, category_legend(classes))
            if classes
            else (values, "viridis", (np.nanmin(likeliest), np.nanmax(likeliest)))
        )
        extent = (0, length, model.tops[-1] - model.step, model.tops[0])
        shown = ax.imshow(
            image,
            colours,
            vmin=limits[0],
            vmax=limits[1],
            extent=extent,
            aspect="auto",
            interpolation="nearest",
        )
        ax.set(xlabel=title, ylabel=tr("Elevation (m)"))
    if classes:
        add_legend(figure, category_legend(classes).values(), 3)
    else:
        figure.colorbar(shown, ax=axes, label=plain(model.data.name)).ax.tick_params(
            labelsize=SMALL
        )
    return figure
