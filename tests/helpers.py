"""Small builders that many tests share."""

import csv
import os
import re
from pathlib import Path

import numpy as np

from cpt_mapper.algorithms.core.categories import Categories
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.core.soundings import Soundings
from cpt_mapper.algorithms.geostatistics.voxels import VoxelData
from cpt_mapper.algorithms.interpretation.charts import CHARTS, classify
from cpt_mapper.algorithms.interpretation.interpret import interpret
from cpt_mapper.algorithms.io.pipeline import import_without_qgis
from cpt_mapper.algorithms.io.readers.delivery_tables import readings_table
from cpt_mapper.algorithms.learning.labels import grouped

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"


def read_delivery(*paths, units=None, crs=None):
    return import_without_qgis(paths, units, crs)[0]


def real_soundings(folder):
    holes = [
        hole for hole in read_delivery(SHARED / folder).holes if hole.readings and hole.is_located
    ]
    return Soundings.from_readings(*readings_table(holes))


def messages(delivery, severity=None):
    return " ".join(p.message for p in delivery.problems if severity in (None, p.severity))


def csv_rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def csv_numbers(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def one_sounding(depth, **fields):
    depth = np.asarray(depth, dtype=float)
    columns = {"hole_id": np.full(len(depth), "A", dtype=object), "depth": depth}
    columns |= {name: np.broadcast_to(value, depth.shape).copy() for name, value in fields.items()}
    return Soundings.from_readings(columns, np.zeros((len(depth), 2)))


def borssele():
    """Interpreted soundings, and their logged soils as clay, mixture and sand."""
    rows = csv_rows(SHARED / "borssele/cleaneddata.csv")
    names = {
        "depth": "z [m]",
        "qc": "qc [MPa]",
        "fs": "fs [MPa]",
        "u2": "u2 [MPa]",
        "soil": "Soil type",
    }
    columns = {
        name: np.array([float(row[heading]) for row in rows]) for name, heading in names.items()
    }
    columns["hole_id"] = np.array([row["Location"] for row in rows], dtype=object)
    soundings = interpret(Soundings.from_readings(columns, np.full((len(rows), 2), np.nan)))
    labels = grouped(soundings["soil"], "clay: 3, 4; mixture: 5, 8; sand: 6, 7", Progress())
    return soundings, Categories.of({"soil": labels}, "soil")


def stock_qgis(folder, has_checkout=True):
    """An environment in which the packages that a stock QGIS lacks cannot be imported."""
    blocks = folder / "missing"
    blocks.mkdir(exist_ok=True)
    for name in ("sklearn", "pykrige", "threadpoolctl"):
        (blocks / f"{name}.py").write_text(f"raise ModuleNotFoundError(name={name!r})")
    paths = [str(blocks), *os.environ["PYTHONPATH"].split(os.pathsep)]
    if has_checkout:
        return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    paths.remove(os.environ["QGIS_PLUGINPATH"])
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "QGIS_PLUGINPATH": str(blocks),
        "QGIS_CUSTOM_CONFIG_PATH": str(folder / "settings"),
        "QT_QPA_PLATFORM": "offscreen",
    }


def examples_in(page, heading):
    """The blocks of code under one heading of the manual."""
    section = (
        (ROOT / page).read_text(encoding="utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    )
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)


def amsterdam_soil_types():
    soundings = classify(real_soundings("amsterdam"), CHARTS["ic"])
    classes, xy = Categories.of(soundings.columns, "sbt"), soundings.xy[soundings.hole]
    return VoxelData(
        "sbt", xy, soundings["elevation"], soundings["depth"], classes.indicators, classes
    )
