"""Runs inside a desktop that has never seen the plugin: install its zip, and do the main job."""

import os
import sys

sys.path.append(os.environ["CPT_DESKTOP_HELPERS"])

import pyplugin_installer
from qgis.core import QgsProject
from qgis.PyQt.QtWidgets import QToolBar
from qgis.utils import available_plugins, iface, plugins

from driving import pause, play, press, record, until


def session():
    assert "cpt_mapper" not in available_plugins
    pyplugin_installer.instance().installFromZipFile(os.environ["CPT_DESKTOP_ZIP"])
    record["loaded_from"] = sys.modules["cpt_mapper"].__file__
    yield from pause()
    press(iface.mainWindow().findChild(QToolBar, "CptMapperToolbar"), "Model the example site")
    yield from until(lambda: plugins["cpt_mapper"].menu.dock)
    record["layers"] = [layer.name() for layer in QgsProject.instance().mapLayers().values()]


play(session())
