"""Ground levels and their datums, checked across a whole delivery."""

from collections import Counter

import numpy as np

from ...core.table import Array
from ...core.translation import tr
from .record import Hole, Problem

# Ground changes, and elevation models are coarse. More than this is worth a look. In metres.
DEM_TOLERANCE = 1.5


def check_levels(holes: list[Hole], dem_levels: Array | None, problems: list[Problem]) -> None:
    """Fill missing ground levels from a DEM, and add suspect ones and mixed datums to `problems`.

    `dem_levels` has the DEM's level at each hole, in metres, with NaN where it has none.
    """
    from_dem = np.full(len(holes), np.nan) if dem_levels is None else dem_levels
    datums = Counter(hole.datum.upper() for hole in holes if hole.datum)
    for hole, dem in zip(holes, from_dem.tolist(), strict=True):
        messages = (
            [] if hole.is_located else [tr("It has no position, so it will not appear on maps.")]
        )
        if np.isnan(hole.ground_level) and np.isfinite(dem):
            hole.ground_level = round(dem, 3)
            message = tr("Its ground level, {dem:.2f} m, comes from the DEM.", dem=dem)
            problems.append(Problem(hole.source, None, hole.hole_id, "note", message))
        elif np.isnan(hole.ground_level) and hole.has_data:
            messages.append(tr("It has no ground level. A DEM can supply one."))
        elif abs(hole.ground_level - dem) > DEM_TOLERANCE:
            messages.append(
                tr(
                    "Its ground level is {ground_level:.2f} m; the DEM has {dem:.2f} m.",
                    ground_level=hole.ground_level,
                    dem=dem,
                )
            )
        if datums and hole.datum.upper() not in ("", usual := datums.most_common(1)[0][0]):
            messages.append(
                tr(
                    "Its levels refer to {datum}, but most refer to {usual}. They are not "
                    "converted, and cannot be modelled together.",
                    datum=hole.datum,
                    usual=usual,
                )
            )
        problems += [Problem(hole.source, None, hole.hole_id, "warning", m) for m in messages]
