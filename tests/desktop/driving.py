"""A QGIS desktop on a virtual screen of its own, driven from outside by mouse and keyboard."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MISSING = [name for name in ("Xvfb", "openbox", "xdotool", "import") if not shutil.which(name)]
MAIN = "(main)"
LEFT, RIGHT = 1, 3
# Generous, for a loaded machine. Only a failure waits this long.
_PATIENCE = float(os.environ.get("CPT_DESKTOP_PATIENCE", 120))


@contextmanager
def start_desktop(folder, *files, settings="", environment=None):
    """`settings` replace the usual profile's. QGIS opens the `files`."""
    profile = folder / "profiles/default/QGIS/QGIS3.ini"
    profile.parent.mkdir(parents=True)
    profile.write_text(settings or (ROOT / "scripts/QGIS3.ini").read_text())
    with ExitStack() as stack:
        output = stack.enter_context((folder / "output.txt").open("w"))

        def start(*command, **options):
            process = subprocess.Popen(command, **{"stdout": output, "stderr": output} | options)
            stack.callback(_end, process)
            return process

        # At any other resolution, Qt's pixels are not the screen's.
        screen = start(
            *("Xvfb", "-displayfd", "1", "-noreset", "-dpi", "96", "-screen", "0", "1600x1000x24"),
            stdout=subprocess.PIPE,
        )
        with screen.stdout:
            display = f":{int(screen.stdout.readline())}"
        variables = (environment or os.environ) | {
            "DISPLAY": display,
            "QT_QPA_PLATFORM": "xcb",
            "CPT_DESKTOP_FOLDER": str(folder),
        }
        # Without a window manager, no dialog gets the keyboard.
        start("openbox", "--config-file", Path(__file__).with_name("openbox.xml"), env=variables)
        qgis = start(
            *("qgis", "--profiles-path", folder, "--noversioncheck", "--nologo"),
            *("--code", Path(__file__).with_name("probe.py"), *files),
            env=variables,
            cwd=folder,
        )
        desktop = Desktop(folder, qgis, variables)
        try:
            desktop.make_room()
            yield desktop
        except Exception:
            desktop.photograph(f"failure_{folder.name}")
            raise


def _end(process):
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Desktop:
    """Controls are named by their text, or by a compiled pattern.

    `window` is part of a window's title, or the whole of a panel's.
    """

    def __init__(self, folder, qgis, variables):
        self.folder, self.qgis, self._variables = folder, qgis, variables

    def ask(self, question, *arguments):
        """Call a function of probe.py."""
        (self.folder / "question.part").write_text(json.dumps([question, arguments]))
        (self.folder / "question.part").rename(self.folder / "question.json")
        path = self.folder / "answer.json"
        self.wait(path.exists, f"an answer to {question}", step=0.005)
        answer = json.loads(path.read_text())
        path.unlink()
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def wait(self, find, what="", seconds=_PATIENCE, step=0.05):
        deadline = time.monotonic() + seconds
        while not (found := find()):
            assert self.qgis.poll() is None, (self.folder / "output.txt").read_text()[-3000:]
            assert time.monotonic() < deadline, f"timed out waiting for {what or find}"
            time.sleep(step)
        return found

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self._variables, check=True)

    def click_at(self, pixel, button=LEFT, times=1):
        self.xdotool("mousemove", *pixel, "click", "--repeat", times, "--delay", 10, button)

    def drag(self, start, end):
        middle = [(a + b) // 2 for a, b in zip(start, end, strict=True)]
        self.xdotool("mousemove", *start, "mousedown", LEFT, "mousemove", *middle)
        self.xdotool("mousemove", *end, "sleep", 0.1, "mouseup", LEFT)

    def keys(self, *keys):
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--delay", 2, "--", text)

    def find(self, text, window=""):
        """Its pixel, once it is in view and has stopped moving."""
        pattern, last = getattr(text, "pattern", None) or re.escape(text), None

        def settled():
            nonlocal last
            before, last = last, self.ask("control", pattern, window)
            if last and "wheel" in last:
                self.click_at(last["at"], 5 if last["wheel"] > 0 else 4, times=2)
                return None
            return last == before and last

        try:
            return self.wait(settled, f"'{pattern}' in '{window}'", step=0.02)["at"]
        except AssertionError as error:
            raise AssertionError(f"{error}, among {self.ask('controls', window)}") from None

    def click(self, text, window="", times=1):
        self.click_at(self.find(text, window), times=times)

    def menu(self, *entries):
        for entry in entries:
            self.click(entry, MAIN)

    def fill(self, label, text, window):
        self.click(label, window)
        self.keys("ctrl+a")
        self.type(text)
        self.keys("Tab")

    def choose(self, label, entry, window):
        """From a drop-down list."""
        self.click(label, window)
        # Qt takes a quick second click for the end of the first.
        time.sleep(0.5)
        self.click(entry, window)

    def click_map(self, x, y, button=LEFT):
        self.click_at(self.ask("map_pixel", x, y), button)

    def wait_for_window(self, title):
        self.wait(lambda: self.ask("is_active", title), f"the window '{title}'")

    def close_window(self, title):
        self.wait_for_window(title)
        self.keys("alt+F4")
        self.wait(lambda: not self.ask("is_open", title), f"'{title}' to close")

    def make_room(self):
        """Wait until QGIS fills the screen, and close its browser panel."""
        self.wait_for_window(MAIN)
        self.wait(lambda: self.find("Render", MAIN)[1] > 900, "the window to grow")
        self.menu("View", "Panels", re.compile("Browser( Panel)?"))
        self.wait(lambda: not self.ask("controls", "Browser"), "the browser to close")

    def give_up_project(self, shortcut):
        """Press the keys that close a project, and say that nothing is to be saved."""
        self.keys(shortcut)
        self.click("Yes", "Close Project")
        self.click("Discard", "Save Project")

    def open_dialog(self, entry, title):
        self.click(entry, MAIN)
        self.wait_for_window(title)
        self.ask("collect_garbage")

    def run(self, window):
        """Press Run in a tool's dialog, wait until it has succeeded, and give its log."""
        earlier, started = len(self.ask("run_log", window)), len(self.ask("tasks"))

        def log():
            return self.ask("run_log", window)[earlier:]

        self.click("Run", window)
        self.wait(lambda: len(self.ask("tasks")) > started, f"Run to start {window}", seconds=30)
        self.wait(lambda: "' finished" in log(), f"{window} to finish")
        assert "Execution completed" in log() and "Traceback" not in log(), log()
        return log()

    def run_and_close(self, window):
        self.run(window)
        self.close_window(window)

    def drawn(self):
        """The names of the layers on the canvas, from the top."""
        return [layer["name"] for layer in self.ask("layers") if layer["is_drawn"]]

    def photograph(self, name):
        path = ROOT / ".build" / f"{name}.png"
        subprocess.run(["import", "-window", "root", path], env=self._variables, check=True)
        return path

    def photograph_map(self, name):
        """Once the map is drawn."""
        self.wait(
            lambda: not any(time.sleep(0.2) or self.ask("canvas")["is_drawing"] for _ in range(3))
        )
        return self.photograph(name)
