"""Timing, memory and the peers, for all benchmarks."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The peers come last, so that they use the same NumPy as the plugin.
sys.path += [str(ROOT / folder) for folder in ("tests", "tests/tools", "scripts", ".build/peers")]

_PEAK = """
import os, resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(work, repeats=3):
    """The best time in seconds, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def beside(job, ours, peer, theirs, target=None):
    goal = f" (target {target}x)" if target else ""
    print(f"  {job}: {ours:.3g} s; {peer} {theirs:.3g} s; {theirs / ours:.1f}x{goal}")


def command_cost(*command):
    """Seconds and peak megabytes, measured from a small parent so that ours do not count."""
    seconds, output = timed(
        lambda: subprocess.check_output([sys.executable, "-c", _PEAK, *command]), 1
    )
    return seconds, int(output) / (2**20 if sys.platform == "darwin" else 2**10)


def qgis_process(tool, **parameters):
    words = [
        f"{name}={value}"
        for name, given in parameters.items()
        for value in (given if isinstance(given, list) else [given])
    ]
    return command_cost("qgis_process", "run", tool, "--", *words)


def run_r(script, **tables):
    """The numbers that an R script prints. Each table is a data frame of that name in it."""
    import numpy as np

    if not shutil.which("Rscript"):
        sys.exit("This benchmark needs R with gstat and mclust. See docs/benchmarks.md.")
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in tables.items():
            path = Path(folder) / f"{name}.csv"
            np.savetxt(
                path,
                np.column_stack(list(columns.values())),
                "%.17g",
                ",",
                header=",".join(columns),
                comments="",
            )
            script = f'{name} <- read.csv("{path.as_posix()}")\n{script}'
        (Path(folder) / "peer.R").write_text(script)
        output = subprocess.check_output(["Rscript", Path(folder) / "peer.R"], text=True)
    return [float(word.replace("NA", "nan")) for word in output.splitlines()[-1].split()]
