"""Keeping alive the threads that run tools, so that the CRSs built in them last."""

from qgis.core import QgsApplication

_NEVER = -1


def keep_task_threads() -> None:
    """Stop Qt from ending the task manager's threads after 30 idle seconds.

    QGIS caches each CRS, and empties it for every holder when the thread that first built it ends.
    It stays valid, but has no WKT. Tools cannot avoid building them, since QGIS does so whenever it
    opens a layer or reads a parameter. A thread of our own must never build one.
    """
    QgsApplication.taskManager().threadPool().setExpiryTimeout(_NEVER)
