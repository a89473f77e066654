"""Runs inside the QGIS desktop: from first use to printed sheets, with the mouse."""

import os
import sys

sys.path.append(os.environ["CPT_DESKTOP_HELPERS"])

from qgis.core import QgsProject
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QComboBox, QDialog, QDockWidget, QMenu, QToolBar
from qgis.utils import iface, loadPlugin, plugins, startPlugin, unloadPlugin

from driving import (
    FOLDER,
    LEFT,
    RIGHT,
    click_map,
    drag_pick,
    move_mouse,
    pause,
    photograph,
    pixel_of,
    play,
    press,
    record,
    until,
)

project, window = QgsProject.instance(), iface.mainWindow()
record["uncaught"] = []
sys.excepthook = lambda kind, error, _: record["uncaught"].append(repr(error))


def height(surfaces, point):
    return surfaces.dataProvider().sample(point, 1)[0]


def edit_picks(dock, point):
    view, before = dock.log_view, dock.log_view.log.marks[0]
    drag_pick(view, before.depth, before.depth + 1.5)
    assert abs(view.log.marks[0].depth - before.depth - 1.5) < 0.15
    press(iface.digitizeToolBar(), "Undo")
    assert view.log.marks[0] == before
    drag_pick(view, before.depth, view.log.marks[1].depth + 1)
    assert "cannot pass" in dock.caption.text() and view.log.marks[0] == before

    for entry, depth in (("Remove", before.depth), ("Put", before.depth + 1.5)):
        QTest.mouseClick(view, RIGHT, pos=pixel_of(view, view.panels.axes[0], 1, depth))
        yield from pause(0.2)
        menu = next(menu for menu in dock.findChildren(QMenu) if menu.isVisible())
        first = menu.actions()[0]
        assert first.text().startswith(f"{entry} {before.horizon}")
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(first).center())
        yield from pause(0.2)
        assert (view.log.marks[0].horizon == before.horizon) == (entry == "Put")

    old = dock.choices.layer("SURFACES")
    press(dock, "Update")
    yield from until(lambda: dock.choices.layer("SURFACES") is not old)
    new = dock.choices.layer("SURFACES")
    assert abs(height(old, point) - height(new, point) - 1.5) < 0.4
    assert new.extent() == old.extent() and not project.layerTreeRoot().findLayer(old).isVisible()


def session():
    window.setGeometry(0, 0, 1500, 900)
    yield from pause()
    toolbar, menu = window.findChild(QToolBar, "CptMapperToolbar"), plugins["cpt_mapper"].menu
    press(toolbar, "Model the example site")
    yield from until(lambda: menu.dock)
    dock = menu.dock
    for other in window.findChildren(QDockWidget):
        other.setVisible(other is dock or other.objectName() == "Layers")
    window.resizeDocks([dock], [600], Qt.Orientation.Horizontal)
    yield from pause()
    locations = dock.choices.layer("LOCATIONS")
    box = locations.extent()
    iface.mapCanvas().setExtent(box.scaled(1.15))
    iface.mapCanvas().refresh()
    yield from pause()
    point = next(locations.getFeatures("hole_id = 'CPT015'")).geometry().asPoint()
    click_map(point.x(), point.y())
    assert dock.log_view.log.name == "CPT015" and dock.log_view.log.units
    beside = dock.findChild(QToolBar).findChild(QComboBox)
    for expected in ("m away", "Right column: BH02"):
        QTest.keyClick(beside, Qt.Key.Key_Down)
        assert expected in dock.caption.text()
    yield from photograph("dock_log")
    yield from edit_picks(dock, point)

    press(dock, "Next doubtful")
    assert "to review" in dock.caption.text()
    click_map(box.xMinimum() + 0.02 * box.width(), box.yMinimum() + 0.12 * box.height())
    yield from until(lambda: dock.log_view.log)
    assert dock.log_view.log.is_synthetic and dock.log_view.log.units
    yield from photograph("dock_prediction")

    press(dock, "Draw a section")
    click_map(box.xMinimum(), box.yMinimum())
    click_map(box.xMaximum(), box.yMaximum())
    click_map(box.xMaximum(), box.yMaximum(), RIGHT)
    yield from pause()
    view = dock.section_view
    middle = pixel_of(view, view.figure.axes[0], view.section.length / 2, view.section.top)
    move_mouse(view, middle)
    assert dock._marker.getPoint(0).distance(box.center()) < 0.02 * box.width()
    yield from photograph("dock_section")

    iface.vectorLayerTools().saveEdits(dock.choices.layer("PICKS"))
    press(toolbar, "Map sheets")
    yield from pause()
    dialog = next(
        d for d in window.findChildren(QDialog) if "map sheets" in d.windowTitle().lower()
    )
    dialog.setParameters(dialog.createProcessingParameters() | {"PDF": str(FOLDER / "sheets.pdf")})
    QTest.mouseClick(dialog.runButton(), LEFT)
    yield from until(lambda: project.layoutManager().layouts())
    dialog.close()
    assert project.layoutManager().layoutByName("Map sheets").pageCollection().pageCount() == 4
    assert (FOLDER / "sheets.pdf").stat().st_size > 50_000

    press(toolbar, "Help")
    yield from pause()
    assert "ground model" in menu._help.toPlainText()
    iface.pluginMenu().actions()[-1].menu().actions()[-1].menu().actions()[0].trigger()
    yield from pause()
    from processing.modeler.ModelerDialog import ModelerDialog

    assert len(ModelerDialog.dlgs[-1].model().childAlgorithms()) == 2
    ModelerDialog.dlgs[-1].grab().save(str(FOLDER / "modeller.png"))
    project.layoutManager().clear()
    project.removeAllMapLayers()
    yield from pause()
    press(dock, "Show the log")
    click_map(point.x(), point.y())
    assert "no readings" in dock.caption.text() and dock.log_view.log is None

    unloadPlugin("cpt_mapper")
    yield from pause()
    assert not window.findChild(QToolBar, "CptMapperToolbar")
    assert not window.findChild(QDockWidget, "CptMapperDock")
    assert loadPlugin("cpt_mapper") and startPlugin("cpt_mapper")
    plugins["cpt_mapper"].menu.show_dock()
    yield from pause()
    record["finished"] = True


play(session())
