"""Outputs are written beside their destination, and moved there only when all are complete."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ...algorithms.errors import CptError, write_failure

# Left beside a replaced file, these would describe, or corrupt, the new one.
_STALE_ENDINGS = ("-wal", "-shm", "-journal", ".aux.xml", ".ovr")
_PROBE_BYTES = 8192
_SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")
_STALE_SHAPEFILE_PARTS = (".qix", ".sbn", ".sbx", ".prj", ".qpj")


class Staging:
    def __init__(self) -> None:
        self._staged: dict[Path, Path] = {}
        self._inputs: set[object] = set()

    def protect(self, inputs: Iterable[Path]) -> None:
        """No output may replace these, under whatever name or link."""
        for path in inputs:
            is_shapefile = path.suffix.lower() == ".shp"
            parts = [path.with_suffix(part) for part in _SHAPEFILE_PARTS if is_shapefile]
            self._inputs.update(filter(None, map(_identity, [path, *parts])))
        self._refuse_inputs(self._staged)

    def reserve(self, destination: Path, is_folder: bool = False) -> None:
        """Find out now, not after the work, whether the destination can be written."""
        if destination in self._staged:
            raise CptError(f"Two outputs are both {destination}. Give each a file of its own.")
        self._refuse_inputs([destination])
        try:
            if destination.exists() and destination.is_dir() != is_folder:
                raise CptError(
                    f"{destination} is a {'file' if is_folder else 'folder'}. Choose another name."
                )
            if destination.is_file():
                destination.open("r+b").close()
            destination.parent.mkdir(parents=True, exist_ok=True)
            folder = tempfile.mkdtemp(prefix=".cpt-unfinished-", dir=destination.parent)
        except OSError as error:
            raise CptError(
                f"Cannot write {destination}: {error.strerror}. Choose another place, or close the "
                "program that has it open."
            ) from error
        self._staged[destination] = Path(folder) / destination.name

    def path_for(self, destination: Path) -> Path:
        return self._staged[destination]

    def require_room(self, destination: Path) -> None:
        """Several writers say nothing when the disk fills. A file that cannot grow shows it."""
        for file in filter(Path.is_file, self._staged[destination].parent.rglob("*")):
            size = file.stat().st_size
            try:
                with file.open("ab") as end:
                    end.write(bytes(_PROBE_BYTES))
                os.truncate(file, size)
            except OSError as error:
                raise write_failure(destination.name, error.strerror or str(error)) from error

    def commit(self) -> None:
        """Move everything in. If a move fails, what was there before is put back."""
        moves: list[tuple[Path, Path]] = []
        for destination, staged in self._staged.items():
            if not staged.exists():
                continue
            new = {
                file: destination.parent / file.relative_to(staged.parent)
                for file in staged.parent.rglob("*")
                if file.is_file()
            }
            stale = [Path(f"{destination}{ending}") for ending in _STALE_ENDINGS]
            if destination.suffix.lower() == ".shp":
                stale += [destination.with_suffix(part) for part in _STALE_SHAPEFILE_PARTS]
            old = [file for file in dict.fromkeys([*new.values(), *stale]) if file.is_file()]
            self._refuse_inputs(old)
            moves += [(file, staged.parent / f".replaced-{i}") for i, file in enumerate(old)]
            moves += new.items()
        for done, (source, target) in enumerate(moves):
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
            except OSError as error:
                for moved_from, moved_to in reversed(moves[:done]):
                    moved_to.replace(moved_from)
                raise CptError(
                    f"Cannot replace {source.name}: {error.strerror}. Remove it from QGIS and "
                    "close any other program that has it open."
                ) from error

    def discard(self) -> None:
        for staged in self._staged.values():
            shutil.rmtree(staged.parent, ignore_errors=True)

    def _refuse_inputs(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if _identity(path) in self._inputs:
                raise CptError(
                    f"{path.name} is an input of this run. Save the output under another name."
                )


def _identity(path: Path) -> tuple[int, int] | Path | None:
    if not path.is_file():
        return None
    status = path.stat()
    # Some network drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
