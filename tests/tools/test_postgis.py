"""Layers in a real PostGIS server, which these tests start in a folder of their own."""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import psycopg2
import pytest
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEventLoop

from cpt_mapper.processing_provider.layers.staging import Staging

from cases import definition_of
from helpers import examples_in
from layers import Log, RasterFile, cancelling_at, rows, run

PASSWORD = "not-for-outputs"


class Server:
    def __init__(self, port):
        self.login = {
            "PGHOST": "127.0.0.1",
            "PGPORT": str(port),
            "PGUSER": "cpt",
            "PGPASSWORD": PASSWORD,
        }
        self._settings = (
            f"dbname='ground' host=127.0.0.1 port={port} user='cpt' password='{PASSWORD}'"
        )

    def connect(self):
        return psycopg2.connect(self._settings)

    def query(self, statement):
        connection = self.connect()
        with connection, connection.cursor() as cursor:
            cursor.execute(statement)
            found = cursor.fetchall() if cursor.description else None
        connection.close()
        return found

    def address(self, table, schema="site"):
        return f'postgres://{self._settings} table="{schema}"."{table}" (geom)'

    def tables(self):
        return {
            n for (n,) in self.query("SELECT tablename FROM pg_tables WHERE schemaname = 'site'")
        }


@pytest.fixture(scope="module")
def server():
    with tempfile.TemporaryDirectory() as name, socket.socket() as probe:
        folder = Path(name)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        (folder / "password").write_text(PASSWORD)
        # PostgreSQL refuses to run as root, and another user may be unable to read the checkout.
        as_user = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []

        def command(*words):
            subprocess.run([*as_user, *words], check=True, cwd=folder, stdout=subprocess.DEVNULL)

        login = ("-U", "cpt", "--pwfile=password", "-A", "scram-sha-256")
        command("initdb", "data", *login, "-E", "UTF8", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k '' -F"
        command("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)
        try:
            started = Server(port)
            subprocess.run(["createdb", "ground"], env=os.environ | started.login, check=True)
            started.query("CREATE EXTENSION postgis; CREATE SCHEMA site")
            yield started
        finally:
            QgsProject.instance().clear()
            command("pg_ctl", "stop", "-D", "data", "-m", "immediate")


@pytest.fixture(scope="module")
def stored(server, site_folder):
    tables = {name: server.address(name.lower()) for name in ("LOCATIONS", "LOGS", "PROBLEMS")}
    run("import", FOLDER=site_folder, OUTPUT=server.address("all readings"), **tables)
    return server.address("all readings")


def without_keys(layer):
    return [
        {k: v for k, v in row.items() if k != "id"}
        for row in sorted(rows(layer), key=lambda row: row["id"])
    ]


def layer_at(address):
    return QgsVectorLayer(address.removeprefix("postgres://"), "table", "postgres")


def test_the_main_job_from_and_to_tables(server, stored, readings, model, tmp_path):
    assert without_keys(layer_at(stored)) == rows(readings)
    tables = {"PICKS": server.address("Picks; 'é'"), "CONTOURS": server.address("contours")}
    files = {"SURFACES": tmp_path / "surfaces.tif", "REPORT": tmp_path / "report.html"}
    log = Log()
    results = run("groundmodel", log, INPUT=stored, CELL_SIZE=20, **tables, **files)

    np.testing.assert_array_equal(
        RasterFile(files["SURFACES"]).values, RasterFile(model["SURFACES"]).values
    )
    for name in tables:
        assert without_keys(results[name]) == rows(model[name])
    assert results["PICKS"].crs().authid() == "EPSG:31370"
    assert server.query("SELECT obj_description('site.contours'::regclass)")[0][0].startswith(
        "CPT Mapper"
    )
    assert PASSWORD not in log
    assert not any(PASSWORD.encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_a_key_that_comes_from_the_input_stays_the_key(server, stored):
    keyed = server.address("keyed", "public").replace(" table=", " key='id' table=")
    made = run("interpret", INPUT=stored, OUTPUT=keyed)["OUTPUT"]
    assert {row["id"]: row["qc"] for row in rows(made)} == {
        row["id"]: row["qc"] for row in rows(layer_at(stored))
    }
    assert made.wkbType() == layer_at(stored).wkbType() == Qgis.WkbType.PointZ
    assert made.extent() == layer_at(stored).extent()


def test_a_filtered_table_in_and_a_styled_one_out(server, stored):
    import processing

    layer = layer_at(stored)
    layer.setSubsetString("hole_id = 'CPT002'")
    output = QgsProcessingOutputLayerDefinition(server.address("classes"), QgsProject.instance())
    processing.runAndLoadResults("cpt:classify", {"INPUT": layer, "OUTPUT": output}, feedback=Log())
    (loaded,) = QgsProject.instance().mapLayersByName("Classified readings")
    assert (loaded.providerType(), loaded.renderer().type()) == ("postgres", "categorizedSymbol")
    assert loaded.featureCount() == layer.featureCount() > 100


def test_tables_are_written_from_a_background_task(server, stored, tmp_path):
    for _ in range(2):
        parameters = {
            "INPUT": stored,
            "OUTPUT": server.address("background"),
            "INTERVALS": f"{tmp_path / 'site.gpkg'}|layername=intervals",
        }
        context, log, outcomes = QgsProcessingContext(), Log(), []
        task = QgsProcessingAlgRunnerTask(definition_of("classify"), parameters, context, log)
        task.executed.connect(lambda *outcome, to=outcomes: to.append(outcome))
        QgsApplication.taskManager().addTask(task)
        while not outcomes:
            QgsApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        ((has_succeeded, results),) = outcomes
        assert has_succeeded, log.lines
        assert context.getMapLayer(results["OUTPUT"]).featureCount() == len(rows(layer_at(stored)))
        assert len(rows(results["INTERVALS"])) > 50


def test_a_table_is_replaced_only_by_a_whole_one(server, stored):
    again = {"INPUT": stored, "OUTPUT": server.address("result")}
    earlier, tables = rows(run("slice", **again)["OUTPUT"]), server.tables()

    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("interpret", cancelling_at(80), **again)
    with server.connect() as other:
        other.cursor().execute("LOCK TABLE site.result IN ACCESS SHARE MODE")
        with pytest.raises(QgsProcessingException, match=r"Cannot replace .* lock timeout"):
            run("slice", **again)
    server.query("CREATE VIEW site.dependant AS SELECT * FROM site.result")
    with pytest.raises(QgsProcessingException, match="depend on it"):
        run("slice", **again)
    assert (rows(layer_at(again["OUTPUT"])), server.tables()) == (earlier, tables)

    server.query("DROP VIEW site.dependant")
    assert rows(run("slice", **again, STATISTIC="max")["OUTPUT"]) != earlier
    assert server.tables() == tables


@pytest.mark.parametrize("obstacle", ["a folder", "a view", "a view made at the last moment"])
def test_tables_and_files_are_replaced_all_or_none(server, model, tmp_path, obstacle, monkeypatch):
    tables = {"CONTOURS": server.address("lines"), "FILLED_CONTOURS": server.address("bands")}
    outputs = tables | {"SURFACES": tmp_path / "surfaces.tif"}
    run("surfaces", INPUT=model["PICKS"], CELL_SIZE=50, **outputs)

    def state():
        layers = [rows(layer_at(address)) for address in tables.values()]
        return layers, server.tables(), outputs["SURFACES"].read_bytes()

    before, log, move = state(), Log(), Staging.commit
    view = "CREATE VIEW site.dependant AS SELECT * FROM site.bands"
    if obstacle == "a folder":
        outputs["SD"] = tmp_path / "sd.tif"
        log.progressChanged.connect(lambda _: outputs["SD"].mkdir(exist_ok=True))
    elif obstacle == "a view":
        server.query(view)
    else:
        monkeypatch.setattr(Staging, "commit", lambda own: (move(own), server.query(view)))
    with pytest.raises(QgsProcessingException, match="Cannot replace"):
        run("surfaces", log, INPUT=model["PICKS"], CELL_SIZE=40, CONTOUR_INTERVAL=0.3, **outputs)
    server.query("DROP VIEW IF EXISTS site.dependant")
    assert state() == before


def test_an_input_table_or_a_missing_schema_is_refused(server, stored):
    with pytest.raises(QgsProcessingException, match="is an input"):
        run("slice", INPUT=stored, OUTPUT=stored.replace("127.0.0.1", "localhost"))
    with pytest.raises(QgsProcessingException, match="schema exists") as failure:
        run("slice", INPUT=stored, OUTPUT=server.address("a", schema="missing"))
    assert PASSWORD not in str(failure.value)


def test_the_manuals_commands(server, site_folder, model, tmp_path):
    (tmp_path / "site").symlink_to(site_folder)
    (script,) = examples_in("docs/large-data.md", "PostGIS")
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=os.environ | server.login, check=True)
    assert without_keys(layer_at(server.address("picks"))) == rows(model["PICKS"])
