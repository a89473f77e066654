from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ...algorithms.errors import CptError
from ..parameters import TABLE, Parameters
from ..steps import kriging_steps
from ..tool import Tool

if TYPE_CHECKING:
    from ...algorithms.drawings.map_facts import MapFacts
    from ...algorithms.geostatistics.voxels import VoxelModel
    from ...algorithms.table import Array
    from ..frame import Frame
    from ..job import Job


class VoxelModelTool(Tool):
    """Builds a 3D model of soil classes, clusters, grades or values by kriging.

    The rasters have a band per level, and follow the map's elevation controller (View > Data
    Filtering). Each voxel draws on several holes, and the model stops at the ground and at the
    reach of the data. It is validated by leaving out whole holes.
    """

    ID, TITLE, GROUP, RESULT = "voxelmodel", "Voxel model", "kriging", "Voxel model"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Readings or samples", "Points with an elevation.")
        add.field(
            "FIELD",
            "Field",
            "Classes such as sbt, cluster or grade, or values such as ic.",
            "qc",
            optional=False,
        )
        add.advanced.choice(
            "KIND",
            "The field holds",
            "Automatic takes text and a few whole numbers for classes.",
            ("auto", "classes", "values"),
        )
        add.flag(
            "LOG",
            "Model the logarithm of the values",
            "It suits qc. The outputs are then logarithms too.",
        )
        add.text(
            "CLASS", "Class whose probability is mapped", "By default, each voxel's likeliest."
        )
        add.number(
            "STEP",
            "Voxel height (m, 0 = automatic)",
            "Readings are averaged over this too.",
            0.0,
            0,
        )
        add.raster(
            "REFERENCE", "Surface to follow", "Beds are then kriged parallel to it, not level."
        )
        add.advanced.text("HORIZON", "Its band's name or number", "By default, the first.")
        add.raster("DEM", "Elevation model", "By default, the ground is kriged from the holes.")
        add.grid()
        add.tile()
        add.advanced.number(
            "NEIGHBOURS",
            "Neighbours (0 = automatic, -1 = all)",
            "Automatic is three composites from each of eight holes.",
            0,
            -1,
            200,
        )
        add.advanced.flag(
            "OWN_VARIOGRAMS",
            "A variogram for each class",
            "Slower than one for all, and seldom better.",
        )
        kriging_steps.declare_saved_variogram(add)
        add.raster_output("OUTPUT", "Model", "The likeliest class, or the value. A band per level.")
        add.raster_output("PROBABILITY", "Probability", "For classes. A band per level.", True)
        add.raster_output("SD", "Standard deviation", "For values. A band per level.", True)
        add.layer_output("VOLUMES", "Volumes", "Each class's volume and share.", TABLE, True)
        add.file_output(
            "VTK",
            "ParaView file",
            "With every class's probability.",
            "VTK image data (*.vti)",
            made=False,
        )
        add.report("Cuts through the model, its volumes and its validation.")
        add.score("SCORE", "Held-out accuracy for classes, or RMSE for values")

    def execute(self, job: Job) -> None:
        from ...algorithms.categories import Categories, holds_classes
        from ...algorithms.fields import label_of
        from ...algorithms.geostatistics.voxels import VoxelOptions, voxel_model
        from ...algorithms.reports.voxels import voxel_report

        field, kind = job.field("FIELD"), job.choice("KIND")
        table = kriging_steps.read_values(job)
        column = table.column(field)
        job.progress.check()
        if holds_classes(column, field) if kind == "auto" else kind == "classes":
            classes = Categories.of(table.columns, field)
            job.progress.check()
            data, frame = kriging_steps.depth_points(
                job, table, classes.indicators, label_of(field)
            )
            data = replace(data, classes=classes)
        else:
            values, name = kriging_steps.chosen_values(job, table)
            data, frame = kriging_steps.depth_points(job, table, values[:, None], name)
        of = "indicators" if data.classes else kriging_steps.chosen_kind(job)
        variogram = kriging_steps.saved_variogram(job, of)
        if variogram and not variogram.vertical_range:
            raise CptError(
                "The saved variogram has no vertical range. Fit one to points down holes."
            )
        options = VoxelOptions(
            job.number("STEP"),
            job.integer("NEIGHBOURS"),
            job.flag("OWN_VARIOGRAMS"),
            variogram,
            job.raster("REFERENCE", frame, job.text("HORIZON")),
            job.raster("DEM", frame),
        )
        model = voxel_model(data, options, job.map_request(frame), job.progress)
        facts = kriging_steps.estimate_facts(job, table)
        if of != "values" and not data.classes:
            facts = replace(facts, quantity=data.name, unit="", title=data.name)
        _write(job, model, frame, replace(facts, title=f"{facts.title} at elevation {{band}}"))
        job.outputs.score("SCORE", model.scores.get("Kriging", float("nan")))
        job.outputs.report(lambda: voxel_report(model))


def _write(job: Job, model: VoxelModel, frame: Frame, facts: MapFacts) -> None:
    import numpy as np

    from ...algorithms.drawings.map_facts import class_facts, run_of
    from ...algorithms.geostatistics.vtk_file import write_vti
    from ...algorithms.grid import Raster
    from ..looks import raster_styles
    from ..looks.presentation import Look

    def write(name: str, bands: Array, look: Look, own: MapFacts) -> None:
        raster = Raster(model.grid, model.level_names, np.ascontiguousarray(bands))
        job.outputs.raster(
            name,
            raster,
            frame,
            raster_styles.by_level(look, bands, model.tops, model.step),
            own.items(),
        )

    likeliest, title = model.likeliest(), model.data.name
    facts = replace(facts, run=run_of(likeliest))
    arrays = {title: likeliest}
    if np.isnan(likeliest).all():
        job.progress.note("This tile is empty, so it has no report.")
        job.outputs.drop("REPORT")
    if classes := model.data.classes:
        wanted = classes.find(job.text("CLASS")) if job.text("CLASS") else None
        chances = model.estimates.max(axis=0) if wanted is None else model.estimates[wanted]
        by_role = class_facts(
            facts, "the likeliest class" if wanted is None else classes.names[wanted]
        )
        write(
            "OUTPUT",
            likeliest,
            raster_styles.class_raster("Likeliest class", classes.legend),
            by_role["class"],
        )
        write(
            "PROBABILITY",
            chances,
            raster_styles.surface("Probability", chances, (), "chance", 1),
            by_role["probability"],
        )
        job.outputs.table("VOLUMES", model.volumes(classes), Look("Volumes", rank=9))
        arrays |= {f"P({name})": p for name, p in zip(classes.names, model.estimates, strict=True)}
        job.outputs.drop("SD")
    elif model.sd is not None:
        write("OUTPUT", likeliest, raster_styles.surface(title, likeliest, ()), facts)
        write(
            "SD",
            model.sd,
            raster_styles.surface("Standard deviation", model.sd, (), "doubt", 1),
            facts.of_its_sd(),
        )
        arrays["Standard deviation"] = model.sd
        job.outputs.drop("PROBABILITY")
        job.outputs.drop("VOLUMES")
    job.outputs.file("VTK", lambda path, _: write_vti(path, model, arrays, frame.metres))
