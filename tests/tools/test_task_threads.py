"""A CRS that is first built in a tool's thread must outlast the run."""

import time

import numpy as np
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)

from layers import TEMPORARY, point_layer

# Milliseconds, in place of Qt's 30 seconds
EXPIRY = 100


def in_background(*runs):
    """Start them all at once, and then wait until idle threads would have ended."""
    manager, kept, outcomes = QgsApplication.taskManager(), [], []
    manager.threadPool().setExpiryTimeout(EXPIRY)
    for tool, parameters in runs:
        context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
        context.setProject(QgsProject.instance())
        definition = QgsApplication.processingRegistry().algorithmById(tool)
        task = QgsProcessingAlgRunnerTask(definition, parameters, context, feedback)
        task.executed.connect(lambda ok, _, log=feedback: outcomes.append(ok or log.textLog()))
        kept.append((task, context, feedback))
        manager.addTask(task)
    deadline = time.monotonic() + 120
    while len(outcomes) < len(runs) and time.monotonic() < deadline:
        QgsApplication.processEvents()
        time.sleep(0.01)
    assert outcomes == [True] * len(runs)
    time.sleep(10 * EXPIRY / 1000)
    return kept


def delivery_in(folder, code):
    folder.mkdir()
    rows = [
        f"{i},{500_000 + 90 * (i % 3)},{5_000_000 + 70 * (i // 3)},0,{depth / 5},{qc},{qc / 60}"
        for i in range(6)
        for depth in range(1, 50)
        for qc in [(1 if depth < 20 + i else 15) + depth % 3 / 10]
    ]
    heading = "hole_id,x,y,ground_level (m),depth (m),qc (MPa),fs (MPa)"
    (folder / "a.csv").write_text("\n".join([heading, *rows]))
    return {"FOLDER": str(folder), "CRS": f"EPSG:{code}"}


def assert_whole(context):
    layers = context.temporaryLayerStore().mapLayers().values()
    systems = [layer.crs() for layer in layers if layer.isSpatial()]
    assert systems and all(crs.toWkt() for crs in systems)


# Only the first to build a CRS can lose it, so each case has its own, which no other test uses.
def test_several_runs_at_once(tmp_path):
    runs = [
        ("cpt:import", delivery_in(tmp_path / str(code), code) | {"OUTPUT": TEMPORARY})
        for code in range(32641, 32647)
    ]
    for _, context, _ in in_background(*runs):
        assert_whole(context)


def test_a_run_inside_a_model(tmp_path):
    model = QgsApplication.processingRegistry().algorithmById("cpt:Files to ground model")
    parameters = delivery_in(tmp_path / "files", 32647)
    parameters |= {p.name(): TEMPORARY for p in model.destinationParameterDefinitions()}
    ((_, context, _),) = in_background((model.id(), parameters))
    assert_whole(context)


def test_the_utm_zone_of_a_site_in_degrees():
    rng = np.random.default_rng(0)
    points = point_layer(
        rng.uniform((105, 40), (105.01, 40.01), (20, 2)), "EPSG:4326", z=rng.random(20)
    )
    parameters = {"INPUT": points, "FIELD": "z", "OUTPUT": TEMPORARY, "CONTOURS": TEMPORARY}
    ((_, context, _),) = in_background(("cpt:krige", parameters))
    assert_whole(context)
