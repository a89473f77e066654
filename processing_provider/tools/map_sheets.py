from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from qgis.core import Qgis, QgsProject

from ...algorithms.errors import CptError
from ..about import version
from ..looks.presentation import keep_only, unused_name
from ..parameters import LINES, Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ...algorithms.table import Array
    from ..job import Job
    from ..looks.map_sheets import Sheet

_METHOD = (
    "Horizons are picked in cone penetration tests and kriged between them. Away from the tests, "
    "the map is an estimate."
)


class MapSheets(Tool):
    """Makes an A3 map of each horizon and unit, as a print layout that you can edit and a PDF.

    The layout is under Project > Layouts. It draws its own copies of the layers, in an unchecked
    group of the same name, so restyle those to change a sheet.
    """

    ID, TITLE, GROUP, RESULT = "mapsheets", "Map sheets", "sheets", "Map sheets"

    def flags(self) -> Any:
        # Layouts belong to the main thread.
        return super().flags() | Qgis.ProcessingAlgorithmFlag.NoThreading

    def declare(self, add: Parameters) -> None:
        add.raster("SURFACES", "Elevation of the horizons", "From 'Ground model'.", optional=False)
        add.raster("SD", "Their standard deviation", "Shown as an inset.")
        add.raster("THICKNESS", "Thickness of the units", "Adds a sheet per unit.")
        add.whole_layer(
            "CONTOURS",
            "Contours",
            "Of the same run. Or else they are made anew, as temporary layers.",
            LINES,
        )
        add.whole_layer("PICKS", "Picks", "Their elevations are posted, up to 600 a sheet.")
        add.whole_layer("LOCATIONS", "Locations", "They also give the vertical datum.")
        add.text("TITLE", "Project title", "Printed on every sheet.")
        add.pdf("A page per horizon and unit.", optional=True)

    def execute(self, job: Job) -> None:
        from ..looks.map_sheets import build_layout, export_layout
        from ..steps.drawing_steps import reference_text, require_same_bands

        rasters = job.raster_inputs("SURFACES", "SD", "THICKNESS")
        if "SD" in rasters:
            require_same_bands(rasters["SD"], rasters["SURFACES"])
        self._project = job.context.project() or QgsProject.instance()
        self._sheets = _sheets(job, "SURFACES") + (
            _sheets(job, "THICKNESS") if "THICKNESS" in rasters else []
        )
        reference = reference_text(rasters["SURFACES"].crs, _datum(job))
        notes = filter(None, (job.text("TITLE"), reference, _METHOD, f"CPT Mapper {version()}"))
        self._layout = build_layout(self._project, self._sheets, "\n".join(notes))
        job.outputs.file("PDF", partial(export_layout, self._layout))

    def postProcessAlgorithm(self, context: Any, feedback: Any) -> dict[str, Any]:
        """Only a run that succeeded changes the project."""
        manager = self._project.layoutManager()
        self._layout.setName(unused_name(self.RESULT, manager.layoutByName))
        group = self._project.layerTreeRoot().addGroup(self._layout.name())
        for sheet in self._sheets:
            for layer in (*sheet.layers, *([sheet.inset] if sheet.inset else [])):
                group.addLayer(self._project.addMapLayer(layer, False)).setExpanded(False)
        group.setItemVisibilityChecked(False)
        group.setExpanded(False)
        manager.addLayout(self._layout)
        return {}


def _datum(job: Job) -> str:
    from ...algorithms.soundings import one_datum
    from ...algorithms.table import text_array

    layer = job.layer("LOCATIONS")
    index = layer.fields().lookupField("datum") if layer else -1
    return one_datum(text_array([v for v in layer.uniqueValues(index) if v])) if index >= 0 else ""


def _sheets(job: Job, name: str) -> list[Sheet]:
    import numpy as np

    from ..looks import styles
    from ..looks.map_sheets import Sheet
    from ..steps.contour_layers import contour_layer
    from ..storage.raster_reader import band_names, read_band

    is_horizon, sheets = name == "SURFACES", []
    raster = job.inputs[name][0]
    names = band_names(raster)
    for band, part in enumerate(names):
        job.progress.update(band / len(names))
        quantity, ramp = (
            ("Elevation (m)", "level") if is_horizon else ("Thickness (m)", "thickness")
        )
        layers = {"Locations": _copy(job, "LOCATIONS")}
        if is_horizon and (picks := _copy(job, "PICKS", part)):
            styles.posted_picks().apply(picks)
            layers = {"Picks (m)": picks} | layers
        values, transform = read_band(raster, band + 1)
        if np.isnan(values).all():
            raise CptError(f"Band {band + 1} of '{raster.name}' has no values.")
        contours = _copy(job, "CONTOURS", part) if is_horizon else None
        if contours is None or not contours.featureCount():
            contours = contour_layer(values, transform, raster.crs, job.progress.part(0, 0))
        styles.contours(names).apply(contours)
        layers |= {"Contours": contours, quantity: _shaded(job, name, band, values, ramp)}
        inset = None
        if is_horizon and job.inputs["SD"]:
            inset = _shaded(job, "SD", band, read_band(job.inputs["SD"][0], band + 1)[0], "doubt")
        for title, layer in (layers | {"Standard deviation (m)": inset}).items():
            if layer is not None:
                layer.setName(f"{title}: {part}")
        title = part if is_horizon else f"Thickness of {part}"
        sheets.append(
            Sheet(title, [layer for layer in layers.values() if layer is not None], inset)
        )
    return sheets


def _copy(job: Job, name: str, horizon: str = "") -> Any:
    if (layer := job.layer(name)) is None:
        return None
    if layer.isModified():
        raise CptError(f"'{layer.name()}' has unsaved edits, which a layout would miss. Save them.")
    copy = layer.clone()
    if horizon:
        if copy.fields().lookupField("name") < 0:
            raise CptError(f"'{layer.name()}' has no field 'name', to tell its horizons apart.")
        keep_only(copy, "name", horizon)
    elif copy.fields().lookupField("readings") >= 0:
        from ..looks import styles

        styles.locations(is_labelled=False).apply(copy)
    return copy


def _shaded(job: Job, name: str, band: int, values: Array, ramp: str) -> Any:
    from ..looks import raster_styles

    layer = job.layer(name).clone()
    raster_styles.shade(layer, band + 1, values, ramp)
    return layer
