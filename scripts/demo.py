"""Build a ground model, of the example site or of a folder, and save it as a QGIS project."""

import argparse
import sys
import tempfile
from pathlib import Path

from qgis.core import (
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProject,
    QgsReferencedRectangle,
)

from cpt_mapper.processing_provider.layers.layer_roles import likely_layers

from headless import start_qgis


class Console(QgsProcessingFeedback):
    def pushInfo(self, text):
        if not text.startswith("Results:"):
            print(f"  {text}")

    def pushWarning(self, text):
        print(f"  Warning: {text}")


def build(data: Path | None, crs: str | None, folder: Path) -> None:
    import processing

    def files(extension, **names):
        return {output: str(folder / f"{name}.{extension}") for output, name in names.items()}

    with tempfile.TemporaryDirectory() as scratch:
        if data is None:
            print("Making the example site")
            data = Path(scratch) / "example site"
            processing.run("cpt:examplesite", {"OUTPUT": str(data)})
        print("Importing")
        layers = files(
            "gpkg",
            OUTPUT="readings",
            LOCATIONS="locations",
            LOGS="logs",
            SAMPLES="samples",
            PROBLEMS="problems",
        )
        processing.runAndLoadResults(
            "cpt:import", {"FOLDER": str(data), "CRS": crs} | layers, feedback=Console()
        )
    print("Modelling")
    outputs = files("tif", SURFACES="surfaces", SD="sd", THICKNESS="thickness")
    outputs |= files("gpkg", CONTOURS="contours", PICKS="picks", INTERVALS="intervals")
    outputs |= files("html", REPORT="report")
    processing.runAndLoadResults(
        "cpt:groundmodel", {"INPUT": layers["OUTPUT"]} | outputs, feedback=Console()
    )

    project = QgsProject.instance()
    surface = likely_layers("SURFACES", {})[0]
    project.setCrs(surface.crs())
    project.viewSettings().setDefaultViewExtent(
        QgsReferencedRectangle(surface.extent(), surface.crs())
    )
    if not project.write(str(folder / "ground_model.qgz")):
        sys.exit(project.error())
    project.clear()
    print(f"Report:  {folder / 'report.html'}")
    print(f"Project: scripts/in-env qgis {folder / 'ground_model.qgz'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of CPT files")
    parser.add_argument("--crs", help="the CRS of files that state none, such as EPSG:2326")
    parser.add_argument("--output", type=Path, default=Path("demo"))
    arguments = parser.parse_args()
    start_qgis()
    try:
        build(
            arguments.data and arguments.data.resolve(), arguments.crs, arguments.output.resolve()
        )
    except QgsProcessingException as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
