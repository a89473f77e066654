from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import QgsCoordinateReferenceSystem, QgsProcessingParameterFolderDestination

from ...algorithms.errors import CptError
from ...algorithms.progress import Progress
from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class ExampleSite(Tool):
    """Makes the files of a synthetic site whose true ground model is known.

    It has a cover over dipping units, a pinch-out, lenses, short and pre-drilled soundings, and a
    few boreholes. Give the folder to 'Import files'. The true surfaces and picks are in its
    subfolder 'truth'.
    """

    ID, TITLE, GROUP, RESULT = "examplesite", "Example site", "data", "Example site"

    def declare(self, add: Parameters) -> None:
        add.number("SOUNDINGS", "Number of soundings", "About 1,600 readings each.", 60, 1, 10_000)
        add.seed()
        add.advanced.number(
            "UNIT_COUNT", "Number of units (0 = by the seed)", "From 2 to 8.", 0, 0, 8
        )
        add.other(
            QgsProcessingParameterFolderDestination("OUTPUT", "Folder"), "A new or empty folder."
        )

    def execute(self, job: Job) -> None:
        from ...algorithms.examplesite.geology import CRS
        from ...algorithms.examplesite.site_files import true_rasters, write_site
        from ...algorithms.examplesite.survey import example_site
        from ..storage.raster_reader import geotransform
        from ..storage.raster_writer import save_raster

        if job.integer("UNIT_COUNT") == 1:
            raise CptError("UNIT_COUNT must be 0, or from 2 to 8.")
        job.outputs.require_empty("OUTPUT")
        site = example_site(
            job.integer("SOUNDINGS"), job.integer("SEED"), job.integer("UNIT_COUNT"), job.progress
        )

        def write(folder: Path, progress: Progress) -> None:
            write_site(site, folder, progress)
            crs = QgsCoordinateReferenceSystem(CRS)
            for name, raster in true_rasters(site).items():
                path, transform = folder / "truth" / f"{name}.tif", geotransform(raster.grid, 1.0)
                save_raster(
                    path,
                    raster.bands,
                    raster.names,
                    transform,
                    crs,
                    {"CPT_MAPPER": job.provenance},
                    progress,
                )

        job.outputs.file("OUTPUT", write)
