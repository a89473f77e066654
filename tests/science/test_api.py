import logging

import numpy as np
import pytest

from cpt_mapper import algorithms as cpt

from helpers import ROOT


def write_cpt(path, x, y, crs="EPSG:28992"):
    rows = "".join(f"{x},{y},{crs},{z},{1000 + x % 7 + 500 * z}\n" for z in range(1, 9))
    path.write_text(f"x,y,crs,depth (m),qc\n{rows}")


def test_the_manual_has_every_public_name():
    manual = (ROOT / "docs/scripting.md").read_text(encoding="utf-8")
    assert all(f"| `{name}" in manual and getattr(cpt, name) for name in cpt.__all__)


def test_a_ground_model_recovers_the_example_site(site):
    model = cpt.ground_model(cpt.example_soundings(30, seed=4), cell_size=20)
    assert len(model.units) == len(site.geology.soils)
    grid = model.elevation.grid
    truth = site.geology.horizons(grid.centres(np.arange(grid.width * grid.height)))
    assert np.nanmedian(np.abs(model.elevation.bands.reshape(truth.shape) - truth)) < 0.4
    assert np.nanmin(model.thickness.bands) >= 0


def test_kriging_with_a_drift_recovers_a_plane():
    xy = np.random.default_rng(0).uniform(0, 500, (30, 2))
    estimate, _ = cpt.krige(xy.tolist(), xy @ [0.01, -0.02], drift="linear", cell_size=50)
    cells = np.flatnonzero(np.isfinite(estimate.bands))
    expected = estimate.grid.centres(cells) @ [0.01, -0.02]
    np.testing.assert_allclose(estimate.bands.flat[cells], expected, atol=1e-6)


def test_a_bad_file_is_logged_and_the_rest_are_read(tmp_path, caplog):
    write_cpt(tmp_path / "a.csv", 120_000, 480_000)
    (tmp_path / "b.gef").write_text("#GEFID= 1\n")
    with caplog.at_level(logging.WARNING, "cpt_mapper"):
        soundings = cpt.read_soundings(tmp_path, units={"qc": "kPa"})
    assert list(soundings.ids) == ["a"]
    assert soundings["qc"][0] == pytest.approx(1.506)
    assert "b.gef" in caplog.text


def test_mixed_crss_and_degrees_become_metres_in_one_that_lasts(tmp_path, caplog):
    write_cpt(tmp_path / "a.csv", 155_000, 463_000, "")
    write_cpt(tmp_path / "b.csv", 5.38720621, 52.15607, "WGS84")
    soundings = cpt.read_soundings(tmp_path, units={"qc": "kPa"}, crs=28992, target_crs="RD")
    np.testing.assert_allclose(soundings.xy, [(155_000, 463_000), (155_000, 463_100)], atol=1)
    assert "no ground level" in caplog.text
    assert soundings.crs == soundings.only(0).crs == "EPSG:28992"
    assert cpt.classify(cpt.interpret(cpt.example_soundings(3))).crs == "EPSG:31370"


def test_degrees_are_not_kriged():
    with pytest.raises(cpt.CptError, match="longitude and latitude"):
        cpt.krige([[4.9, 52.3], [4.91, 52.3], [4.9, 52.31]], [1, 2, 3])


@pytest.mark.parametrize(
    "call",
    [
        lambda soundings: cpt.classify(soundings, "robertson"),
        lambda soundings: cpt.interpret(soundings, correlations=["cu"]),
        lambda soundings: cpt.krige(soundings.xy, soundings.ground_level, drift="cubic"),
        lambda soundings: cpt.read_soundings(".", units={"qc": "kN"}),
    ],
)
def test_an_unknown_choice_lists_the_known_ones(call, site):
    with pytest.raises(cpt.CptError, match="is not one of: "):
        call(site.soundings())
