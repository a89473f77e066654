import random

import numpy as np
import pytest

from cpt_mapper.algorithms.io.readers.delivery_tables import (
    logs_table,
    readings_table,
    samples_table,
)
from cpt_mapper.algorithms.io.readers.levels import check_levels

from helpers import messages, read_delivery
from samples import AGS4, BRO_DISPATCH, CSV, DEPTH, GEF, TEXTS, X, lines, zipped

OTHER = GEF.replace(";12.5;", ";8.5;").replace(";14.0;", ";6.0;")


def names(delivery):
    return sorted(hole.hole_id for hole in delivery.holes)


def test_subfolders_and_nested_archives(read):
    moved = OTHER.replace("S1", "S2").replace(str(X), "121500")
    delivery = read(
        {
            "a/one.gef": GEF,
            "b.zip": zipped({"in/c.zip": zipped({"two.gef": moved})}),
            "plan.pdf": "%PDF",
        }
    )
    assert [hole.source for hole in delivery.holes] == ["a/one.gef", "b.zip/in/c.zip/two.gef"]
    assert messages(delivery, "error") == ""


def test_an_archive_that_unpacks_absurdly_is_refused(read):
    delivery = read({"a.zip": zipped({"a.csv": "0" * 20_000_000}), "a.gef": GEF})
    assert names(delivery) == ["S1"]
    assert "archive is refused" in messages(delivery, "error")


def test_a_sounding_delivered_twice_is_imported_once(read):
    delivery = read({"a.gef": GEF, "b.xml": BRO_DISPATCH.replace("S1", "CPT0001"), "c.csv": CSV})
    assert names(delivery) == ["S1"]
    assert messages(delivery).count("is a copy of S1") == 2


def test_different_soundings_with_one_id_are_both_kept(read):
    delivery = read({"a.gef": GEF, "b.gef": OTHER.replace(str(X), "121500")})
    assert names(delivery) == ["S1", "S1 (2)"]
    assert [hole.retest_of for hole in delivery.holes] == ["", ""]


def test_retests_are_kept_and_marked(read):
    delivery = read({"a.gef": GEF, "b.gef": OTHER.replace("S1", "S1A").replace(str(X), str(X + 1))})
    assert {hole.hole_id: hole.retest_of for hole in delivery.holes} == {"S1": "", "S1A": "S1"}


def test_pushes_are_joined_with_their_own_cones_and_gaps_stay(read):
    second = lines('"DATA","S1","2","1{d}","{qc}","{fs_kpa}","{u_kpa}"')
    cones = '"GROUP","SCPG"\n"HEADING","LOCA_ID","SCPG_TESN","SCPG_CAR"\n'
    cones += '"DATA","S1","1","0.75"\n"DATA","S1","2","0.5"\n'
    (hole,) = read({"a.ags": AGS4 + second + cones}).holes
    assert hole.readings["depth"].tolist() == [*DEPTH, *(DEPTH + 10)]
    assert hole.readings["area_ratio"].tolist() == [0.75] * 12 + [0.5] * 12


def test_levels_come_from_a_dem_and_are_checked_against_it(read):
    unlevelled = OTHER.replace("S1", "S2").replace("#ZID", "#COMMENT").replace(str(X), "121500")
    belgian = (
        OTHER.replace("S1", "S3").replace("#ZID= 31000", "#ZID= 32001").replace(str(X), "122000")
    )
    delivery = read({"a.gef": GEF, "b.gef": unlevelled, "c.gef": belgian})
    check_levels(delivery.holes, np.array([5.0, 2.25, 1.4]), delivery.problems)
    assert [hole.ground_level for hole in delivery.holes] == [1.5, 2.25, 1.5]
    warnings = {p.hole_id: p.message for p in delivery.problems if p.severity == "warning"}
    assert "the DEM has 5.00 m" in warnings["S1"]
    assert "refer to TAW, but most refer to NAP" in warnings["S3"]


def damaged(data, rng):
    rows = data.split(b"\n")
    first, second, at = (
        rng.randrange(len(rows)),
        rng.randrange(len(rows)),
        rng.randrange(len(data) + 1),
    )
    kind = rng.randrange(5)
    if kind == 0:
        return data[:at]
    if kind == 1:
        rows[first], rows[second] = rows[second], rows[first]
    elif kind == 2:
        del rows[first]
    elif kind == 3:
        return data[:at] + rng.randbytes(rng.randint(1, 4)) + data[at + rng.randrange(3) :]
    else:
        return (
            data[:at]
            + rng.choice([b'"', b",", b";", b"-", b"e99", b"nan", b"\0", b"\n", b"="])
            + data[at:]
        )
    return b"\n".join(rows)


def assert_survives_damage(name, original, folder, rounds):
    rng = random.Random(name)
    path = folder / name
    for _ in range(rounds):
        data = original
        for _ in range(rng.randint(1, 4)):
            data = damaged(data, rng)
        path.write_bytes(data)
        delivery = read_delivery(path)
        assert delivery.holes or messages(delivery), data
        for table in (readings_table, logs_table, samples_table):
            columns, xy = table(delivery.holes)
            assert {len(column) for column in columns.values()} == {len(xy)}


@pytest.mark.parametrize("name", [*TEXTS, "a.zip"])
def test_damaged_files_end_in_data_or_a_problem(tmp_path, name):
    original = zipped({"a.gef": GEF}) if name == "a.zip" else TEXTS[name].encode()
    assert_survives_damage(name, original, tmp_path, rounds=400)


@pytest.mark.parametrize(
    "name",
    [
        "formats/gef/pygef/example_bore.gef",
        "formats/bro-xml/bedrock/example_bhr_gt_atterberg.xml",
        "formats/contractor/liquepy/CPT_111111_Raw01.xlsx",
        "formats/sgf/ngi/cpt-dt-unicode-minus-2.std",
        "borssele/ags/N6016_BH-WFS1-2A_AGS4_150703.AGS",
    ],
)
def test_damaged_real_files_end_in_data_or_a_problem(shared, tmp_path, name):
    assert_survives_damage((shared / name).name, (shared / name).read_bytes(), tmp_path, rounds=100)
