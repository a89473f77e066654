"""GDAL's failures as a list, whether or not QGIS has turned on its exceptions."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from osgeo import gdal, ogr


@contextmanager
def gdal_errors() -> Iterator[list[str]]:
    """Nothing is printed or raised. A file that raises as it closes is freed twice by GDAL 3.10."""
    failures: list[str] = []

    def note(severity: int, number: int, message: str) -> None:
        if severity >= gdal.CE_Failure:
            failures.append(message)

    with ExitStack() as stack:
        for module in (gdal, ogr):
            # Before GDAL 3.7, exceptions are off unless a plugin turns them on for all.
            if hasattr(module, "ExceptionMgr"):
                stack.enter_context(module.ExceptionMgr(useExceptions=False))
        gdal.PushErrorHandler(note)
        stack.callback(gdal.PopErrorHandler)
        yield failures


@contextmanager
def gdal_option(name: str, value: str) -> Iterator[None]:
    """For this thread alone."""
    gdal.SetThreadLocalConfigOption(name, value)
    try:
        yield
    finally:
        gdal.SetThreadLocalConfigOption(name, None)
