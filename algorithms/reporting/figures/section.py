"""A section's shapes on a pair of axes."""

from typing import Any

from matplotlib.collections import LineCollection, PolyCollection

from ..drawings.section import Section
from .canvas import SMALL
from .lettering import plain

_OPACITY = {"unit": 0.8, "voxel": 1.0, "band": 0.16, "soil": 1.0}
_LINE_WIDTHS = {"horizon": 0.7, "hole": 0.6, "qc": 0.45}


def draw_section(ax: Any, section: Section) -> None:
    for kind in (*_OPACITY, *_LINE_WIDTHS):
        shapes = [shape for shape in section.shapes if shape.kind == kind]
        points, colours = [s.points for s in shapes], [s.colour for s in shapes]
        if shapes and kind in _OPACITY:
            ax.add_collection(
                PolyCollection(
                    points,
                    facecolors=colours,
                    alpha=_OPACITY[kind],
                    linewidths=0,
                    antialiased=kind != "voxel",
                )
            )
        elif shapes:
            ax.add_collection(LineCollection(points, colors=colours, linewidths=_LINE_WIDTHS[kind]))
    # A narrow drawing has room for only one line of text above each hole.
    line_break = "\n" if ax.figure.get_figwidth() > 8 else ", "
    for hole in section.holes:
        ax.text(
            hole.distance,
            1.01,
            plain(hole.caption).replace("\n", line_break),
            transform=ax.get_xaxis_transform(),
            rotation=90,
            ha="center",
            va="bottom",
            fontsize=SMALL - 2,
        )
    ax.set(xlim=section.limits, ylim=(section.bottom, section.top + 1))
    ax.set_xlabel("Distance (m)", fontsize=SMALL)
    ax.set_ylabel("Elevation (m)", fontsize=SMALL)
    ax.tick_params(labelsize=SMALL - 1)
