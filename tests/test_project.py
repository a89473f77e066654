"""The project as a whole: its layers of code, its zip and its commands."""

import ast
import json
import os
import re
import subprocess
import sys
import zipfile

from build_zip import build_zip
from helpers import ROOT


def imported_by(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield (node.module or "").partition(".")[0]


def test_imports_run_one_way():
    assert not set(imported_by("algorithms")) & {
        "qgis",
        "PyQt5",
        "PyQt6",
        "osgeo",
        "processing",
        "processing_provider",
        "ui",
    }
    assert "ui" not in set(imported_by("processing_provider"))


def test_starting_qgis_imports_nothing_heavy():
    heavy = {"scipy", "matplotlib", "lxml", "sklearn"}
    code = f"import sys, cpt_mapper.plugin; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def stock_qgis(folder):
    """An environment in which the packages that a stock QGIS lacks cannot be imported."""
    for name in ("sklearn", "pykrige", "shapely", "threadpoolctl"):
        (folder / f"{name}.py").write_text(f"raise ModuleNotFoundError(name={name!r})")
    return os.environ | {"PYTHONPATH": f"{folder}{os.pathsep}{os.environ['PYTHONPATH']}"}


def test_the_demo_runs_on_a_stock_qgis(tmp_path):
    command = [sys.executable, ROOT / "scripts/demo.py", "--output", tmp_path / "demo"]
    subprocess.run(command, env=stock_qgis(tmp_path), check=True)
    with zipfile.ZipFile(tmp_path / "demo/ground_model.qgz") as archive:
        project = archive.read("ground_model.qgs").decode()
    sources = set(re.findall(r'source="\./(\w+\.\w+)', project))
    assert sources >= {"surfaces.tif", "sd.tif", "thickness.tif", "contours.gpkg", "picks.gpkg"}
    assert all((tmp_path / "demo" / source).exists() for source in sources)
    assert "Volumes" in (tmp_path / "demo/report.html").read_text()


def test_the_zip_runs_the_manuals_commands_in_qgis_process(tmp_path):
    with zipfile.ZipFile(build_zip(tmp_path)) as archive:
        assert not any("tests/" in name or "scripts/" in name for name in archive.namelist())
        archive.extractall(tmp_path / "plugins")
    environment = stock_qgis(tmp_path) | {
        "QGIS_PLUGINPATH": str(tmp_path / "plugins"),
        "QT_QPA_PLATFORM": "offscreen",
    }
    environment["PYTHONPATH"] = environment["PYTHONPATH"].replace(os.environ["QGIS_PLUGINPATH"], "")
    script = re.search(r"```sh\n(.*?)```", (ROOT / "docs/scripting.md").read_text(), re.DOTALL)[1]
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, check=True)
    info = json.loads(subprocess.check_output(["gdalinfo", "-json", tmp_path / "top.tif"]))
    assert [band["description"][:7] for band in info["bands"]] == ["Base of"]
    assert (tmp_path / "report.html").stat().st_size > 100_000
    assert (tmp_path / "maps.pdf").stat().st_size > 50_000
