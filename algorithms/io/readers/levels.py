"""Ground levels and their datums, checked across a whole delivery."""

from collections import Counter

import numpy as np

from ...core.table import Array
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
        messages = [] if hole.is_located else ["It has no position, so it will not appear on maps."]
        if np.isnan(hole.ground_level) and np.isfinite(dem):
            hole.ground_level = round(dem, 3)
            message = f"Its ground level, {dem:.2f} m, comes from the DEM."
            problems.append(Problem(hole.source, None, hole.hole_id, "note", message))
        elif np.isnan(hole.ground_level) and hole.has_data:
            messages.append("It has no ground level. A DEM can supply one.")
        elif abs(hole.ground_level - dem) > DEM_TOLERANCE:
            messages.append(
                f"Its ground level is {hole.ground_level:.2f} m; the DEM has {dem:.2f} m."
            )
        if datums and hole.datum.upper() not in ("", usual := datums.most_common(1)[0][0]):
            messages.append(
                f"Its levels refer to {hole.datum}, but most refer to {usual}. They are not "
                "converted, and cannot be modelled together."
            )
        problems += [Problem(hole.source, None, hole.hole_id, "warning", m) for m in messages]
