from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from qgis.core import Qgis, QgsFeatureRequest, QgsProject

from ...algorithms.errors import CptError
from ..about import version
from ..looks.presentation import keep_only, unused_name
from ..parameters import LINES, Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ...algorithms.drawings.map_facts import MapFacts
    from ...algorithms.table import Array
    from ..job import Job
    from ..looks.map_sheets import Sheet
    from ..storage.layer_reader import PointTable

_CAUTION = "Away from the tests, the map is an estimate."


class MapSheets(Tool):
    """Makes an A3 map of each horizon and unit, as a print layout that you can edit and a PDF.

    The layout is under Project > Layouts. It draws its own copies of the layers, in an unchecked
    group of the same name, so restyle those to change a sheet. Any other raster of this plugin,
    such as a kriged one, is printed with its own title and unit.

    It refuses picks that have changed since the surfaces were made, and layers of different runs.
    """

    ID, TITLE, GROUP, RESULT = "mapsheets", "Map sheets", "sheets", "Map sheets"

    def flags(self) -> Any:
        # Layouts belong to the main thread.
        return super().flags() | Qgis.ProcessingAlgorithmFlag.NoThreading

    def declare(self, add: Parameters) -> None:
        add.raster(
            "SURFACES",
            "Elevation of the horizons",
            "From 'Ground model', or another of our maps.",
            optional=False,
        )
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
        from ...algorithms.drawings.map_facts import THICKNESS
        from ..looks.map_sheets import build_layout, export_layout
        from ..steps.drawing_steps import reference_text
        from ..steps.raster_facts import facts_of

        rasters = job.raster_inputs("SURFACES", "SD", "THICKNESS")
        facts = facts_of(rasters["SURFACES"])
        picks = _checked_picks(job, facts)
        self._project = job.context.project() or QgsProject.instance()
        self._sheets = _sheets(job, "SURFACES", facts, picks)
        if "THICKNESS" in rasters:
            self._sheets += _sheets(job, "THICKNESS", facts_of(rasters["THICKNESS"], THICKNESS))
        reference = reference_text(rasters["SURFACES"].crs, facts.datum or _datum(job))
        method = f"{facts.method} {_CAUTION}".strip()
        notes = filter(None, (job.text("TITLE"), reference, method, f"CPT Mapper {version()}"))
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


def _checked_picks(job: Job, facts: MapFacts) -> Any:
    """The layer of picks to post, once all the inputs are known to belong together."""
    import numpy as np

    from ..steps.drawing_steps import require_same_bands, require_same_run
    from ..steps.model_steps import read_picks
    from ..steps.raster_facts import facts_of
    from ..steps.sheet_checks import require_current_picks, require_own_contours

    (surfaces,) = job.inputs["SURFACES"]
    for sd in job.inputs["SD"]:
        require_same_bands(sd, surfaces)
        if (shown := facts_of(sd, facts.of_its_sd())).role != "sd":
            raise CptError(f"'{sd.name}' is no standard deviation. It shows: {shown.caption}.")
    for thickness in job.inputs["THICKNESS"]:
        require_same_run(thickness, surfaces)
    centre = np.array([list(surfaces.raster.extent().center())])
    if _saved(job, "CONTOURS") is not None:
        require_own_contours(job, surfaces, job.frame(centre, surfaces.crs))
    layer = _saved(job, "PICKS")
    if layer is None or not job.has_features("PICKS"):
        return None
    table, frame = job.points("PICKS"), job.frame(centre, surfaces.crs)
    require_current_picks(job, read_picks(table, frame), surfaces, frame)
    if facts.role != "horizon":
        job.progress.note("The picks are not posted, since this is no map of their elevations.")
        return None
    return _as_edited(job, layer, table)


