"""Input past a stated limit is refused before any of the work is done."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from layers import Log, point_layer, run, shape_layer

ORIGIN = np.array([155_000, 463_000])


def scattered(count):
    rng = np.random.default_rng(0)
    return point_layer(ORIGIN + rng.uniform(0, 5000, (count, 2)), elevation=rng.normal(size=count))


def soundings(count, depth):
    xy = ORIGIN + np.random.default_rng(0).uniform(0, 5000, (count, 2))
    fields = {"depth": [depth] * count, "qc": [5] * count, "ground_level": [0] * count}
    return point_layer(xy, hole_id=[f"C{i}" for i in range(count)], **fields)


def many_lines():
    parts = (f"({200_000 + i} 212000, {200_000 + i} 212500)" for i in range(501))
    return shape_layer(f"MultiLineString({', '.join(parts)})", "EPSG:31370")


def many_horizons():
    return point_layer([ORIGIN] * 51, horizon=range(1, 52), elevation=range(51, 0, -1))


CASES = [
    *((tool, lambda: {"CELL_SIZE": 0.01}) for tool in ("krige", "indicatorkrige", "voxelmodel")),
    *((tool, lambda: {"CELL_SIZE": 0.01}) for tool in ("groundmodel", "surfaces", "nextlocations")),
    ("voxelmodel", lambda: {"STEP": 0.001}),
    ("krige", lambda: {"INPUT": scattered(10_001), "HORIZON": "", "NEIGHBOURS": -1}),
    ("krige", lambda: {"INPUT": scattered(1_501), "HORIZON": "", "VARIOGRAM": "linear"}),
    ("findunits", lambda: {"INPUT": soundings(7_000, 299)}),
    ("findunits", lambda: {"INPUT": soundings(3, 301)}),
    ("surfaces", lambda: {"INPUT": many_horizons()}),
    ("syncpt", lambda: {"INPUT": soundings(20_001, 10)}),
    ("syncpt", lambda: {"TARGETS": scattered(400), "MAX_DEPTH": 300, "STEP": 0.01}),
    ("logs", lambda: {"INPUT": soundings(5_001, 10)}),
    ("section", lambda: {"LINES": many_lines()}),
]


@pytest.mark.parametrize(("name", "settings"), CASES)
def test_past_a_limit(name, settings, inputs):
    log = Log()
    with pytest.raises(QgsProcessingException, match=r"limit|at most|That makes over") as failure:
        run(name, log, **(inputs[name] | settings()))
    assert "Traceback" not in str(failure.value)
    # Reading the input is the first 15% of every tool's progress.
    assert log.progress() <= 15


def test_an_import_of_too_many_bytes(tmp_path):
    for number in range(40):
        with (tmp_path / f"{number}.gef").open("wb") as sparse:
            sparse.truncate(499 * 2**20)
    with pytest.raises(QgsProcessingException, match="limit of 16 GB"):
        run("import", FOLDER=tmp_path)
