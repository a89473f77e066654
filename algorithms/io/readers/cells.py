"""A long table's cells, kept by column as they are read."""

from array import array
from sys import intern

from ...core.progress import Progress

# Few enough rows to be freed before the garbage collector's first pass over them
_ROWS_AT_ONCE = 256
# Up to this many rows, sharing equal cells costs more time than the memory is worth.
_SHORT_TABLE = 50_000


class Cells:
    """Rows of equal width, gathered into columns, with the line that each row came from."""

    def __init__(self, progress: Progress) -> None:
        self.lines, self._progress = array("q"), progress
        self._columns: list[list[str]] = []
        self._pending: list[list[str]] = []

    @property
    def last_row(self) -> list[str]:
        """The row just added, which may still be changed."""
        return self._pending[-1]

    def add(self, row: list[str], line: int) -> None:
        """Append a row of cells, from the line with this number."""
        if len(self._pending) == _ROWS_AT_ONCE:
            self._transpose()
        self._pending.append(row)
        self.lines.append(line)

    def columns(self, width: int) -> list[list[str]]:
        """The cells by column, or `width` empty columns if there are no rows."""
        self._transpose()
        return self._columns or [[] for _ in range(width)]

    def _transpose(self) -> None:
        """Millions of row lists would swamp the garbage collector, and equal cells the memory."""
        self._progress.check()
        if self._pending:
            self._columns = self._columns or [[] for _ in self._pending[0]]
            is_long = len(self.lines) > _SHORT_TABLE
            for column, cells in zip(self._columns, zip(*self._pending, strict=True), strict=True):
                column.extend(map(intern, cells) if is_long else cells)
            self._pending.clear()
