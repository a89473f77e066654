"""For scripts inside the QGIS desktop. A session is a generator that yields to let QGIS work."""

import json
import os
import time
import traceback
from pathlib import Path

from qgis.core import QgsApplication, QgsPointXY
from qgis.PyQt.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from qgis.PyQt.QtGui import QMouseEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QToolButton
from qgis.utils import iface

FOLDER = Path(os.environ["CPT_DESKTOP_FOLDER"])
LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
record = {}


def play(steps):
    def step():
        try:
            next(steps)
            QTimer.singleShot(10, step)
            return
        except StopIteration:
            pass
        except Exception:
            record["error"] = traceback.format_exc()
            iface.mainWindow().grab().save(str(FOLDER / "error.png"))
        (FOLDER / "record.json").write_text(json.dumps(record, indent=1))
        os._exit(0)

    QTimer.singleShot(500, step)


def until(is_done, seconds=90):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, "timed out"
        yield


def pause(seconds=0.4):
    end = time.monotonic() + seconds
    yield from until(lambda: time.monotonic() > end)


def photograph(name):
    iface.messageBar().clearWidgets()
    yield from pause()
    iface.mapCanvas().waitWhileRendering()
    iface.mainWindow().grab().save(str(FOLDER / f"{name}.png"))


def press(within, text):
    (button,) = (
        b for b in within.findChildren(QToolButton) if b.text().startswith(text) and b.isVisible()
    )
    QTest.mouseClick(button, LEFT)


def click_map(x, y, button=LEFT):
    pixel = iface.mapCanvas().getCoordinateTransform().transform(QgsPointXY(x, y))
    QTest.mouseClick(
        iface.mapCanvas().viewport(), button, pos=QPoint(round(pixel.x()), round(pixel.y()))
    )


def pixel_of(view, ax, x, y):
    across, up = ax.transData.transform((x, y)) / view.device_pixel_ratio
    return QPoint(round(across), round(view.height() - up))


def move_mouse(widget, pixel, buttons=Qt.MouseButton.NoButton):
    """QTest's own move needs a window manager."""
    event = QMouseEvent(
        QEvent.Type.MouseMove,
        QPointF(pixel),
        Qt.MouseButton.NoButton,
        buttons,
        Qt.KeyboardModifier.NoModifier,
    )
    QgsApplication.sendEvent(widget, event)


def drag_pick(view, depth, to):
    start, end = (pixel_of(view, view.panels.axes[0], 1, d) for d in (depth, to))
    QTest.mousePress(view, LEFT, pos=start)
    move_mouse(view, end, LEFT)
    QTest.mouseRelease(view, LEFT, pos=end)
