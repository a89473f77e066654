"""A 3D model of classes or values: composited, kriged, clipped, and cross-validated by holes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..core.binning import bin_centres, bin_index
from ..core.categories import Categories, as_probabilities
from ..core.errors import CancelledError, CptError
from ..core.folds import folds_of
from ..core.grid import Grid, MapRequest, round_up
from ..core.progress import Progress
from ..core.spacing import collocated_groups
from ..core.table import Array, Columns, Sampler, group_means, text_array
from ..core.translation import tr
from .composites import Composites, fit_layered, require_few_levels
from .elevation import ground_at, krige_ground
from .kriging_3d import Kriging3d
from .observations import distinct_positions
from .variogram import Variogram

_MODELS = ("spherical", "exponential")
# Automatic sizes aim at about these counts, which keep a model under a million voxels.
_USUAL_COLUMNS = 6_000
_USUAL_LEVELS = 100
# Each fold refits the variogram, and still leaves four holes in five to fit it to.
_FOLDS = 5


@dataclass(frozen=True)
class VoxelData:
    """A row per reading or sample. `values` are the classes' indicators, or a single column."""

    name: str
    xy: Array
    elevation: Array
    depth: Array
    values: Array
    classes: Categories | None = None


@dataclass(frozen=True)
class VoxelOptions:
    """With a `reference` surface, the kriging follows height above it instead of elevation."""

    step: float = 0.0
    neighbours: int = 0
    has_own_variograms: bool = False
    variogram: Variogram | None = None
    reference: Sampler | None = None
    dem: Sampler | None = None


@dataclass(frozen=True)
class VoxelModel:
    """`estimates` is (class or value, level, row, column), from the top. `sd` is for values."""

    data: VoxelData
    grid: Grid
    step: float
    tops: Array
    estimates: Array
    sd: Array | None
    kriging: Kriging3d
    # Accuracy for classes and RMSE for values, of kriging and of two plain guesses
    scores: dict[str, float]

    @property
    def level_names(self) -> list[str]:
        """Each level's range of elevation, from the top."""
        return [f"{top - self.step:g} to {top:g} m" for top in self.tops.round(6).tolist()]

    def likeliest(self) -> Array:
        """The likeliest class's code, or the value: (level, row, column)."""
        if not self.data.classes:
            return np.asarray(self.estimates[0])
        codes = np.array(self.data.classes.codes, dtype=np.float32)
        return np.array(
            [
                np.where(np.isnan(level[0]), np.nan, codes[level.argmax(axis=0)])
                for level in self.estimates.swapaxes(0, 1)
            ]
        )

    def volumes(self, classes: Categories) -> Columns:
        """By the likeliest class, and by the probabilities, which do justice to rare classes."""
        size, likeliest = self.grid.cell**2 * self.step, self.likeliest()
        counts = np.array([np.count_nonzero(likeliest == code) for code in classes.codes])
        expected = np.array(
            [np.nansum(probabilities, dtype=float) for probabilities in self.estimates]
        )
        return {
            "code": np.array(classes.codes),
            "name": text_array(classes.names),
            "volume": counts * size,
            "share": counts / max(counts.sum(), 1),
            "expected_volume": expected * size,
            "expected_share": expected / (expected.sum() or 1.0),
        }


def composite(
    data: VoxelData, step: float, reference: Sampler | None = None, progress: Progress | None = None
) -> tuple[Composites, Array, Array]:
    """The composites, and the position and ground level of every hole."""
    progress = progress or Progress()
    progress.check()
    located = np.isfinite(data.xy[:, 0] + data.elevation)
    if not located.any():
        raise CptError(tr("No point has both a position and an elevation."))
    first, hole = distinct_positions(data.xy[located])
    xy, elevation = data.xy[located][first], data.elevation[located]
    progress.check()
    height = elevation - reference(xy)[hole] if reference else elevation
    step = step or round_up(
        max(float(np.ptp(elevation)) / (1.5 * _USUAL_LEVELS), 0.2), (1, 2, 5, 10)
    )
    return (
        Composites.of(xy, hole, height, data.values[located], step, progress),
        xy,
        group_means(hole, elevation + data.depth[located], len(xy)),
    )


