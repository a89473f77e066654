"""XLSX files, built from their XML."""

import io
import subprocess
import sys
import zipfile

import pytest

from helpers import messages

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
HEADINGS = ("hole_id", "depth (m)", "qc (MPa)", "fs (MPa)")


def workbook(rows, prologue="", ending="</sheetData></worksheet>"):
    """Shared strings 0 to 3 are the headings, and 4 is a hole's id."""
    headings = "".join(f'<c t="s"><v>{i}</v></c>' for i in range(4))
    strings = "".join(f"<si><t>{text}</t></si>" for text in (*HEADINGS, "S1"))
    parts = {
        "workbook.xml": f'<workbook {MAIN} xmlns:r="r"><sheet name="a" r:id="1"/></workbook>',
        "_rels/workbook.xml.rels": '<links><link Id="1" Target="a.xml"/></links>',
        "sharedStrings.xml": f"<sst {MAIN}>{strings}</sst>",
        "a.xml": f"{prologue}<worksheet {MAIN}><sheetData><row>{headings}</row>{rows}{ending}",
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in parts.items():
            archive.writestr(f"xl/{name}", text)
    return content.getvalue()


def readings(count):
    return "".join(
        f'<row r="{n}"><c r="A{n}" t="s"><v>4</v></c><c r="B{n}"><v>{n / 1000}</v></c>'
        f'<c r="C{n}"><v>{1 + n % 977 / 100}</v></c><c r="D{n}"><v>0.05</v></c></row>'
        for n in range(2, count + 2)
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's count of peak memory")
def test_memory_is_in_proportion_to_a_long_workbook(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(content := workbook(readings(60_000)))
    script = """
import re
from pathlib import Path
from cpt_mapper.algorithms.io.readers.files import read_files
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
before = peak()
(hole,) = read_files([Path("a.xlsx")]).holes
print(hole.reading_count, peak() - before)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    count, memory = map(int, printed.split())
    assert count == 60_000
    assert memory < 5 * len(content)


def test_cells_of_every_kind_keep_their_columns(read):
    rows = (
        '<row><c t="inlineStr"><is><r><t>S</t></r><r><t>1</t></r></is></c>'
        "<c><f>1/2</f><v>0.5</v></c><c><v>2</v><extLst/></c><c><v>0.01</v></c></row>"
        '<row r="9"><c r="A9" t="s"><v>4</v></c><c r="B9"><v>1</v></c><c r="C9"><v>3</v></c>'
        '<c r="D9" s="1"/><c r="XFD9"><v>7</v></c></row>'
    )
    (hole,) = read({"a.xlsx": workbook(rows)}).holes
    assert hole.hole_id == "S1"
    assert [hole.readings[name].tolist() for name in ("depth", "qc")] == [[0.5, 1], [2, 3]]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"ending": "<row><c><v>1"}, "damaged"),
        ({"ending": f'<row r="{10**30}"><c><v>1</v></c></row></sheetData></worksheet>'}, "damaged"),
        ({"prologue": '<!DOCTYPE worksheet [<!ENTITY a "b">]>'}, "DOCTYPE"),
    ],
)
def test_no_part_of_a_damaged_worksheet_is_taken_for_the_whole(read, damage, cause):
    delivery = read({"a.xlsx": workbook(readings(3000), **damage)})
    assert not delivery.holes
    assert cause in messages(delivery, "error")
