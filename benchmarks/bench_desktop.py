"""The dock's response to a real mouse, with half a million readings in a temporary layer.

Each time runs from the click until the dock has drawn, and includes starting xdotool.
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/desktop"))

from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.examplesite.site_files import write_site
from cpt_mapper.algorithms.examplesite.survey import example_site

from driving import LEFT, MAIN, RIGHT, start_desktop


def seconds(desktop, pixel, is_done, button=LEFT, step=0.0):
    start = time.perf_counter()
    desktop.click_at(pixel, button)
    desktop.wait(lambda: (dock := desktop.ask("dock")) and is_done(dock), step=step)
    # QGIS answers again only once it has drawn.
    desktop.ask("tasks")
    return time.perf_counter() - start


def measure(desktop, files):
    desktop.open_dialog("Import files…", "Import files")
    desktop.fill("Folder", str(files), "Import files")
    readings = re.search(r"([\d,]+) readings", desktop.run("Import files"))[1]
    desktop.close_window("Import files")
    desktop.open_dialog("Ground model…", "Ground model")
    desktop.run_and_close("Ground model")
    print(f"  Loading the plugin: {desktop.ask('plugin')['start']} (0.1 s)")
    opening = seconds(desktop, desktop.find("Logs and sections", MAIN), bool)
    print(f"  Opening the dock on {readings} readings: {opening:.2f} s")

    desktop.click("Zoom Full", MAIN)
    desktop.photograph_map("benchmark")
    places, clicks = desktop.ask("positions", "Locations"), []
    for name in [name for name in places if name.startswith("CPT")][:20]:
        shown, pixel = desktop.ask("dock")["log"], desktop.ask("map_pixel", *places[name])
        clicks.append(seconds(desktop, pixel, lambda dock, shown=shown: dock["log"] != shown))
        time.sleep(0.5)
    print(f"  A log: median {np.median(clicks):.3f} s, worst {max(clicks):.3f} s (0.15 s)")

    before = desktop.ask("dock")
    depth = before["picks"][0][1]
    desktop.drag(desktop.ask("log_pixel", depth), desktop.ask("log_pixel", depth - 0.5))
    desktop.wait(lambda: desktop.ask("dock")["picks"] != before["picks"])
    button = desktop.find("Update the surfaces from the picks", MAIN)
    update = seconds(desktop, button, lambda dock: dock["layers"] != before["layers"], step=0.1)

    low, high = np.reshape(desktop.ask("extent", "Locations"), (2, 2))
    desktop.click("Draw a section", MAIN)
    desktop.click_map(*low)
    desktop.click_map(*high)
    section = seconds(desktop, desktop.ask("map_pixel", *high), lambda d: d["section"], RIGHT)
    print(f"  A section: {section:.2f} s (1 s); an update: {update:.2f} s (3 s)")


def main():
    with tempfile.TemporaryDirectory() as name:
        (files := Path(name, "files")).mkdir()
        write_site(example_site(320, seed=1), files, Progress())
        with start_desktop(Path(name)) as desktop:
            measure(desktop, files)
