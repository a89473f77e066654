"""Several runs that write to one GeoPackage."""

import os
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
)
from qgis.PyQt.QtCore import QEventLoop

from cases import definition_of
from helpers import ROOT
from layers import Log, opened, run

# It stops half-way through writing its table, until it is given a line.
PAUSING = """
import os, sys
sys.path += sys.argv[3:]
from headless import start_qgis
from layers import Log, run
qgis, log, paused = start_qgis(), Log(), []
def pause(done):
    if done > 70 and not paused:
        paused.append(print(flush=True))
        input()
log.progressChanged.connect(pause)
run("interpret", log, INPUT=sys.argv[1], OUTPUT=sys.argv[2])
os._exit(0)
"""


@contextmanager
def paused_run(readings, output):
    command = [
        sys.executable,
        "-c",
        PAUSING,
        readings,
        output,
        ROOT / "scripts",
        ROOT / "tests/tools",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        try:
            other.stdout.readline()
            yield other
        finally:
            other.kill()


class OnWaiting(Log):
    def __init__(self, action):
        super().__init__()
        self._action = action

    def pushInfo(self, text):
        super().pushInfo(text)
        if text == "Waiting for another run to finish with site.gpkg.":
            self._action()


def tables_of(path):
    """All in the file but the GeoPackage's own."""
    with closing(sqlite3.connect(path)) as database:
        names = [
            n for (n,) in database.execute("SELECT name FROM sqlite_master WHERE type='table'")
        ]
    own = ("gpkg_", "sqlite_", "layer_styles")
    return {n for n in names if not n.startswith(own) and ("unfinished" in n or n[:6] != "rtree_")}


def test_a_run_waits_for_a_live_one_and_can_be_cancelled_meanwhile(readings, tmp_path):
    shared = tmp_path / "site.gpkg"
    with paused_run(readings, f"{shared}|layername=first") as other:
        unfinished = tables_of(shared)
        assert [name[:14] for name in unfinished] == ["cpt_unfinished"]
        # However long it has held its turn
        os.utime(*tmp_path.glob(".*lock"), (0, 0))

        for output in (f"{shared}|layername=second", shared):
            cancelled_at = []
            log = OnWaiting(lambda: threading.Timer(0.4, cancel).start())

            def cancel(log=log, times=cancelled_at):
                times.append(time.monotonic())
                log.cancel()

            with pytest.raises(QgsProcessingException, match="Cancelled"):
                run("slice", log, INPUT=readings, OUTPUT=output)
            assert time.monotonic() - cancelled_at[0] < 2
            assert tables_of(shared) == unfinished

        log = OnWaiting(lambda: os.write(other.stdin.fileno(), b"\n"))
        run("slice", log, INPUT=readings, OUTPUT=f"{shared}|layername=second")
        assert other.wait(30) == 0
    assert tables_of(shared) == {"first", "second"}
    assert opened(f"{shared}|layername=first").featureCount() == opened(readings).featureCount()
    assert not list(tmp_path.glob(".*"))


def test_what_a_killed_run_left_is_cleared(readings, tmp_path):
    shared = tmp_path / "site.gpkg"
    run("slice", INPUT=readings, OUTPUT=f"{shared}|layername=first")
    with paused_run(readings, f"{shared}|layername=first"):
        pass
    assert len(tables_of(shared)) == 2 and list(tmp_path.glob(".*lock"))
    run("slice", INPUT=readings, OUTPUT=f"{shared}|layername=second")
    assert tables_of(shared) == {"first", "second"}
    assert opened(f"{shared}|layername=first").featureCount() == 12
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("reads_it_too", [False, True])
def test_threads_and_processes_at_once(readings, tmp_path, reads_it_too):
    shared, other, source = tmp_path / "site.gpkg", tmp_path / "other.gpkg", readings
    if reads_it_too:
        source = run("interpret", INPUT=readings, OUTPUT=f"{shared}|layername=t")["OUTPUT"]

    def parameters(i):
        # Half of them name the two files in the other order.
        files = (shared, other) if i % 2 else (other, shared)
        names = ("OUTPUT", "INTERVALS")
        tables = {name: f"{file}|layername=t{i}" for name, file in zip(names, files, strict=True)}
        return {"INPUT": source} | tables

    def start(i):
        settings = (f"{name}={value}" for name, value in parameters(i).items())
        command = ["qgis_process", "run", "cpt:classify", "--", *settings]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    processes, alive, outcomes = [start(0), start(1)], [], []
    for i in range(2, 10):
        context, log = QgsProcessingContext(), Log()
        task = QgsProcessingAlgRunnerTask(definition_of("classify"), parameters(i), context, log)
        task.executed.connect(lambda ok, _, log=log: outcomes.append(ok or log.lines))
        alive.append((context, log, task))
    for _, _, task in alive:
        QgsApplication.taskManager().addTask(task)
    while len(outcomes) < len(alive):
        QgsApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    for process in processes:
        complaints = process.communicate()[1]
        assert process.returncode == 0, complaints
    assert outcomes == [True] * 8
    assert tables_of(shared) - {"t"} == tables_of(other) == {f"t{i}" for i in range(10)}
    for i in range(10):
        made = opened(parameters(i)["OUTPUT"])
        assert made.featureCount() == opened(readings).featureCount()
        assert made.renderer().type() == "categorizedSymbol"
