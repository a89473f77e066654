"""From one field of a point layer to a kriged map."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..errors import CptError, some_of
from ..fields import label_of, standard_name
from ..grid import MapRequest, Raster
from ..progress import Progress
from ..stratigraphy.picks import find_named
from ..table import Array, as_text, factorise, run_starts
from .kriging import FittedKriging, KrigingOptions, fit_kriging, warn_if_unstructured
from .observations import Observations, distinct_positions, require_support


@dataclass(frozen=True)
class KrigedMap:
    fitted: FittedKriging
    mean: Raster
    sd: Raster


def one_per_position(
    data: Observations, columns: Mapping[str, Array], z: Array, field: str, horizon: str
) -> tuple[Observations, str]:
    """The points to krige, and their map's name. Values from several levels are never averaged."""
    name, rows = label_of(standard_name(field)), np.arange(len(data))
    keys = next((columns[key] for key in ("horizon", "name") if key in columns), None)
    if keys is not None and (horizon or "horizon" in columns):
        distinct, codes = factorise(np.array([as_text(key) for key in keys], dtype=object))
        names = [
            as_text(columns.get("name", keys)[np.argmax(codes == i)]) for i in range(len(distinct))
        ]
        if len(distinct) > 1 and not horizon:
            raise CptError(
                f"These are picks of several horizons. Set HORIZON to one: {some_of(names, 12)}."
            )
        chosen = (
            distinct.tolist().index(horizon)
            if horizon in distinct
            else find_named(names, horizon or "1", "horizon")
        )
        rows, name = np.flatnonzero(codes == chosen), f"{name}: {names[chosen]}"
    elif horizon:
        raise CptError("HORIZON is set, but the layer has no horizon or name field.")

    valued = rows[np.isfinite(data.values[rows]) & np.isfinite(data.points[rows]).all(axis=1)]
    starts = run_starts(*data.points[valued].T)
    first, place = distinct_positions(data.points[valued[starts]])
    place = np.repeat(place, np.diff(starts, append=len(valued)))
    heights = [
        columns[key]
        for key in ("depth", "top_depth")
        if key in columns and columns[key].dtype != object
    ]
    varies = (
        any(
            (np.abs(h[valued] - h[valued[starts[first]]][place]) > 1e-6).mean() > 0.2
            for h in [*heights, z]
        )
        if len(valued)
        else False
    )
    if varies or len(valued) > 4 * len(first):
        raise CptError(
            f"These {len(valued):,} points are stacked at {len(first):,} positions, like readings "
            "down a hole. Use 'Slice' (cpt:slice) to take one value per hole first."
        )
    return data.take(rows), name


def krige_map(
    data: Observations, name: str, options: KrigingOptions, request: MapRequest, progress: Progress
) -> KrigedMap:
    data = data.cleaned(progress)
    require_support(data, options.drift)
    area = request.area_around(data.points, 16, progress)
    fitted = fit_kriging(data, options, progress.part(0, 0.25))
    progress.note(f"Variogram: {fitted.kriging.variogram.describe()}.")
    progress.note(f"Leave-one-out RMSE over {len(data):,} points: {fitted.validation.rmse:.4g}.")
    warn_if_unstructured(fitted.validation, name, progress)

    def evaluate(points: Array, part: Progress) -> tuple[Array, Array]:
        mean, variance = fitted.kriging.predict(points, progress=part)
        return mean, np.sqrt(variance)

    bands = area.evaluate(evaluate, 2, np.float64, progress.part(0.25, 1))
    return KrigedMap(
        fitted, Raster(area.grid, [name], bands[:1]), Raster(area.grid, [name], bands[1:])
    )
