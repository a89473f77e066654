"""Without a package, or on too old a Python, the plugin loads and says what to do."""

import ast
import json
import re
import shutil
import subprocess
import sys
from importlib import metadata

import pytest

from cpt_mapper.algorithms import packages
from cpt_mapper.algorithms.packages import OPTIONAL, REQUIRED, Fault, explained
from cpt_mapper.processing_provider.about import MODELS
from cpt_mapper.processing_provider.provider import TOOLS

from helpers import ROOT
from hiding import hiding, too_old_a_python

BY_NAME = {package.name: package for package in REQUIRED + OPTIONAL}
STATES = {"absent": "not installed", "broken": "no such DLL", "old": "this QGIS has 0.9.1"}


def without(name, how, folder):
    """An environment, and a pattern of what its user must be told."""
    if name == "python":
        return too_old_a_python(folder), r"needs Python 3\.99 .* Install the latest QGIS"
    # QGIS does not start with shapely but no NumPy, so those two are hidden together.
    plural, also = ("s", r", shapely \(not installed\)") if name == "numpy" else ("", "")
    told = rf"needs the Python package{plural} {name} .*{STATES[how]}\){also}\. .*install.*{name}>="
    return hiding(BY_NAME[name], how, folder), told


@pytest.mark.parametrize(
    ("name", "how"),
    [
        *((package.name, how) for package in REQUIRED for how in ("absent", "broken")),
        ("matplotlib", "old"),
        ("python", "old"),
    ],
)
def test_a_tool_on_the_command_line_says_what_to_install(name, how, tmp_path):
    environment, told = without(name, how, tmp_path)
    command = ["qgis_process", "run", "cpt:examplesite", "--", f"OUTPUT={tmp_path / 'site'}"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 1
    assert re.search(f"ERROR:.*{told}", run.stderr), run.stderr
    assert not re.search(r'File ".*cpt_mapper', run.stderr)
    # Without NumPy, QGIS's own Processing plugin prints one.
    assert name == "numpy" or "Traceback" not in run.stderr + run.stdout
    assert not (tmp_path / "site").exists()


def test_the_command_line_says_so_as_it_starts(tmp_path):
    environment, told = without("charset-normalizer", "old", tmp_path)
    run = subprocess.run(["qgis_process", "list"], env=environment, capture_output=True, text=True)
    assert "cpt:groundmodel" in run.stdout
    assert len(re.findall(told, run.stderr)) == 1


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="xvfb-run is not installed")
@pytest.mark.parametrize(
    ("name", "how"), [("scipy", "absent"), ("matplotlib", "broken"), ("python", "old")]
)
def test_the_desktop_says_so_at_start_and_from_every_button_and_tool(name, how, tmp_path):
    environment, told = without(name, how, tmp_path)
    (settings := tmp_path / "profiles/default/QGIS").mkdir(parents=True)
    shutil.copy(ROOT / "scripts/QGIS3.ini", settings)
    script = ROOT / "tests/press_every_button.py"
    command = [
        "qgis",
        "--profiles-path",
        tmp_path,
        "--noversioncheck",
        "--nologo",
        "--code",
        script,
    ]
    environment["QT_QPA_PLATFORM"] = "xcb"
    subprocess.run(
        ["xvfb-run", "-a", *command], env=environment, cwd=tmp_path, check=True, timeout=120
    )
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert "error" not in seen, seen["error"]

    # Only an import would show that a package is broken, and that would slow QGIS's start.
    assert len(seen["at_start"]) == (how != "broken")
    assert all(re.search(told, text.replace("&gt;", ">")) for text in seen["at_start"])
    assert seen["buttons"]
    assert all(len(boxes) == 1 and re.search(told, boxes[0]) for boxes in seen["buttons"])
    assert len(seen["tools"]) == len(TOOLS) + len(list(MODELS.glob("*.model3")))
    for tool in TOOLS:
        can_run, message = seen["tools"][f"cpt:{tool.ID}"]
        assert not can_run and re.search(told, message)
    assert seen["unloaded"] and not seen["at_end"]


def test_what_too_old_a_python_imports_is_python_3_9(tmp_path):
    script = (
        "import sys, cpt_mapper.plugin, cpt_mapper.ui.unmet_needs; "
        "print(*(m.__file__ for n, m in sys.modules.items() if 'cpt_mapper' in n), sep='\\n')"
    )
    command, environment = [sys.executable, "-c", script], too_old_a_python(tmp_path)
    files = subprocess.check_output(command, env=environment, text=True).splitlines()
    assert any(file.endswith("stand_ins.py") for file in files)
    assert not any(file.endswith("tool.py") for file in files)
    for file in files:
        source = (ROOT / file).read_text(encoding="utf-8")
        tree = ast.parse(source, feature_version=(3, 9))
        has_union = any(isinstance(node, ast.BitOr) for node in ast.walk(tree))
        assert not has_union or "from __future__ import annotations" in source, file
        assert not re.search(r"strict=|pairwise|TypeAlias|slots=|kw_only=", source), file


@pytest.mark.parametrize(
    ("system", "fault", "advice"),
    [
        ("conda", Fault(BY_NAME["scipy"]), 'conda install -c conda-forge "scipy>=1.10"'),
        ("osgeo4w", Fault(BY_NAME["scipy"]), "OSGeo4W Setup .* python3-scipy"),
        ("osgeo4w", Fault(BY_NAME["pykrige"]), r'OSGeo4W Shell .* "pykrige>=1.7" numpy==\d'),
        ("flatpak", Fault(BY_NAME["scipy"]), r'--command=pip3 .* "scipy>=1.10" numpy==\d'),
        ("flatpak", Fault(BY_NAME["numpy"], "1.21"), r'--user "numpy>=1.24"\.'),
        ("macos", Fault(BY_NAME["lxml"]), "latest QGIS from qgis.org"),
        ("macos", Fault(BY_NAME["pykrige"]), "qpip"),
        ("debian", Fault(BY_NAME["lxml"]), "sudo apt install python3-lxml"),
        ("debian", Fault(BY_NAME["lxml"], error="no libxml2"), "--reinstall python3-lxml"),
        ("debian", Fault(BY_NAME["matplotlib"], "3.5.1"), "has 3.5.1.* Ubuntu 24.04"),
        ("debian", Fault(BY_NAME["pykrige"]), "qpip"),
        ("other", Fault(BY_NAME["scipy"]), "package manager"),
    ],
)
def test_each_system_has_its_own_advice(system, fault, advice, monkeypatch):
    monkeypatch.setattr(packages, "system", lambda: system)
    assert re.search(advice, explained("It", [fault]))


def test_versions_are_found_without_importing():
    script = "import cpt_mapper.algorithms.packages as p; print(*map(p._version, p.REQUIRED))"
    found = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert found == [metadata.version(package.name) for package in REQUIRED]


def test_every_statement_of_the_minimum_versions_agrees():
    wanted = [f"{package.name}>={package.minimum}" for package in BY_NAME.values()]
    assert (ROOT / "requirements.txt").read_text().split() == wanted
    assert re.findall(r'"([a-z-]+>=[\d.]+)"', (ROOT / "pyproject.toml").read_text())[1:] == wanted
    manual = (ROOT / "docs/installing.md").read_text().lower()
    assert all(f"| {p.name} | {p.minimum} |" in manual for p in BY_NAME.values())
