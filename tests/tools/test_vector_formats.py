"""Layers saved in the formats that QGIS's dialog offers."""

import re

import numpy as np
import pytest
from osgeo import ogr
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsVectorFileWriter,
)

from cpt_mapper.algorithms.core.errors import CptError
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.core.table import text_array
from cpt_mapper.processing_provider.layers.dxf_writer import Entity, layer_name, text_style
from cpt_mapper.processing_provider.layers.layer_writer import Features

from layers import Log, opened, rows, run

# The rest may be refused.
MUST_WORK = {"gpkg", "csv", "fgb", "geojson", "json", "gml", "sql", "sqlite", "tab", "xlsx", "ods"}


def entities(path):
    drawing = ogr.Open(str(path))
    return [feature.Clone() for feature in drawing.GetLayer(0)]


def vertices(feature):
    return np.array([(p.x(), p.y()) for p in feature.geometry().vertices()])


def points_of(entity):
    shape = entity.GetGeometryRef()
    while shape.GetGeometryCount():
        shape = shape.GetGeometryRef(0)
    return np.array(shape.GetPoints())


@pytest.mark.parametrize(
    ("wkb_type", "crs"),
    [(Qgis.WkbType.PointZ, "EPSG:28992"), (Qgis.WkbType.Point, ""), (Qgis.WkbType.NoGeometry, "")],
)
def test_every_format_holds_the_rows_or_is_refused_for_what_it_is(tmp_path, wkb_type, crs):
    columns = {"hole_id": text_array(["B", "é", "A"]), "depth": np.array([1.5, 2.5, 3.5])}
    xy = np.array([[155_000, 463_000], [np.nan, np.nan], [154_000, 462_000]])
    table = columns, None if wkb_type == Qgis.WkbType.NoGeometry else xy
    saved = set()
    for extension in QgsVectorFileWriter.supportedFormatExtensions():
        path = tmp_path / extension / f"made.{extension}"
        path.parent.mkdir()
        features = Features([table], 3, wkb_type, QgsCoordinateReferenceSystem(crs))
        try:
            features.save(path, path.name, QgsProcessingContext(), Progress())
        except CptError as error:
            assert re.search(r"\. Use \.\w+", str(error))
            assert "disk" not in str(error)
            continue
        saved.add(extension)
        if extension == "sql":
            assert path.read_text(encoding="utf-8").count("INSERT INTO") == 3
        elif extension == "dxf":
            assert [points_of(entity)[0, 0] for entity in entities(path)] == [155_000, 154_000]
        else:
            found = [(row["hole_id"], float(row["depth"])) for row in rows(path)]
            assert found == [("B", 1.5), ("é", 2.5), ("A", 3.5)], extension
    assert saved >= MUST_WORK | ({"shp", "dxf", "kml"} if crs else set())


def test_a_format_that_can_hold_no_layer_is_refused_before_the_work(readings, tmp_path):
    log = Log()
    with pytest.raises(QgsProcessingException, match=r"cannot hold .*\.dxf for CAD"):
        run("slice", log, INPUT=readings, OUTPUT=tmp_path / "a.dgn")
    assert log.progress() == 0


@pytest.mark.parametrize(
    ("name", "lost"), [("a.dxf", "only the shapes"), ("a.xlsx", "no positions")]
)
def test_what_a_format_leaves_out_is_said(readings, tmp_path, name, lost):
    run("slice", log := Log(), INPUT=readings, OUTPUT=tmp_path / name)
    assert lost in log
    assert len(rows(tmp_path / name)) == 12


