"""Synthetic CPTs on fixed folds of three real sites: RMSE of mean ln qc in 0.2 m bins."""

import tempfile
from pathlib import Path

import numpy as np

from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.synthetic.calibration import Uncertainty, hold_out
from cpt_mapper.algorithms.synthetic.network import NetworkSettings
from cpt_mapper.algorithms.synthetic.predictors import TITLES
from cpt_mapper.algorithms.synthetic.profiles import SiteProfiles

from helpers import SHARED, csv_rows, real_soundings
from measure import qgis_process

# The target, and a plain 3 x 64 network's score on the same folds
SITES = {"amsterdam": (0.51, 0.591), "kaitak": (0.92, 0.987), "utrecht": (0.61, 0.659)}


def score_site(name):
    fold_of = {
        row["hole_id"]: int(row["fold"])
        for row in csv_rows(SHARED / "expected/syncpt_folds.csv")
        if row["site"] == name
    }
    soundings = real_soundings(name)
    soundings = soundings.select(np.isin(soundings.ids, list(fold_of)))
    # The protocol scores every reading with a positive qc, pre-drilled or not.
    site = SiteProfiles.of(
        soundings.with_columns({"predrill_depth": np.zeros(len(soundings.hole))})
    )
    folds = np.array([fold_of[hole] for hole in soundings.ids])
    held = hold_out(
        site,
        ["network", *(m for m in TITLES if m != "network")],
        NetworkSettings(),
        1,
        Progress(),
        folds,
    )
    print(
        f"  {name}, {len(site)} soundings (target {SITES[name][0]}; plain network {SITES[name][1]})"
    )
    for method, title in TITLES.items():
        print(f"    {title}: ln qc {held.rmse(method):.3f}, ln fs {held.rmse(method, 1):.3f}")

    # The bounds are calibrated within each fold's training soundings, as the tool does it.
    covered = np.full(held.measured.shape, np.nan)
    for fold in range(folds.max() + 1):
        own = folds == fold
        train = site.select(~own)
        inner, uncertainty = (
            hold_out(train, ["trees"], NetworkSettings(), 1, Progress()),
            Uncertainty.at(train, site.places.take(own), Progress()),
        )
        for variable, bounds in enumerate(inner.bounds("trees")):
            (low, high), errors = bounds.offsets(uncertainty), held.errors("trees")[variable, own]
            covered[variable, own] = np.where(
                np.isfinite(errors), (low <= errors) & (errors <= high), np.nan
            )
    print(
        "    The 90% bounds hold {:.1%} of qc and {:.1%} of fs (87-93%)".format(
            *np.nanmean(covered, axis=(1, 2))
        )
    )


def time_targets():
    with tempfile.TemporaryDirectory() as name:
        folder, xy = Path(name), real_soundings("amsterdam").xy
        points = np.random.default_rng(0).uniform(xy.min(axis=0), xy.max(axis=0), (1000, 2))
        (folder / "targets.csv").write_text(
            "WKT,n\n" + "".join(f"POINT ({x} {y}),1\n" for x, y in points)
        )
        qgis_process("cpt:import", FOLDER=SHARED / "amsterdam", OUTPUT=folder / "readings.gpkg")
        files = {
            "INPUT": folder / "readings.gpkg",
            "TARGETS": folder / "targets.csv",
            "OUTPUT": folder / "out.gpkg",
        }
        for label, report in (("without", {}), ("with", {"REPORT": folder / "report.html"})):
            seconds, peak = qgis_process("cpt:syncpt", **files, **report)
            print(
                f"  Amsterdam, 1,000 targets, qgis_process {label} a report: {seconds:.1f} s (20 "
                f"s), {peak:.0f} MB"
            )


def main():
    for name in SITES:
        score_site(name)
    time_targets()
