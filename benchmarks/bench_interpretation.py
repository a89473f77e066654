"""Interpretation in memory, beside groundhog's normalisation of the same readings."""

import numpy as np
from groundhog.siteinvestigation.insitutests.pcpt_correlations import pcpt_normalisations

from cpt_mapper.algorithms.examplesite.survey import example_site
from cpt_mapper.algorithms.interpretation.interpret import interpret

from measure import timed

PEER_READINGS = 5000


def main():
    soundings = example_site(300, seed=2).soundings()
    seconds, result = timed(lambda: interpret(soundings))
    rate = len(soundings.hole) / seconds
    rows = np.flatnonzero(np.isfinite(result["u2"] + result["ic"]))[:PEER_READINGS]
    names = ("qc", "fs", "u2", "sigma_v", "sigma_eff", "depth", "area_ratio")
    readings = np.column_stack([result[name][rows] for name in names]).tolist()
    peer_seconds, _ = timed(lambda: [pcpt_normalisations(*reading) for reading in readings], 1)
    peer_rate = len(rows) / peer_seconds
    print(
        f"  {rate:,.0f} readings a second (target 2,000,000); groundhog {peer_rate:,.0f}; "
        f"{rate / peer_rate:.0f}x"
    )
