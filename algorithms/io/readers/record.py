"""What every reader gives: holes, and the problems met on the way."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

import numpy as np
from charset_normalizer import from_bytes

from ...core.errors import CptError, some_of
from ...core.progress import Progress
from ...core.table import Array, Columns
from ...core.translation import tr

# An error is something refused, a warning something repaired or doubted, a note an assumption.
Severity = Literal["error", "warning", "note"]

# The type of hole that marks a synthetic sounding in AGS files
SYNTHETIC_TYPE = "SYN"
# The facts that one record of a hole can take from another
HEADER_NUMBERS = ("x", "y", "ground_level", "predrill_depth", "water_depth", "area_ratio")
HEADER_TEXTS = ("crs", "datum", "zero_reference")


class Problem(NamedTuple):
    """Something refused, repaired or assumed, with the file, line and hole where known."""

    source: str
    line: int | None
    hole_id: str
    severity: Severity
    message: str


class LogLayer(NamedTuple):
    """A layer of a borehole log. Its depths are metres below the ground."""

    top_depth: float
    base_depth: float
    lithology: str = ""
    formation: str = ""
    description: str = ""


@dataclass(eq=False)
class Hole:
    """A sounding, a borehole, or just a position. Lengths are metres and pressures MPa."""

    hole_id: str
    source: str
    x: float = math.nan
    y: float = math.nan
    crs: str = ""
    ground_level: float = math.nan
    datum: str = ""
    predrill_depth: float = math.nan
    water_depth: float = math.nan
    area_ratio: float = math.nan
    zero_reference: str = ""
    synthetic: bool = False
    push: str = ""
    retest_of: str = ""
    # depth and qc, and whichever of fs, u2 and area_ratio the file has for each reading
    readings: Columns = field(default_factory=dict)
    log: list[LogLayer] = field(default_factory=list)
    # Each has a depth, its measured properties, and perhaps a lithology
    samples: list[dict[str, Any]] = field(default_factory=list)

    @property
    def is_located(self) -> bool:
        """Whether it has both x and y."""
        return math.isfinite(self.x) and math.isfinite(self.y)

    @property
    def has_data(self) -> bool:
        """Whether it is more than a position."""
        return bool(self.readings or self.log or self.samples)

    @property
    def reading_count(self) -> int:
        """The number of its CPT readings, which is 0 for a borehole."""
        return len(self.readings["depth"]) if self.readings else 0

    def distance_to(self, other: Hole) -> float:
        """In the positions' unit, which is metres once placed. NaN where either has none."""
        return math.hypot(self.x - other.x, self.y - other.y)

    def complete_from(self, other: Hole) -> None:
        """Take from another record of this hole whatever facts this one lacks."""
        for name in HEADER_NUMBERS:
            if math.isnan(getattr(self, name)):
                setattr(self, name, getattr(other, name))
        self.synthetic |= other.synthetic
        for name in HEADER_TEXTS:
            setattr(self, name, getattr(self, name) or getattr(other, name))


def positions(holes: Sequence[Hole]) -> Array:
    """A row of x and y for each hole, with NaN where it has no position."""
    return np.array([(hole.x, hole.y) for hole in holes], dtype=float).reshape(-1, 2)


class FileError(CptError):
    """A file, or a part of one, that cannot be read."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


@dataclass
class Source:
    """A file being read. `chosen_units` are the user's, for channels that state none."""

    name: str
    data: bytes
    chosen_units: Mapping[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    progress: Progress = field(default_factory=Progress)

    @property
    def stem(self) -> str:
        """The file's name without its folder or extension."""
        return PurePosixPath(self.name).stem

    def text(self) -> str:
        """The file's content, decoded."""
        # Unrestricted, the detector takes Dutch GEF files for Big5.
        encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
        match = from_bytes(self.data, cp_isolation=encodings, threshold=10.0).best()
        if match is None:
            raise FileError(tr("This is not a text file in UTF-8, UTF-16 or Windows-1252."))
        return str(match)

    def report(
        self, severity: Severity, message: str, hole_id: str = "", line: int | None = None
    ) -> None:
        """Add a problem of this file, and of a hole or a line if given."""
        self.problems.append(Problem(self.name, line, hole_id, severity, message))

    def report_lines(
        self, severity: Severity, message: str, lines: list[int], hole_id: str = ""
    ) -> None:
        """Report a fault that recurs once, at its first line."""
        if lines:
            others = [str(line) for line in lines[1:]]
            also = tr(" Also on lines {names}.", names=some_of(others, 10)) if others else ""
            self.report(severity, message + also, hole_id, lines[0])


def split_lines(text: str) -> list[str]:
    """Lines as an editor numbers them: str.splitlines also breaks at stray control bytes."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.split("\n")
