from ...framework.parameters import TABLE, Parameters
from ...framework.tool import Tool
from .parameters import declare_saved_variogram


class VoxelModelTool(Tool):
    """Builds a 3D model of soil classes, clusters, grades or values by kriging.

    The rasters have a band per level, and follow the map's elevation controller (View > Data
    Filtering). Each voxel draws on several holes, and the model stops at the ground and at the
    reach of the data. Its cross-validation leaves out whole holes.
    """

    ID, TITLE, GROUP, RESULT = "voxelmodel", "Voxel model", "kriging", "Voxel model"
    TAGS = "3d kriging, block model, volume, paraview, vtk, cross-validation, geostatistics"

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
        declare_saved_variogram(add)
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
        add.report("Cuts through the model, its volumes and its cross-validation.")
        add.score("SCORE", "Cross-validation accuracy for classes, or RMSE for values")
