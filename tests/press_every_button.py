"""Runs inside a desktop that cannot run the plugin, and records what its user would be told."""

import json
import os
import traceback
from pathlib import Path

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QMessageBox, QToolBar
from qgis.utils import iface, unloadPlugin


def notices():
    return [item.text() for item in iface.messageBar().items()]


def look():
    window = iface.mainWindow()
    seen = {"at_start": notices(), "buttons": []}
    for action in window.findChild(QToolBar, "CptMapperToolbar").actions():
        action.trigger()
        boxes = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
        seen["buttons"].append([box.text() for box in boxes])
        for box in boxes:
            box.close()
    tools = QgsApplication.processingRegistry().providerById("cpt").algorithms()
    seen["tools"] = {tool.id(): tool.canExecute() for tool in tools}
    seen["unloaded"] = unloadPlugin("cpt_mapper")
    return seen | {"at_end": notices()}


def report():
    try:
        seen = look()
    except Exception:
        seen = {"error": traceback.format_exc()}
    Path("seen.json").write_text(json.dumps(seen))
    os._exit(0)


QTimer.singleShot(500, report)
