"""Runs inside the QGIS desktop, and times the dock."""

import os
import sys
import time

sys.path.append(os.environ["CPT_DESKTOP_HELPERS"])

import numpy as np
import processing
from qgis.utils import iface, plugin_times, plugins

from driving import RIGHT, click_map, drag_pick, pause, play, press, record, until


def seconds(action, view):
    start = time.perf_counter()
    action()
    view.draw()
    view.repaint()
    return time.perf_counter() - start


def session():
    iface.mainWindow().setGeometry(0, 0, 1500, 900)
    record["start"] = plugin_times["cpt_mapper"]
    temporary = "TEMPORARY_OUTPUT"
    folder = processing.run("cpt:examplesite", {"SOUNDINGS": 320, "OUTPUT": temporary})["OUTPUT"]
    files = processing.runAndLoadResults(
        "cpt:import", {"FOLDER": folder, "OUTPUT": temporary, "LOCATIONS": temporary}
    )
    processing.runAndLoadResults(
        "cpt:groundmodel",
        {"INPUT": files["OUTPUT"]} | dict.fromkeys(("SURFACES", "SD", "PICKS"), temporary),
    )
    start = time.perf_counter()
    plugins["cpt_mapper"].menu.show_dock()
    yield
    record["opening"] = time.perf_counter() - start
    dock = plugins["cpt_mapper"].menu.dock
    record["readings"] = dock.choices.layer("READINGS").featureCount()
    locations = dock.choices.layer("LOCATIONS")
    box = locations.extent()
    iface.mapCanvas().setExtent(box.scaled(1.1))
    yield from pause(2)
    clicks = []
    for feature in list(locations.getFeatures("readings > 1000"))[:20]:
        point = feature.geometry().asPoint()
        clicks.append(seconds(lambda p=point: click_map(p.x(), p.y()), dock.log_view))
        assert dock.log_view.log.marks
        yield from pause(0.3)
    record["log"] = [float(np.median(clicks)), max(clicks)]

    depth, old = dock.log_view.log.marks[0].depth, dock.choices.layer("SURFACES")
    drag_pick(dock.log_view, depth, depth - 0.5)
    yield from pause()
    start = time.perf_counter()
    press(dock, "Update")
    yield from until(lambda: dock.choices.layer("SURFACES") is not old)
    record["update"] = time.perf_counter() - start
    yield from pause(1)

    press(dock, "Draw a section")
    click_map(box.xMinimum(), box.yMinimum())
    click_map(box.xMaximum(), box.yMaximum())
    record["section"] = seconds(
        lambda: click_map(box.xMaximum(), box.yMaximum(), RIGHT), dock.section_view
    )
    assert dock.section_view.section.holes


play(session())
