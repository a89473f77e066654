"""Where the water stands at each sounding, and where its cone was zeroed."""

import numpy as np

from ..core.errors import counted, some_of
from ..core.progress import Progress
from ..core.soundings import Soundings
from ..core.table import Array, as_text, filled, group_means
from ..core.translation import tr

# Of fresh water, in kN/m³
WATER_WEIGHT = 9.81
ZERO_REFERENCES = ("auto", "seabed", "surface")
# The first pore pressures: deeper down, clay builds up pressures of its own.
_FIRST_READINGS = 0.15


def first_known_water(sources: dict[str, Array], count: int, progress: Progress) -> Array:
    """Each sounding's water table from the first of the user's sources that has one."""
    depths = np.full(count, np.nan)
    for source, values in sources.items():
        used = int((np.isnan(depths) & np.isfinite(values)).sum())
        tell = progress.note if used else progress.warn
        tell(
            tr(
                "The water table of {soundings} comes from {source}.",
                soundings=counted(used, "sounding"),
                source=source,
            )
        )
        depths = filled(depths, values)
    return depths


def water_depths(soundings: Soundings, given: Array | None, progress: Progress) -> Array:
    """Each sounding's water table: as given, else as in its file, else assumed."""
    depths = soundings.per_hole("water_depth")
    given = np.full(len(soundings), np.nan) if given is None else given
    if own := int((np.isnan(given) & np.isfinite(depths)).sum()):
        progress.note(
            tr(
                "The water table of {soundings} comes from their own water_depth.",
                soundings=counted(own, "sounding"),
            )
        )
    depths = filled(given, depths)
    missing = np.isnan(depths)
    if not missing.any():
        return depths
    # A buried water table says something of its neighbours'. A depth of open water does not.
    buried = depths[depths >= 0]
    assumed = float(np.median(buried)) if len(buried) else 0.0
    where = (
        tr("{assumed:.2f} m deep, the median of the others", assumed=assumed)
        if assumed
        else tr("at ground level")
    )
    progress.warn(
        tr(
            "No water level is known for {soundings} ({names}). The water table is assumed to be "
            "{where}.",
            soundings=counted(int(missing.sum()), "sounding"),
            names=some_of(soundings.ids[missing], 3),
            where=where,
        )
    )
    return filled(depths, assumed)


def zeroed_above_water(
    soundings: Soundings, water_depth: Array, reference: str, progress: Progress
) -> Array:
    """Which soundings lie under open water whose weight is in their readings."""
    submerged = water_depth < 0
    if not submerged.any():
        return submerged
    if reference == "auto":
        stated = stated_references(soundings)
        from_pressure = _feels_water_column(soundings, water_depth)
        above = np.where(stated == "auto", from_pressure, stated == "surface")
        basis = tr("by its file, else its first pore pressures, else by assumption")
    else:
        above, basis = np.full(len(soundings), reference == "surface"), tr("as chosen")
    above &= submerged
    progress.note(
        tr(
            "Under open water, {count} cones are taken as zeroed at the seabed and {other_count} "
            "above the water, each {basis}.",
            count=int((submerged & ~above).sum()),
            other_count=int(above.sum()),
            basis=basis,
        )
    )
    return above


def stated_references(soundings: Soundings, field: str = "zero_reference") -> Array:
    """Where a field says that each sounding's cone was zeroed, or "auto"."""
    if field not in soundings.columns:
        return np.full(len(soundings), "auto")
    words = np.array([as_text(w).lower() for w in soundings.columns[field][soundings.offsets[:-1]]])
    return np.where(np.isin(words, ZERO_REFERENCES), words, "auto")


def _feels_water_column(soundings: Soundings, water_depth: Array) -> Array:
    first = soundings["depth"] <= _FIRST_READINGS
    head = soundings["u2"][first] * 1000 / WATER_WEIGHT - soundings["depth"][first]
    column = group_means(soundings.hole[first], head, len(soundings))
    return np.asarray(np.abs(column + water_depth) < 0.4 * np.abs(water_depth))
