"""The cells of an XLSX workbook, as text."""

import posixpath
import re
from collections.abc import Callable
from functools import lru_cache, reduce

from ..progress import Progress
from .record import FileError
from .xml_document import Element, all_named, parse_xml

# Stray formatting can reach Excel's last column. No table of readings is this wide.
_WIDEST = 250

Rows = list[tuple[int, list[str]]]


def read_workbook(
    names: list[str], read_part: Callable[[str], bytes], progress: Progress
) -> dict[str, Rows]:
    """The numbered rows of each worksheet, given the workbook's parts."""
    try:
        targets = {
            link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/")
            for link in parse_xml(read_part("xl/_rels/workbook.xml.rels"))
        }
        strings = []
        if "xl/sharedStrings.xml" in names:
            strings = [_rich_text(item) for item in parse_xml(read_part("xl/sharedStrings.xml"))]
        sheets = {}
        for sheet in all_named(parse_xml(read_part("xl/workbook.xml")), "sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            sheets[sheet.get("name")] = _rows(
                parse_xml(read_part(targets[link])), strings, progress
            )
    except (LookupError, ValueError, StopIteration) as error:
        raise FileError("The workbook is damaged. Open it and save it again as XLSX.") from error
    return sheets


def _rich_text(element: Element) -> str:
    return "".join(run.text or "" for run in element.iter("{*}t"))


@lru_cache(maxsize=1024)
def _column_index(letters: str) -> int:
    return reduce(lambda index, letter: 26 * index + ord(letter) - 64, letters, 0) - 1


def _rows(sheet: Element, strings: list[str], progress: Progress) -> Rows:
    rows = []
    for count, row in enumerate(sheet.iter("{*}row"), 1):
        if not count % 5000:
            progress.check()
        cells: list[str] = []
        for position, cell in enumerate(row):
            if not len(cell):
                continue
            letters = cell.get("r", "").rstrip("0123456789")
            column = _column_index(letters) if re.fullmatch("[A-Z]+", letters) else position
            if column >= _WIDEST:
                break
            kind = cell.get("t")
            text = _rich_text(cell) if kind == "inlineStr" else cell.findtext("{*}v") or ""
            cells += [""] * (column - len(cells))
            cells.append(strings[int(text)] if kind == "s" and text else text)
        if any(cells):
            rows.append((int(row.get("r", count)), cells))
    return rows
