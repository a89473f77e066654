"""The project as a whole: its layers of code, and its manual."""

import ast
import re
import subprocess
import sys

from check_qgis4 import faults_in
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
    heavy = {"scipy", "matplotlib", "lxml", "charset_normalizer", "sklearn", "importlib.metadata"}
    code = (
        "import sys, cpt_mapper.plugin as plugin, cpt_mapper.ui.unmet_needs; "
        f"print(plugin.unmet_needs() or {heavy} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_check_for_qgis_4_finds_what_it_looks_for():
    source = """
from qgis.PyQt.QtCore import Qt, QVariant
from qgis.core import Qgis, QgsFeatureSink
import PyQt5.QtGui
Qt.LeftButton, QgsFeatureSink.FastInsert, dialog.exec_()
Qt.MouseButton.LeftButton, QgsFeatureSink.Flag.FastInsert, Qgis.WkbType.Point
"""
    assert sorted(line for line, _ in faults_in(source)) == [2, 4, 5, 5, 5]


def test_every_link_in_the_manual_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
            file = page.parent / target if target else page
            assert file.is_file(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_manual_has_no_block_of_code_but_those_that_tests_run():
    """test_install.py runs the most, and test_postgis.py and test_every_tool.py one each."""
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    blocks = {page.name: page.read_text("utf-8").count("```") // 2 for page in pages}
    tested = {"README.md": 1, "installing.md": 1, "scripting.md": 3, "large-data.md": 2}
    assert {name: count for name, count in blocks.items() if count} == tested
