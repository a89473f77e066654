"""Runs inside the QGIS desktop: every tool twice, through its dialog, in the background.

It leaves a record of what happened, and screenshots, in the folder CPT_DESKTOP_FOLDER.
"""

import os
import sys
import threading

import processing
from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QDockWidget, QTextEdit
from qgis.utils import iface, loadPlugin, plugins, startPlugin, unloadPlugin

sys.path += [os.environ["CPT_DESKTOP_HELPERS"] + folder for folder in ("", "/../tools")]
from driving import FOLDER, photograph, play, record
from layers import ROCK_FIELDS, TEMPORARY, diagonal, rock_samples

DATA = os.environ.get("CPT_DESKTOP_DATA")
record["runs"] = []
project = QgsProject.instance()


def watch_threads():
    """Note whether each run's work is on the main thread."""
    from cpt_mapper.processing_provider.job import Job

    enter = Job.__enter__

    def noting(job):
        is_background = threading.current_thread() is not threading.main_thread()
        record["runs"][-1].setdefault("in_background", is_background)
        return enter(job)

    Job.__enter__ = noting


def run_dialog(tool, parameters):
    """Yields until the dialog has finished, and gives its results."""
    run = {"tool": tool}
    record["runs"].append(run)
    dialog = processing.createAlgorithmDialog(tool, parameters)
    dialog.algorithmFinished.connect(lambda succeeded, _: run.update(succeeded=succeeded))
    dialog.resize(900, 760)
    dialog.show()
    yield
    dialog.grab().save(str(FOLDER / f"dialog_{tool.partition(':')[2]}.png"))
    before = set(project.mapLayers())
    dialog.runButton().click()
    while "succeeded" not in run:
        if dialog.messageBar().currentItem():
            raise RuntimeError(f"{tool}: {dialog.messageBar().currentItem().text()}")
        yield
    yield
    run["log"] = dialog.findChild(QTextEdit, "txtLog").toPlainText()
    run["layers"] = [describe(project.mapLayer(new)) for new in set(project.mapLayers()) - before]
    results = dialog.results()
    dialog.close()
    return results


def describe(layer):
    node = project.layerTreeRoot().findLayer(layer.id())
    groups, parent = [], node.parent()
    while parent.parent():
        groups.insert(0, parent.name())
        parent = parent.parent()
    renderer = layer.renderer()
    return {
        "name": layer.name(),
        "groups": groups,
        "visible": node.isVisible(),
        "renderer": renderer.type() if renderer else None,
        "band": renderer.usesBands()[0] if hasattr(renderer, "usesBands") else None,
        "labelled": hasattr(layer, "labelsEnabled") and layer.labelsEnabled(),
    }


def twice(tool, parameters):
    yield from run_dialog(tool, parameters)
    return (yield from run_dialog(tool, parameters))


def screenshot(name, extent):
    for dock in iface.mainWindow().findChildren(QDockWidget):
        dock.setVisible(dock.objectName() in ("Layers", "ProcessingToolbox"))
    iface.messageBar().clearWidgets()
    toolbox = iface.mainWindow().findChild(QDockWidget, "ProcessingToolbox")
    toolbox.searchBox.setText("geotechnical")
    iface.mainWindow().resizeDocks(
        [iface.mainWindow().findChild(QDockWidget, "Layers"), toolbox],
        [360, 250],
        Qt.Orientation.Horizontal,
    )
    yield
    iface.mapCanvas().setExtent(extent.buffered(0.02 * extent.width()))
    iface.mapCanvas().refresh()
    yield from photograph(name)


