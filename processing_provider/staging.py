"""Outputs are written beside their destination, and moved there only when all are complete."""

import shutil
import tempfile
from pathlib import Path

from ..algorithms.errors import CptError

# Left beside a replaced file, these would describe, or corrupt, the new one.
_STALE_ENDINGS = ("-wal", "-shm", "-journal", ".aux.xml", ".ovr")
_STALE_SHAPEFILE_PARTS = (".qix", ".sbn", ".sbx", ".prj", ".qpj")


class Staging:
    def __init__(self) -> None:
        self._staged: dict[Path, Path] = {}

    def reserve(self, destination: Path, is_folder: bool = False) -> None:
        """Find out now, not after the work, whether the destination can be written."""
        if destination in self._staged:
            raise CptError(f"Two outputs are both {destination}. Give each a file of its own.")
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
