"""Outputs are written beside their destination, and moved there only when all are complete."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...algorithms.core.errors import CptError, write_failure
from ...algorithms.core.translation import tr

# Left beside a replaced file, these would describe, or corrupt, the new one.
_STALE_ENDINGS = ("-wal", "-shm", "-journal", ".aux.xml", ".ovr")
_PROBE_BYTES = 8192
_REPLACED = ".replaced-"
_SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")
_STALE_SHAPEFILE_PARTS = (".qix", ".sbn", ".sbx", ".prj", ".qpj")


class Staging:
    def __init__(self) -> None:
        self._staged: dict[Path, Path] = {}
        self._inputs: set[object] = set()
        self._moved: list[tuple[Path, Path]] = []
        self._made: list[Path] = []
        # Folders that hold the only copy of an earlier file
        self._kept: set[Path] = set()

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
            raise CptError(
                tr(
                    "Two outputs are both {destination}. Give each a file of its own.",
                    destination=destination,
                )
            )
        self._refuse_inputs([destination])
        try:
            if destination.exists() and destination.is_dir() != is_folder:
                raise CptError(
                    tr(
                        "{destination} is a {value}. Choose another name.",
                        destination=destination,
                        value="file" if is_folder else "folder",
                    )
                )
            if destination.is_file():
                destination.open("r+b").close()
            destination.parent.mkdir(parents=True, exist_ok=True)
            folder = tempfile.mkdtemp(prefix=".cpt-unfinished-", dir=destination.parent)
        except OSError as error:
            raise CptError(
                tr(
                    "Cannot write {destination}: {strerror}. Choose another place, or close the "
                    "program that has it open.",
                    destination=destination,
                    strerror=error.strerror,
                )
            ) from error
        self._staged[destination] = Path(folder) / destination.name

    def path_for(self, destination: Path) -> Path:
        return self._staged[destination]

    def require_room(self, destination: Path) -> None:
        """Several writers say nothing when the disk fills. A file that cannot grow shows it."""
        folder = self._staged[destination].parent
        try:
            for file in filter(Path.is_file, folder.rglob("*")):
                size = file.stat().st_size
                with file.open("ab") as end:
                    end.write(bytes(_PROBE_BYTES))
                os.truncate(file, size)
            # Some remove their file when they fail.
            with tempfile.TemporaryFile(dir=folder) as probe:
                probe.write(bytes(_PROBE_BYTES))
        except OSError as error:
            raise write_failure(destination.name, error.strerror or str(error)) from error

    def commit(self) -> None:
        """Move everything in. What it replaces is kept until `discard`, for `undo`."""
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
            moves += [(file, staged.parent / f"{_REPLACED}{i}") for i, file in enumerate(old)]
            moves += new.items()
        for source, target in moves:
            try:
                self._made += reversed([folder for folder in target.parents if not folder.exists()])
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
            except OSError as error:
                raise CptError(
                    tr(
                        "Cannot replace {source}: {strerror}. Remove it from QGIS and close any "
                        "other program that has it open.",
                        source=source.name,
                        strerror=error.strerror,
                    )
                ) from error
            self._moved.append((source, target))

    def undo(self) -> None:
        """Put back what was there before `commit`, however far that got."""
        stranded = []
        for source, target in reversed(self._moved):
            try:
                target.replace(source)
            except OSError:
                if target.name.startswith(_REPLACED):
                    self._kept.add(target.parent)
                    stranded.append(
                        tr(
                            "The earlier {source} is now {target}.",
                            source=source.name,
                            target=target,
                        )
                    )
                else:
                    stranded.append(tr("{target} is from this run.", target=target.name))
        for folder in reversed(self._made):
            with suppress(OSError):
                folder.rmdir()
        if stranded:
            raise CptError(
                tr(
                    "The run failed, and not all could be put back. {names}",
                    names=" ".join(stranded),
                )
            )

    def discard(self) -> None:
        for folder in {staged.parent for staged in self._staged.values()} - self._kept:
            shutil.rmtree(folder, ignore_errors=True)

    def _refuse_inputs(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if _identity(path) in self._inputs:
                raise CptError(
                    tr(
                        "{path} is an input of this run. Save the output under another name.",
                        path=path.name,
                    )
                )


def _identity(path: Path) -> tuple[int, int] | Path | None:
    if not path.is_file():
        return None
    status = path.stat()
    # Some network drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
