"""Run the benchmarks named on the command line, or all of them."""

import importlib
import sys

import measure

if __name__ == "__main__":
    files = sorted((measure.ROOT / "benchmarks").glob("bench_*.py"))
    for name in sys.argv[1:] or [file.stem.removeprefix("bench_") for file in files]:
        print(name, flush=True)
        importlib.import_module(f"bench_{name}").main()
