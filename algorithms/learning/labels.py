"""Labels and values for readings, from their own fields or from boreholes beside them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..core.errors import CptError, counted, some_of
from ..core.pairing import depths_in, nearest_soundings
from ..core.progress import Progress
from ..core.soundings import Soundings
from ..core.table import Array, as_text, distinct_texts, factorise, run_starts, text_array
from ..core.translation import tr

USCS_GROUPS = (
    "clay: CL, CI, CH, OH; mixture: ML, MH, OL, CL-ML, SC, SM, SC-SM, GC, GM; "
    "sand: SP, SW, SP-SM, SW-SM, SP-SC, SW-SC, GP, GW"
)
# A specimen stands for the readings this close to it, in metres.
_SAMPLE_REACH = 0.15


@dataclass(frozen=True)
class Pair:
    """A borehole, its sounding or "", their distance (m), and the readings that it labels."""

    borehole: str
    sounding: str
    distance: float
    readings: int


@dataclass(frozen=True)
class Pairing:
    """`row` is the interval or sample that each reading lies in, or -1."""

    row: Array
    pairs: list[Pair]
    is_of_samples: bool

    def values(self, column: Array) -> Array:
        """A column of the logs, with a value or a blank for each reading."""
        missing = text_array([None]) if column.dtype == object else [np.nan]
        return np.asarray(np.concatenate([column, missing])[self.row])


def pair_logs(
    soundings: Soundings,
    logs: Mapping[str, Array],
    xy: Array,
    has_value: Array,
    reach: float,
    progress: Progress,
) -> Pairing:
    """Each borehole goes with its nearest sounding, by elevation. The nearest borehole wins."""
    missing = np.full(len(xy), np.nan)
    if not ("depth" in logs or logs.keys() >= {"top_depth", "base_depth"}):
        raise CptError(tr("The logs need top_depth and base_depth, or for samples a depth."))
    ids = text_array([as_text(name) for name in logs.get("hole_id", missing)])
    hole, distance = nearest_soundings(soundings, ids, xy, reach)

    def depths(prefix: str) -> Array:
        return depths_in(
            soundings, hole, logs.get(f"{prefix}elevation", missing), logs[f"{prefix}depth"]
        )

    top, base = (
        (depths("top_"), depths("base_"))
        if "top_depth" in logs
        else (depths("") - _SAMPLE_REACH, depths("") + _SAMPLE_REACH)
    )
    row = np.full(len(soundings.hole), -1)
    usable = np.flatnonzero((hole >= 0) & has_value & (base > top))
    for i in usable[np.argsort(-distance[usable], kind="stable")]:
        own = soundings.rows_of(hole[i])
        start, end = own.start + np.searchsorted(soundings["depth"][own], [top[i], base[i]])
        row[start:end] = i
    row[~soundings.in_soil] = -1
    if (row < 0).all():
        raise CptError(
            tr(
                "No log with a value lies within {reach:g} m of a sounding, at the levels of its "
                "readings. Check their positions, or raise MAX_DISTANCE.",
                reach=reach,
            )
        )

    names, codes = factorise(ids)
    counts = np.bincount(codes[row[row >= 0]], minlength=len(names))
    firsts = np.unique(codes, return_index=True)[1]
    pairs = [
        Pair(ids[i], soundings.ids[hole[i]] if hole[i] >= 0 else "", float(distance[i]), int(n))
        for i, n in zip(firsts, counts, strict=True)
    ]
    progress.note(
        tr(
            "{count} of {boreholes} give values to {other_count:,} readings.",
            count=np.count_nonzero(counts),
            boreholes=counted(len(names), "borehole"),
            other_count=counts.sum(),
        )
    )
    return Pairing(row, pairs, "top_depth" not in logs)


def grouped(labels: Array, groups: str, progress: Progress) -> Array:
    """`groups` reads "clay: CL, CH; sand: SP". Labels in no group are left out."""
    texts, codes = distinct_texts(labels)
    if not groups:
        return text_array([text or None for text in texts])[codes]
    group_of: dict[str, str] = {}
    for group in filter(
        str.strip, (USCS_GROUPS if groups.lower() == "uscs" else groups).split(";")
    ):
        name, colon, members = group.partition(":")
        if not (colon and name.strip()):
            raise CptError(
                tr(
                    "'{group}' is no group. Write GROUPS as: clay: CL, CH; sand: SP",
                    group=group.strip(),
                )
            )
        group_of |= {
            member.strip().casefold(): name.strip() for member in [name, *members.split(",")]
        }
    group_of.pop("", None)
    if others := sorted({text for text in texts if text and text.casefold() not in group_of}):
        progress.warn(
            tr(
                "These labels are in no group, and were left out: {names}.",
                names=some_of(others, 12),
            )
        )
    return text_array([group_of.get(text.casefold()) for text in texts])[codes]


def without_contacts(soundings: Soundings, index: Array, margin: float) -> Array:
    """Leave out the readings near a change of class, where the log and the cone may disagree."""
    rows = np.flatnonzero(index >= 0)
    along, changes = (
        soundings.hole[rows] * 1e4 + soundings["depth"][rows],
        run_starts(index[rows])[1:],
    )
    changes = changes[along[changes] - along[changes - 1] < 2 * margin + 0.2]
    if not margin or not len(changes):
        return index
    contacts = np.concatenate([[-np.inf], (along[changes] + along[changes - 1]) / 2, [np.inf]])
    after = np.searchsorted(contacts, along)
    kept = index.copy()
    kept[rows[np.minimum(contacts[after] - along, along - contacts[after - 1]) < margin]] = -1
    return kept