def session():
    iface.mainWindow().setGeometry(0, 0, 1500, 900)
    watch_threads()
    site = yield from twice(
        "cpt:examplesite",
        {"SOUNDINGS": 60 if DATA == "" else 12, "OUTPUT": TEMPORARY},
    )
    files = {"FOLDER": DATA or site["OUTPUT"]}
    readings = (yield from run_dialog("cpt:import", files))["OUTPUT"]
    model = yield from run_dialog("cpt:groundmodel", {"INPUT": readings})
    extent = project.mapLayersByName("Locations")[0].extent()
    record["groups"] = [group.name() for group in project.layerTreeRoot().children()]
    project.layerTreeRoot().findGroup("Site investigation").setExpanded(False)
    maps = project.layerTreeRoot().findGroup("Maps")
    shown = len(maps.children()) - (1 if DATA else 2)
    maps.children()[shown].setItemVisibilityChecked(True)
    for i, group in enumerate(maps.children()):
        group.setExpanded(i == shown)
    yield from screenshot("ground_model", extent.buffered(0.06 * extent.width()))

    yield from run_dialog("cpt:import", files)
    yield from run_dialog("cpt:groundmodel", {"INPUT": readings, "MANUAL_PICKS": model["PICKS"]})
    # The other tools get a small site, to keep the test short.
    names = ("OUTPUT", "LOCATIONS", "LOGS", "SAMPLES")
    small = processing.runAndLoadResults(
        "cpt:import", {"FOLDER": site["OUTPUT"]} | dict.fromkeys(names, TEMPORARY)
    )
    readings = small["OUTPUT"]
    model = processing.runAndLoadResults(
        "cpt:groundmodel", {"INPUT": readings, "SURFACES": TEMPORARY, "PICKS": TEMPORARY}
    )
    samples = project.addMapLayer(rock_samples()[0])
    line = project.addMapLayer(diagonal(project.mapLayer(small["LOCATIONS"])))
    classes = yield from twice("cpt:cluster", {"INPUT": readings})
    for tool, parameters in {
        "cpt:variogram": {"INPUT": readings, "FIELD": "qc"},
        "cpt:indicatorkrige": {
            "INPUT": model["PICKS"],
            "HORIZON": "1",
            "FIELD": "depth",
            "THRESHOLDS": "5, 5.5, 6",
        },
        "cpt:voxelmodel": {"INPUT": classes["OUTPUT"], "FIELD": "cluster"},
        "cpt:nextlocations": {"INPUT": model["PICKS"]},
        "cpt:trainclassifier": {"INPUT": readings, "LOGS": small["LOGS"]},
        "cpt:trainliquidity": {"INPUT": readings, "LOGS": small["SAMPLES"]},
        "cpt:syncpt": {"INPUT": readings, "TARGETS": small["LOCATIONS"]},
        "cpt:stratdepth": {"INPUT": readings, "REFERENCE": model["SURFACES"]},
        "cpt:gradesamples": {"INPUT": samples.id(), "FIELDS": ROCK_FIELDS},
        "cpt:applymodel": {"INPUT": readings, "MODEL": classes["MODEL"]},
        "cpt:logs": {"INPUT": readings, "PICKS": model["PICKS"]},
        "cpt:section": {"INPUT": readings, "LINES": line.id(), "SURFACES": model["SURFACES"]},
        "cpt:mapsheets": {"SURFACES": model["SURFACES"], "PICKS": model["PICKS"]},
        "cpt:pickhorizon": {"INPUT": readings},
        "cpt:slice": {"INPUT": readings, "BASE_DEPTH": 8},
        "cpt:fromlayer": {"INPUT": readings},
        "cpt:interpret": {"INPUT": readings, "CORRELATIONS": ["su", "phi"]},
        "cpt:classify": {"INPUT": readings},
        "cpt:findunits": {"INPUT": readings},
        "cpt:surfaces": {"INPUT": model["PICKS"]},
        "cpt:extractsurface": {"INPUT": model["SURFACES"], "NAME": "1"},
        "cpt:krige": {"INPUT": model["PICKS"], "HORIZON": "1"},
    }.items():
        yield from twice(tool, parameters)

    registry = QgsApplication.processingRegistry()
    record["tools"] = [
        tool.id()
        for tool in registry.providerById("cpt").algorithms()
        if tool.group() != "6 Models"
    ]
    unloadPlugin("cpt_mapper")
    record["unloaded"] = registry.providerById("cpt") is None
    record["reloaded"] = (
        loadPlugin("cpt_mapper") and startPlugin("cpt_mapper") and "cpt_mapper" in plugins
    )


play(session())