def _as_edited(job: Job, layer: Any, table: PointTable) -> Any:
    """The layer, or a temporary copy where an edit to one field has left the others behind."""
    from qgis.core import QgsMemoryProviderUtils

    from ...algorithms.derived import differs
    from ...algorithms.stratigraphy.edits import FOUND, ROUNDING, current_picks
    from ..storage.layer_writer import Features

    now = current_picks(table.columns, table.xyz[:, 2])
    if table.columns.keys() >= {"status", "elevation"}:
        is_other = differs(now["elevation"], table.columns["elevation"], ROUNDING)
        if not (
            (now["status"] != table.columns["status"]) | (is_other & (now["status"] == FOUND))
        ).any():
            return layer
    names = ("hole_id", "horizon", "name", "elevation", "depth", "bound", "status", "source")
    columns = {name: now[name] for name in names}
    features = Features([(columns, table.xy)], len(table.xy), Qgis.WkbType.PointZ, table.crs)
    copy = QgsMemoryProviderUtils.createMemoryLayer(
        layer.name(), features.fields, features.wkb_type, table.crs
    )
    features.add_to(copy.dataProvider(), "the picks", job.progress.part(0, 0))
    job.progress.note("The picks are posted as edited, from a temporary copy of their layer.")
    return copy


def _sheets(job: Job, name: str, facts: MapFacts, picks: Any = None) -> list[Sheet]:
    import numpy as np

    from ..looks import styles
    from ..looks.map_sheets import Sheet
    from ..steps.contour_layers import contour_layer
    from ..storage.raster_reader import band_names, read_band

    is_main, sheets = name == "SURFACES", []
    raster, of_sd = job.inputs[name][0], facts.of_its_sd()
    names = band_names(raster)
    for band, part in enumerate(names):
        job.progress.update(band / len(names))
        values, transform = read_band(raster, band + 1)
        if np.isnan(values).all():
            if facts.role in ("horizon", "thickness") or len(names) == 1:
                raise CptError(f"Band {band + 1} of '{raster.name}' has no values.")
            # A voxel model's highest or lowest levels may be empty.
            continue
        layers = {"Picks (m)": _copy(picks, part), "Locations": _copy(_saved(job, "LOCATIONS"))}
        if picks is not None:
            styles.posted_picks().apply(layers["Picks (m)"])
        if facts.role != "class":
            contours = _copy(job.layer("CONTOURS"), part) if is_main else None
            if contours is None or not contours.featureCount():
                contours = contour_layer(values, transform, raster.crs, job.progress.part(0, 0))
            styles.contours(names).apply(contours)
            layers["Contours"] = contours
        layers[facts.caption] = _shaded(job, name, band, values, facts)
        inset = None
        if is_main and job.inputs["SD"]:
            inset = _shaded(job, "SD", band, read_band(job.inputs["SD"][0], band + 1)[0], of_sd)
        for title, layer in (*layers.items(), (of_sd.caption, inset)):
            if layer is not None:
                layer.setName(f"{title}: {part}")
        drawn = [layer for layer in layers.values() if layer is not None]
        sheets.append(Sheet(facts.title_of(part), drawn, inset))
    if not sheets:
        raise CptError(f"'{raster.name}' has no values.")
    return sheets


def _saved(job: Job, name: str) -> Any:
    layer = job.layer(name)
    if layer is not None and layer.isModified():
        raise CptError(f"'{layer.name()}' has unsaved edits, which a layout would miss. Save them.")
    return layer


def _copy(layer: Any, horizon: str = "") -> Any:
    if layer is None:
        return None
    copy = layer.clone()
    if horizon:
        if copy.fields().lookupField("name") < 0:
            raise CptError(f"'{layer.name()}' has no field 'name', to tell its horizons apart.")
        # Narrowing replaces a filter, and would bring back the picks that it leaves out.
        if layer.subsetString() and layer.geometryType() == Qgis.GeometryType.Point:
            copy = layer.materialize(QgsFeatureRequest())
        keep_only(copy, "name", horizon)
    elif copy.fields().lookupField("readings") >= 0:
        from ..looks import styles

        styles.locations(is_labelled=False).apply(copy)
    return copy


def _shaded(job: Job, name: str, band: int, values: Array, facts: MapFacts) -> Any:
    from ..looks import raster_styles

    layer = job.layer(name).clone()
    if facts.role == "class" and (classes := job.inputs[name][0].classes):
        raster_styles.class_raster(facts.quantity, classes).apply(layer, band)
    else:
        raster_styles.shade(layer, band + 1, values, facts.ramp)
    return layer
