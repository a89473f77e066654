"""QGIS without a window, with Processing and the plugin loaded."""

import os
from functools import cache


@cache
def start_qgis():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from qgis.core import QgsApplication

    application = QgsApplication([], False)
    application.initQgis()
    from processing.core.Processing import Processing

    from cpt_mapper import classFactory

    Processing.initialize()
    plugin = classFactory(None)
    plugin.initProcessing()
    return application, plugin
