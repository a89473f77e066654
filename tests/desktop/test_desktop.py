import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from helpers import ROOT, SHARED


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="xvfb-run is not installed")
def test_every_tool_twice_through_its_dialog(tmp_path):
    settings = tmp_path / "profiles/default/QGIS"
    settings.mkdir(parents=True)
    shutil.copy(ROOT / "scripts/QGIS3.ini", settings)
    data = {"CPT_DESKTOP_DATA": str(SHARED / "amsterdam")} if SHARED.is_dir() else {}
    qgis = [
        "qgis",
        "--profiles-path",
        tmp_path,
        "--noversioncheck",
        "--nologo",
        "--code",
        Path(__file__).with_name("drive_dialogs.py"),
    ]
    environment = (
        os.environ | data | {"CPT_DESKTOP_FOLDER": str(tmp_path), "QT_QPA_PLATFORM": "xcb"}
    )
    subprocess.run(
        ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24", *qgis],
        env=environment,
        check=True,
        timeout=420,
    )
    shutil.copy(tmp_path / "ground_model.png", ROOT / ".build")

    record = json.loads((tmp_path / "record.json").read_text())
    assert "error" not in record, record["error"]
    runs = record["runs"]
    assert sorted(run["tool"] for run in runs) == sorted(record["tools"] * 2)
    for run in runs:
        assert run["succeeded"] and run["in_background"], run["log"]
        assert "Traceback" not in run["log"]
        assert all(layer["groups"] for layer in run["layers"]), run
    assert record["groups"] == ["Site investigation", "Ground model"]
    assert record["unloaded"] and record["reloaded"]

    for run in (run for run in runs if run["tool"] == "cpt:import"):
        assert {
            layer["name"] for layer in run["layers"] if layer["visible"] and layer["renderer"]
        } == {"Locations"}
    for run in (run for run in runs if run["tool"] == "cpt:groundmodel"):
        maps = [layer for layer in run["layers"] if "Maps" in layer["groups"]]
        assert len(maps) >= 12
        for layer in maps:
            number, _, horizon = layer["groups"][-1].partition(" ")
            assert layer["name"].endswith(horizon.removeprefix("Base of "))
            assert layer["labelled"] or (layer["renderer"], layer["band"]) == (
                "singlebandpseudocolor",
                int(number),
            )
        assert sorted(layer["name"].partition(":")[0] for layer in maps if layer["visible"]) == [
            "Contours",
            "Elevation (m)",
        ]
