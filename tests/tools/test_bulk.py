"""Reading and writing whole columns gives what QGIS's own loops over features give."""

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

from cpt_mapper.algorithms.progress import Progress
from cpt_mapper.algorithms.table import text_array
from cpt_mapper.processing_provider.storage import bulk
from cpt_mapper.processing_provider.storage.input_layers import describe_layer
from cpt_mapper.processing_provider.storage.layer_reader import read_points
from cpt_mapper.processing_provider.storage.layer_writer import Features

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
