"""The one lasting thread on which pyproj runs.

pyproj keeps a PROJ context for each thread. In a thread that Qt made, Python frees that context as
each task ends, and pyproj goes on using it: the second run of a tool would crash QGIS (QGIS issue
63339). This thread must never build a QGIS CRS, which would go blank when the thread ends.
"""

import os
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from typing import ParamSpec, TypeVar

# pyproj documents these two here, but does not list them as exports.
from pyproj.network import is_network_enabled, set_network_enabled  # type: ignore[attr-defined]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# By process, since a forked one inherits the pool without its thread, and would wait for ever.
# The thread starts with the first call, and ends with Python or when the plugin is unloaded.
_pools: dict[int, ThreadPoolExecutor] = {}


def on_proj_thread(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function run on the thread, while its caller waits.

    It must take and give plain values, so that no object of pyproj's leaves the thread, and must
    not call another function that is marked so.
    """

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        pool = _pools.setdefault(os.getpid(), ThreadPoolExecutor(1, "cpt_mapper_proj"))
        return pool.submit(_offline, partial(function, *args, **kwargs)).result()

    return call


def _offline(work: Callable[[], Result]) -> Result:
    """No datum grid is downloaded. The switch is the whole program's, so it is put back."""
    if was_online := is_network_enabled():
        set_network_enabled(False)
    try:
        return work()
    except Exception as error:
        # The traceback would carry pyproj's objects off, to be freed on the caller's thread.
        traceback.clear_frames(error.__traceback__)
        raise
    finally:
        if was_online:
            set_network_enabled(True)