def voxel_model(
    data: VoxelData, options: VoxelOptions, request: MapRequest, progress: Progress
) -> VoxelModel:
    """Krige points down holes in 3D, below the ground and near the data. Lengths are metres."""
    composites, holes, ground_levels = composite(data, options.step, options.reference, progress)
    step = composites.step
    progress.check()
    if len(composites.xy) < 3:
        raise CptError(
            tr(
                "A 3D model needs 3 or more holes with values; there are {count}.",
                count=len(composites.xy),
            )
        )
    heights = data.elevation[np.isfinite(data.elevation + data.values[:, 0])]
    highest, lowest = bin_index(np.array([heights.max(), heights.min()]), step).tolist()
    levels = np.arange(highest, lowest - 1.0, -1)
    require_few_levels(len(levels), step)
    variables = data.values.shape[1] + (not data.classes)
    area = request.area_around(
        composites.xy, 4 * len(levels) * (variables + 3), progress, _USUAL_COLUMNS
    )
    kriged_ground = krige_ground(holes, ground_levels, progress.part(0, 0))
    if not (options.dem or kriged_ground):
        progress.warn(
            tr(
                "The points have no depth and there is no DEM, so the model is not clipped to the "
                "ground."
            )
        )

    kriging = _fit(composites, options, progress)
    for variogram in kriging.variograms[:1]:
        progress.note(
            tr(
                "{count:,} composites of {step:g} m in {other_count} holes. Variogram: "
                "{description}.",
                count=composites.is_known.sum(),
                step=step,
                other_count=len(composites.xy),
                description=variogram.describe(),
            )
        )
    scores = _validate(composites, options, bool(data.classes), progress.part(0, 0.15))

    def evaluate(xy: Array, part: Progress) -> Array:
        estimates, variances = kriging.predict(xy, area.reach, part)
        estimates = (
            as_probabilities(estimates)
            if data.classes
            else np.stack([estimates[0], np.sqrt(variances)])
        )
        centres = bin_centres(levels[:, None], step)
        source = (
            np.floor(
                (centres - (options.reference(xy) if options.reference else np.zeros(len(xy))))
                / step
            )
            - composites.lowest
        )
        ground, _ = ground_at(xy, options.dem, kriged_ground, part.part(1, 1))
        is_inside = (source >= 0) & (source < estimates.shape[1]) & ~(centres > ground)
        chosen = estimates[:, np.where(is_inside, source, 0).astype(int), np.arange(len(xy))]
        chosen[:, ~is_inside] = np.nan
        return np.asarray(chosen.reshape(-1, len(xy)))

    bands = area.evaluate(evaluate, variables * len(levels), np.float32, progress.part(0.15, 1))
    bands = bands.reshape(variables, len(levels), *area.grid.shape)
    if np.isnan(bands[0]).all() and not request.is_tile:
        raise CptError(
            tr("No voxel lies below the ground and near the data. Check the DEM and the extent.")
        )
    # The levels follow from the data alone, so that every tile of a model has the same bands.
    estimates, sd = (bands, None) if data.classes else (bands[:1], bands[1])
    return VoxelModel(data, area.grid, step, (levels + 1) * step, estimates, sd, kriging, scores)


def _fit(composites: Composites, options: VoxelOptions, progress: Progress) -> Kriging3d:
    if options.variogram:
        return Kriging3d(composites, [options.variogram], options.neighbours)
    parts = [composites]
    if options.has_own_variograms:
        parts = [composites.select(variables=[i]) for i in range(composites.values.shape[2])]
    variograms = [
        fit_layered(part.horizontal_variogram(), part.vertical_variogram(), _MODELS, progress)
        for part in parts
    ]
    return Kriging3d(composites, variograms, options.neighbours)


def _validate(
    composites: Composites, options: VoxelOptions, is_classes: bool, progress: Progress
) -> dict[str, float]:
    """Each composite of a held-out hole that the others reach, with the variogram refitted."""
    folds = folds_of(collocated_groups(composites.xy), _FOLDS)
    observed, guesses = [], []
    for fold in np.unique(folds):
        progress.update(fold / _FOLDS)
        train, test = composites.select(folds != fold), composites.select(folds == fold)
        try:
            kriged = (
                _fit(train, options, progress).predict(test.xy, np.inf, progress.part(0, 0))[0]
                if len(train.xy)
                else None
            )
        except CancelledError:
            raise
        except CptError:
            continue  # Too few holes are left to fit.
        if kriged is None:
            continue
        hole, level = np.nonzero(
            test.is_known & train.is_known.any(axis=0) & np.isfinite(kriged[0]).T
        )
        distance, nearest = cdist(test.xy, train.xy), np.empty(len(hole), dtype=int)
        for own in np.unique(level):
            nearest[level == own] = np.where(
                train.is_known[:, own], distance[hole[level == own]], np.inf
            ).argmin(axis=1)
        typical = (
            np.nansum(train.values, axis=0) / np.maximum(train.is_known.sum(axis=0), 1)[:, None]
        )
        observed.append(test.values[hole, level])
        guesses.append([kriged[:, level, hole].T, train.values[nearest, level], typical[level]])
    if not sum(map(len, observed)):
        progress.warn(tr("There are too few holes to cross-validate the model."))
        return {}
    truth, predictions = np.concatenate(observed), np.concatenate(guesses, axis=1)
    names = (
        "Kriging",
        "Nearest hole",
        "Commonest class at each level" if is_classes else "Mean at each level",
    )
    if is_classes:
        results = (predictions.argmax(axis=2) == truth.argmax(axis=1)).mean(axis=1)
    else:
        results = np.sqrt(((predictions - truth) ** 2).mean(axis=(1, 2)))
    scores = dict(zip(names, results.tolist(), strict=True))
    listed = ", ".join(f"{name.lower()} {score:.3f}" for name, score in scores.items())
    progress.note(
        tr(
            "Cross-validation {value}, over {count:,} composites: {listed}.",
            value="accuracy" if is_classes else "RMSE",
            count=len(truth),
            listed=listed,
        )
    )
    if (results.argmax() if is_classes else results.argmin()) != 0:
        progress.warn(
            tr(
                "Kriging is no better here than a plain guess. Do not read local detail from the "
                "model."
            )
        )
    return scores
