"""Reading and writing whole columns gives what QGIS's own loops over features give."""

import ctypes
import gc
import os
import subprocess
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
)

from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.core.table import text_array
from cpt_mapper.processing_provider.layers import bulk
from cpt_mapper.processing_provider.layers.arrow_batch import ArrowBatch
from cpt_mapper.processing_provider.layers.input_layers import describe_layer
from cpt_mapper.processing_provider.layers.layer_reader import read_points
from cpt_mapper.processing_provider.layers.layer_writer import Features

from layers import rows

TEXTS = st.none() | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=6)
NUMBERS = st.floats(-1e9, 1e9) | st.just(np.nan)
ROWS = st.lists(
    st.tuples(TEXTS, NUMBERS, st.sampled_from([1.0, 7.0, np.nan]), st.booleans(), NUMBERS),
    min_size=1,
    max_size=20,
)


def content(layer):
    shapes = [feature.geometry() for feature in layer.getFeatures()]
    return rows(layer), [None if shape.isEmpty() else shape.asWkt() for shape in shapes]


@given(table=ROWS, has_height=st.booleans())
def test_any_table_of_points(tmp_path_factory, table, has_height):
    folder, context = tmp_path_factory.mktemp("columns"), QgsProcessingContext()
    names, *numbers, x = zip(*table, strict=True)
    columns = {"hole_id": text_array(names)}
    columns |= dict(zip(("depth", "sbt", "synthetic"), map(np.array, numbers), strict=True))
    kind = Qgis.WkbType.PointZ if has_height else Qgis.WkbType.Point

    def saved(name):
        batch, crs = (columns, np.column_stack([x, x])), QgsCoordinateReferenceSystem("EPSG:28992")
        return Features([batch], len(x), kind, crs).save(folder / name, name, context, Progress())

    in_bulk = saved("bulk.gpkg")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bulk, "CAN_WRITE", False)
        one_by_one = saved("loop.gpkg")
    assert content(in_bulk) == content(one_by_one)
    assert in_bulk.hasSpatialIndex() == Qgis.SpatialIndexPresence.Present
    if np.isfinite(x).any():
        assert in_bulk.extent() == one_by_one.extent()

    source = QgsProcessingFeatureSource(in_bulk, context)
    fast, slow = (
        read_points(source, way, None, Progress()) for way in (describe_layer(in_bulk), None)
    )
    np.testing.assert_array_equal(fast.xyz, slow.xyz)
    for name in columns:
        np.testing.assert_array_equal(fast.columns[name], slow.columns[name])


def test_booleans_through_the_systems_older_gdal(tmp_path):
    """Debian 12 has GDAL 3.6, which no QGIS 3.40 from conda-forge comes with."""
    python = ["env", "-i", f"PYTHONPATH={os.environ['QGIS_PLUGINPATH']}", "/usr/bin/python3", "-Bc"]
    probe = "from osgeo import gdal; assert 3060000 <= int(gdal.VersionInfo()) < 3080300"
    if subprocess.run([*python, probe], capture_output=True).returncode:
        pytest.skip("the system's Python has no GDAL from 3.6 to 3.8.2")
    # More than one of GDAL's batches
    count, random = 70_000, np.random.default_rng(1)
    table = {"synthetic": random.random(count) < 0.5, "qc": random.choice([1.5, np.nan], count)}
    table["hole_id"] = text_array(random.choice(["A", "é2"], count).tolist())
    xy, crs = random.random((count, 2)), QgsCoordinateReferenceSystem("EPSG:28992")
    Features([(table, xy)], count, Qgis.WkbType.Point, crs).save(
        tmp_path / "a.gpkg", "a", QgsProcessingContext(), Progress()
    )
    script = """
import numpy as np
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.processing_provider.layers.bulk import read_geopackage
fields = {"synthetic": True, "qc": True, "hole_id": False}
columns, xyz = read_geopackage("a.gpkg", "", fields, Progress())
np.savez("read", xy=xyz[:, :2], **columns | {"hole_id": columns["hole_id"].astype(str)})
"""
    subprocess.run([*python, script], cwd=tmp_path, check=True)
    with np.load(tmp_path / "read.npz") as read:
        for name, column in (table | {"xy": xy}).items():
            np.testing.assert_array_equal(read[name], column)


# Arrow's structures are so many words of 8 bytes, and `release` is the last but one. An array has
# `buffers` at 5, and `children` at 6.
LAYOUTS = {b"arrow_schema": 9, b"arrow_array": 10}


def words_in(capsule, name):
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return (ctypes.c_uint64 * LAYOUTS[name]).from_address(pointer_in(capsule, name))


def moved(words):
    copy = type(words).from_buffer_copy(words)
    words[-2] = 0
    return copy


def release(words):
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(words[-2])(ctypes.addressof(words))


def exported():
    """Capsules of two columns by name, and weak references that show when each is freed."""
    values = [np.arange(5.0), np.arange(5.0) + 10]
    batch = ArrowBatch({name: (v, np.ones(5, bool)) for name, v in zip("ab", values, strict=True)})
    return dict(zip(LAYOUTS, batch.__arrow_c_array__(), strict=True)), [*map(weakref.ref, values)]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_released_arrow_structure_is_marked_so(name):
    capsules, _ = exported()
    words = words_in(capsules[name], name)
    release(words)
    assert words[-2] == 0


def test_a_moved_arrow_array_and_a_moved_child_last_until_their_own_release():
    capsules, columns = exported()
    whole = moved(words_in(capsules[b"arrow_array"], b"arrow_array"))
    del capsules
    gc.collect()
    assert all(column() is not None for column in columns)

    second = moved(type(whole).from_address((ctypes.c_uint64 * 2).from_address(whole[6])[1]))
    release(whole)
    assert [column() is None for column in columns] == [True, False]
    values = (ctypes.c_uint64 * 2).from_address(second[5])[1]
    assert list((ctypes.c_double * 5).from_address(values)) == [10, 11, 12, 13, 14]
    release(second)
    assert (columns[1](), second[-2]) == (None, 0)


def test_an_arrow_array_that_nobody_takes_goes_with_its_capsule():
    capsules, columns = exported()
    assert all(column() is not None for column in columns)
    del capsules
    assert all(column() is None for column in columns)
