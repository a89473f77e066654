"""The dock's response in the real desktop, with half a million readings in a temporary layer."""

import tempfile
from pathlib import Path

from helpers import in_desktop


def main():
    with tempfile.TemporaryDirectory() as folder:
        times = in_desktop(Path(__file__).with_name("desktop_session.py"), Path(folder))
    print(f"  Loading the plugin: {times['start']} (0.1 s)")
    print(f"  Opening the dock on {times['readings']:,} readings: {times['opening']:.2f} s")
    print("  A log: median {:.3f} s, worst {:.3f} s (0.15 s)".format(*times["log"]))
    print(f"  A section: {times['section']:.2f} s (1 s); an update: {times['update']:.2f} s (3 s)")
