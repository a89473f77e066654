"""What 'Voxel model' does when it is run."""

from dataclasses import replace

import numpy as np

from ....algorithms.core.categories import Categories, holds_classes
from ....algorithms.core.errors import CptError
from ....algorithms.core.fields import label_of
from ....algorithms.core.grid import Raster
from ....algorithms.core.table import Array
from ....algorithms.core.translation import tr
from ....algorithms.geostatistics.voxels import VoxelModel, VoxelOptions, voxel_model
from ....algorithms.geostatistics.vtk_file import write_vti
from ....algorithms.io.map_facts import MapFacts, class_facts, run_of
from ....algorithms.reporting.legends import category_legend
from ....algorithms.reporting.reports.voxels import voxel_report
from ...framework.run_context import RunContext
from ...layers.working_crs import WorkingCrs
from ...styling import raster_styles
from ...styling.presentation import LayerStyle
from .inputs import (
    chosen_kind,
    chosen_values,
    depth_points,
    estimate_facts,
    read_values,
    saved_variogram,
)


def execute(run: RunContext) -> None:
    field, kind = run.parameters.field("FIELD"), run.parameters.choice("KIND")
    table = read_values(run)
    column = table.column(field)
    run.progress.check()
    if holds_classes(column, field) if kind == "auto" else kind == "classes":
        classes = Categories.of(table.columns, field)
        run.progress.check()
        data, working = depth_points(run, table, classes.indicators, label_of(field))
        data = replace(data, classes=classes)
    else:
        values, name = chosen_values(run, table)
        data, working = depth_points(run, table, values[:, None], name)
    of = "indicators" if data.classes else chosen_kind(run)
    variogram = saved_variogram(run, of)
    if variogram and not variogram.vertical_range:
        raise CptError(
            tr("The saved variogram has no vertical range. Fit one to points down holes.")
        )
    options = VoxelOptions(
        run.parameters.number("STEP"),
        run.parameters.integer("NEIGHBOURS"),
        run.parameters.flag("OWN_VARIOGRAMS"),
        variogram,
        run.inputs.raster("REFERENCE", working, run.parameters.text("HORIZON")),
        run.inputs.raster("DEM", working),
    )
    model = voxel_model(data, options, run.inputs.map_request(working), run.progress)
    facts = estimate_facts(run, table)
    if of != "values" and not data.classes:
        facts = replace(facts, quantity=data.name, unit="", title=data.name)
    _write(
        run,
        model,
        working,
        replace(facts, title=tr("{facts} at elevation {{band}}", facts=facts.title)),
    )
    run.outputs.score("SCORE", model.scores.get("Kriging", float("nan")))
    run.outputs.report(lambda: voxel_report(model))


def _write(run: RunContext, model: VoxelModel, working: WorkingCrs, facts: MapFacts) -> None:
    def write(name: str, bands: Array, style: LayerStyle, own: MapFacts) -> None:
        raster = Raster(model.grid, model.level_names, np.ascontiguousarray(bands))
        run.outputs.raster(
            name,
            raster,
            working,
            raster_styles.by_level(style, bands, model.tops, model.step),
            own.items(),
        )

    likeliest, title = model.likeliest(), model.data.name
    levels = ((top - model.step, top) for top in model.tops.tolist())
    facts = replace(facts, run=run_of(likeliest)).with_levels(levels)
    arrays = {title: likeliest}
    if np.isnan(likeliest).all():
        run.progress.note(tr("This tile is empty, so it has no report."))
        run.outputs.drop("REPORT")
    if classes := model.data.classes:
        wanted = (
            classes.find(run.parameters.text("CLASS")) if run.parameters.text("CLASS") else None
        )
        probabilities = model.estimates.max(axis=0) if wanted is None else model.estimates[wanted]
        by_role = class_facts(
            facts, tr("the likeliest class") if wanted is None else classes.names[wanted]
        )
        write(
            "OUTPUT",
            likeliest,
            raster_styles.class_raster(tr("Likeliest class"), category_legend(classes)),
            by_role["class"],
        )
        write(
            "PROBABILITY",
            probabilities,
            raster_styles.surface(tr("Probability"), probabilities, (), "probability", 1),
            by_role["probability"],
        )
        run.outputs.table("VOLUMES", model.volumes(classes), LayerStyle(tr("Volumes"), rank=9))
        arrays |= {f"P({name})": p for name, p in zip(classes.names, model.estimates, strict=True)}
        run.outputs.drop("SD")
    elif model.sd is not None:
        write("OUTPUT", likeliest, raster_styles.surface(title, likeliest, ()), facts)
        write(
            "SD",
            model.sd,
            raster_styles.surface(tr("Standard deviation"), model.sd, (), "uncertainty", 1),
            facts.of_its_sd(),
        )
        arrays["Standard deviation"] = model.sd
        run.outputs.drop("PROBABILITY")
        run.outputs.drop("VOLUMES")
    run.outputs.file("VTK", lambda path, _: write_vti(path, model, arrays, working.metres))
