"""A field's sample variograms with their fitted model, for the variogram tool."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import CptError
from ..core.progress import Progress
from ..core.table import Array, Columns, text_array
from ..core.translation import tr
from .composites import Composites, fit_layered, fit_one_direction
from .fitting import residuals
from .kriging import KrigingOptions
from .model_choice import best_variogram, kriging_variogram
from .observations import Observations
from .sample_variogram import SampleVariogram, directional_variograms
from .variogram import HOLE_EFFECT, UNBOUNDED_MODELS, Variogram, isotropic

# The pairs grow with the square of the points.
MAX_POINTS = 200_000
# Degrees clockwise from north: four sectors that cover every direction
_AZIMUTHS = (0, 45, 90, 135)


@dataclass(frozen=True)
class Direction:
    """`model` is the fitted one as it acts along this direction."""

    name: str
    sample: SampleVariogram
    model: Variogram


@dataclass(frozen=True)
class Exploration:
    """`variogram` fits best. `for_kriging` also carries its uncertainty, where it differs."""

    directions: list[Direction]
    variogram: Variogram
    scores: dict[str, float]
    for_kriging: Variogram | None = None

    def table(self) -> Columns:
        """A row per direction and lag, with distances in metres."""

        def joined(parts: list[Array]) -> Array:
            return np.concatenate(parts)

        found = self.directions
        return {
            "direction": joined([text_array([d.name] * len(d.sample.pairs)) for d in found]),
            "distance": joined([d.sample.distance for d in found]),
            "pairs": joined([d.sample.pairs for d in found]),
            "semivariance": joined([d.sample.semivariance for d in found]),
            "model": joined([d.model.semivariance(d.sample.distance) for d in found]),
        }


def explore_points(
    data: Observations,
    options: KrigingOptions,
    is_directional: bool,
    lag_count: int,
    cutoff: float,
    progress: Progress,
) -> Exploration:
    """Sample variograms in plan, out to `cutoff` metres or the usual, and their model."""
    if HOLE_EFFECT in options.models:
        raise CptError(
            tr("The hole-effect model is not valid in plan. Use it with DIRECTION vertical.")
        )
    if len(data) > MAX_POINTS:
        raise CptError(
            tr(
                "A sample variogram takes {max_points:,} points at most. Select a part.",
                max_points=MAX_POINTS,
            )
        )
    data = data.cleaned(progress)
    model, scores = best_variogram(data, options, progress.part(0, 0.3))
    for_kriging = kriging_variogram(data, options, progress.part(0.3, 0.5), model)
    is_directional |= model.ratio != 1
    samples = directional_variograms(
        data.points,
        residuals(data, options.drift),
        len(_AZIMUTHS) if is_directional else 1,
        lag_count,
        cutoff,
        progress.part(0.5, 1),
    )
    directions = [Direction("All directions", samples[0], model)]
    if is_directional:
        headings = np.column_stack([np.sin(np.radians(_AZIMUTHS)), np.cos(np.radians(_AZIMUTHS))])
        stretches = np.linalg.norm(isotropic(headings, model.azimuth, model.ratio), axis=1)
        directions = [
            Direction(f"Azimuth {azimuth}°", sample, replace(model, range=model.range / stretch))
            for azimuth, sample, stretch in zip(_AZIMUTHS, samples, stretches.tolist(), strict=True)
        ]
    return Exploration(directions, model, scores, for_kriging)


def explore_holes(
    composites: Composites,
    models: tuple[str, ...],
    is_vertical: bool = False,
    lag_count: int = 15,
    cutoff: float = 0.0,
) -> Exploration:
    """Horizontal and vertical variograms with one 3D model, or the vertical one alone."""
    if set(models) & set(UNBOUNDED_MODELS) or (HOLE_EFFECT in models and not is_vertical):
        raise CptError(
            tr("The {models} model cannot be used in 3D. Choose another.", models=models[0])
        )
    if is_vertical:
        down = composites.vertical_variogram(cutoff)
        model = fit_one_direction(down, models)
        return Exploration([Direction("Vertical", down, model)], model, {})
    across, down = (
        composites.horizontal_variogram(lag_count, cutoff),
        composites.vertical_variogram(),
    )
    model = fit_layered(across, down, models)
    return Exploration(layered_directions(across, down, model), model, {})


def layered_directions(
    across: SampleVariogram, down: SampleVariogram, model: Variogram
) -> list[Direction]:
    """The horizontal and vertical sample variograms, each with a 3D model's part."""
    upright = replace(model, range=model.vertical_range)
    return [Direction("Horizontal", across, model), Direction("Vertical", down, upright)]


def without_trend(composites: Composites, drift: str) -> Composites:
    """The first variable's residuals from a drift in position and height."""
    if drift == "none":
        return composites
    hole, level = np.nonzero(composites.is_known)
    points = np.column_stack([composites.xy[hole], composites.heights[level]])
    values = composites.values.copy()
    values[hole, level, 0] = residuals(Observations.of(points, values[hole, level, 0]), drift)
    return replace(composites, values=values)
