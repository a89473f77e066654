"""A tool's results as plain values, so that two runs can be compared."""

import json
from pathlib import Path

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsProject,
    QgsRasterLayer,
    QgsUnitTypes,
)

from cases import files_for
from layers import RasterFile, opened, rows, run


def results_of(definition, parameters, folder, crs):
    """Every layer, raster, model and score. Shapes are given by their centres in `crs`."""
    outputs = files_for(definition, folder)
    outputs = {n: p for n, p in outputs.items() if p.suffix in (".gpkg", ".tif", ".json")}
    found = {}
    for name, value in run(definition.id(), **(parameters | outputs)).items():
        suffix = Path(str(value)).suffix
        if suffix == ".tif":
            raster = RasterFile(value)
            units = QgsRasterLayer(value).crs().mapUnits()
            metres = QgsUnitTypes.fromUnitToUnitFactor(units, Qgis.DistanceUnit.Meters)
            found[name] = [raster.names, raster.values, np.multiply(raster.transform, metres)]
        elif suffix == ".gpkg":
            found[name] = [
                [_less_file_name(row) for row in rows(value)],
                _centres(opened(value), crs),
            ]
        elif suffix == ".json":
            found[name] = json.loads(Path(value).read_text()) | {"made_by": None}
        elif isinstance(value, float | int):
            found[name] = value
    return found


def _less_file_name(row):
    """A location's source names the layer that it came from."""
    return row | {"source": None} if "retest_of" in row else row


def _centres(layer, crs):
    target = QgsCoordinateReferenceSystem(crs)
    transform = QgsCoordinateTransform(layer.crs(), target, QgsProject.instance())
    centres = [f.geometry().boundingBox().center() for f in layer.getFeatures() if f.hasGeometry()]
    return np.array([list(transform.transform(centre)) for centre in centres])


def assert_same(one, other, where="", tolerance=0.002):
    """Levels are stored to a millimetre, so rounding may part two runs by that."""
    if isinstance(one, dict):
        assert one.keys() == other.keys(), where
        for key in one:
            assert_same(one[key], other[key], f"{where}/{key}")
    elif isinstance(one, list):
        assert len(one) == len(other), where
        for a, b in zip(one, other, strict=True):
            if isinstance(a, np.ndarray | list) or a != b:
                assert_same(a, b, where)
    elif isinstance(one, float | np.ndarray) and other is not None:
        scale = 1e-4 if isinstance(one, float) else 0
        np.testing.assert_allclose(one, other, rtol=scale, atol=tolerance, err_msg=where)
    else:
        assert one == other, where
