import shutil
from pathlib import Path

import pytest

from build_zip import build_zip
from helpers import SHARED, in_desktop, stock_qgis

pytestmark = pytest.mark.skipif(not shutil.which("xvfb-run"), reason="xvfb-run is not installed")


def test_from_first_use_to_print_with_the_mouse(tmp_path):
    record = in_desktop(Path(__file__).with_name("drive_dock.py"), tmp_path)
    assert record == {"uncaught": [], "finished": True}


def test_every_tool_twice_through_its_dialog(tmp_path):
    data = {"CPT_DESKTOP_DATA": str(SHARED / "amsterdam")} if SHARED.is_dir() else {}
    record = in_desktop(Path(__file__).with_name("drive_dialogs.py"), tmp_path, **data)
    runs = record["runs"]
    assert sorted(run["tool"] for run in runs) == sorted(record["tools"] * 2)
    for run in runs:
        assert run["succeeded"], run["log"]
        assert run["in_background"] == (run["tool"] != "cpt:mapsheets")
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


def test_the_zip_installs_in_a_clean_profile_of_a_stock_qgis(tmp_path):
    variables = stock_qgis(tmp_path, has_checkout=False)
    variables["CPT_DESKTOP_ZIP"] = str(build_zip(tmp_path))
    record = in_desktop(Path(__file__).with_name("drive_install.py"), tmp_path, **variables)
    assert Path(record["loaded_from"]).is_relative_to(tmp_path / "profiles")
    titles = {name.partition(":")[0] for name in record["layers"]}
    assert titles >= {"Locations", "Picks", "Elevation (m)", "Contours"}
