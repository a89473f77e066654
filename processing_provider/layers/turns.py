"""Runs that write to one GeoPackage take turns, whether they are threads or processes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from qgis.PyQt.QtCore import QLockFile

from ...algorithms.core.errors import write_failure
from ...algorithms.core.progress import Progress
from ...algorithms.core.translation import tr

_POLL_MILLISECONDS = 100


class Turns:
    """A turn is a lock file beside the GeoPackage.

    Qt removes one whose process has died. It cannot remove a live one, however old, since the
    operating system holds that locked.
    """

    def __init__(self) -> None:
        self._held: list[QLockFile] = []

    def take(self, paths: Iterable[Path], progress: Progress) -> None:
        """In one order for every run, so that no two wait for each other."""
        for file, path in sorted({_lock_file(path): path for path in paths}.items()):
            lock, has_waited = QLockFile(str(file)), False
            while not lock.tryLock(_POLL_MILLISECONDS):
                if lock.error() != QLockFile.LockError.LockFailedError:
                    raise write_failure(path.name, tr("no file can be made in its folder"))
                progress.check()
                if progress.listener and not has_waited:
                    has_waited = True
                    waiting = tr("Waiting for another run to finish with {path}.", path=path.name)
                    # Not among the run's notes, which its report repeats.
                    progress.listener.show_note(waiting, False)
            self._held.append(lock)

    def release(self) -> None:
        while self._held:
            self._held.pop().unlock()


@contextmanager
def turn_if_free(path: Path) -> Iterator[bool]:
    lock = QLockFile(str(_lock_file(path)))
    try:
        yield lock.tryLock(0) or lock.error() != QLockFile.LockError.LockFailedError
    finally:
        lock.unlock()


def _lock_file(path: Path) -> Path:
    """In lower case, as two spellings may be one file, and short enough for any file system."""
    return path.with_name(f".{path.name.lower()[:50]}.cpt-lock")