@pytest.mark.parametrize("output", ["CONTOURS", "FILLED_CONTOURS"])
def test_contours_in_a_dxf_lie_at_their_levels_on_a_layer_per_surface(model, tmp_path, output):
    for name in ("a.gpkg", "a.dxf"):
        run("surfaces", INPUT=model["PICKS"], CELL_SIZE=50, **{output: tmp_path / name})
    contours = list(opened(tmp_path / "a.gpkg").getFeatures())
    assert len({contour["band"] for contour in contours}) > 1
    for contour, entity in zip(contours, entities(tmp_path / "a.dxf"), strict=True):
        if output == "CONTOURS":
            part = "major" if contour["major"] else "minor"
        else:
            part = f"{contour['level']:g}_to_{contour['upper']:g}"
        shape = QgsGeometry.fromWkt(entity.GetGeometryRef().ExportToIsoWkt())
        assert shape.hausdorffDistance(contour.geometry()) < 1e-6
        assert shape.area() == pytest.approx(contour.geometry().area())
        points = points_of(entity)
        # GDAL reads a level of 0 as none.
        np.testing.assert_allclose(points[:, 2:].sum(axis=1), contour["level"], atol=1e-9)
        assert entity["Layer"] == f"{contour['band']}_{contour['name'].replace(' ', '_')}_{part}"
    assert re.search(r"\$INSUNITS\s+70\s+6\s", (tmp_path / "a.dxf").read_text("cp1252"))


def test_a_dxf_is_loaded_whole_and_in_its_place(model, tmp_path):
    import processing

    project = QgsProject.instance()
    output = QgsProcessingOutputLayerDefinition(str(tmp_path / "a.dxf"), project)
    parameters = {"INPUT": model["PICKS"], "CELL_SIZE": 50, "CONTOURS": output}
    processing.runAndLoadResults(
        "cpt:surfaces", parameters | {"SURFACES": "TEMPORARY_OUTPUT"}, feedback=Log()
    )
    (layer,) = (layer for layer in project.mapLayers().values() if "a.dxf" in layer.source())
    found = layer.crs().authid(), len(list(layer.getFeatures()))
    project.clear()
    assert found == ("EPSG:31370", len(entities(tmp_path / "a.dxf")))


def test_a_section_in_dxfs_has_its_fills_lines_and_text(inputs, model, tmp_path):
    names = ("POLYGONS", "TRACES", "LABELS")
    for suffix in ("gpkg", "dxf"):
        files = {name: tmp_path / f"{name}.{suffix}" for name in names}
        run("section", **inputs["section"], SD=model["SD"], **files)
    assert "band" in {row["kind"] for row in rows(tmp_path / "POLYGONS.gpkg")}
    for name in names:
        shapes, drawn = opened(tmp_path / f"{name}.gpkg"), entities(tmp_path / f"{name}.dxf")
        assert len(drawn) > 10
        for shape, entity in zip(shapes.getFeatures(), drawn, strict=True):
            corners = [(p.min(0), p.max(0)) for p in (points_of(entity)[:, :2], vertices(shape))]
            np.testing.assert_allclose(*corners, atol=1e-6)
            assert shape["kind"] in entity["Layer"]
            if name == "LABELS":
                assert entity["Text"] == " ".join(shape["label"].split())
            elif shape["kind"] == "band":
                assert entity.GetGeometryRef().GetGeometryName() == "LINESTRING"
            elif shape["kind"] == "unit":
                assert entity["Layer"] == f"unit_{shape['label'].replace(' ', '_')}"
                assert entity.GetStyleString().startswith("BRUSH")


def test_any_name_survives_in_a_dxf(tmp_path):
    text = 'Grès "A", 1;2 (x) 啟德'
    label = Entity(layer_name(1, text), QgsGeometry.fromWkt("Point(1 2)"), text_style(text, 2, 4))
    table, crs = ({"a": np.ones(1)}, [label.shape]), QgsCoordinateReferenceSystem()
    features = Features([table], 1, Qgis.WkbType.Point, crs, drawing=lambda: [label])
    features.save(tmp_path / "a.dxf", "a.dxf", QgsProcessingContext(), Progress())
    (entity,) = entities(tmp_path / "a.dxf")
    assert (entity["Layer"], entity["Text"]) == ("1_Gres_A_1_2_x", text)
