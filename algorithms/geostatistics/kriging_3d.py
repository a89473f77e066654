"""3D kriging of composites, a column at a time.

A neighbourhood is a few composites from each of the nearest holes. Composites lie on regular
levels, so up a column it mostly keeps its shape, and the weights below can be used again.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import cKDTree

from ..core.parallel import blocks, map_jobs
from ..core.progress import Progress
from ..core.table import Array
from .composites import Composites
from .kriging import ALL_POINTS, build_kriging
from .nearest import BATCH_VALUES, solve_neighbourhoods
from .observations import Observations
from .variogram import Variogram

# Eight holes surround a column, and give their composites at, over and under a level.
USUAL_NEIGHBOURS = 24
_PER_HOLE = 3
# Per job, to bound the memory of their weights
_COLUMNS_AT_ONCE = 1024
# The error of a place that a short hole cannot fill, as a multiple of the sill
_IGNORED = 1e10


class Kriging3d:
    """`variograms` has one for all the variables, or one for each."""

    def __init__(
        self, data: Composites, variograms: Sequence[Variogram], neighbours: int = 0
    ) -> None:
        self.data, self.variograms, self._neighbours = data, variograms, neighbours
        count = neighbours if neighbours > 0 else USUAL_NEIGHBOURS
        self._holes = min(-(-count // _PER_HOLE), len(data.xy))
        levels = np.arange(data.values.shape[1])
        per_hole = min(max(count // self._holes, 1), 3 * _PER_HOLE, len(levels))
        # The steps (level, hole, composite) from each level to each hole's nearest composites
        self._steps = np.zeros((len(levels), len(data.xy), per_hole), dtype=np.int16)
        self._is_filler = np.arange(per_hole) >= data.is_known.sum(axis=1)[:, None]
        for hole, known in enumerate(data.is_known):
            own = np.flatnonzero(known)
            size = min(per_hole, len(own))
            # The nearest composites are consecutive ones.
            middles = (own[: len(own) - size] + own[size:]) / 2
            chosen = np.searchsorted(middles, levels)[:, None] + np.minimum(
                np.arange(per_hole), size - 1
            )
            self._steps[:, hole] = own[chosen] - levels[:, None]
        self._gaps = np.abs(self._steps).min(axis=2)
        self._searched = variograms[0]
        # Scattered samples speak for half their spacing beyond the last one.
        margin = self._usual_gap() // 2
        self._lowest = data.is_known.argmax(axis=1) - margin
        self._highest = len(levels) - 1 - data.is_known[:, ::-1].argmax(axis=1) + margin

    def predict(self, xy: Array, reach: float, progress: Progress) -> tuple[Array, Array]:
        """Estimates (variable, level, column) and variances (level, column).

        They are NaN above and below the composites of the holes within `reach`.
        """
        _, levels, variables = self.data.values.shape
        estimates = np.empty((variables, levels, len(xy)), dtype=np.float32)
        variances = np.empty((levels, len(xy)), dtype=np.float32)
        trees = self._trees()

        def fill(columns: slice) -> None:
            self._krige(
                xy[columns], trees, reach, estimates[:, :, columns], variances[:, columns], progress
            )

        map_jobs(fill, blocks(len(xy), min(_COLUMNS_AT_ONCE, len(xy) // 4 + 32)), progress)
        if self._neighbours == ALL_POINTS:
            self._krige_from_all(xy, estimates, variances, progress)
        return estimates, variances

    def _trees(self) -> list[cKDTree]:
        """At each level, a hole is farther away for having no composite there."""
        trees: list[cKDTree] = []
        for level, gaps in enumerate(self._gaps):
            if level and (gaps == self._gaps[level - 1]).all():
                trees.append(trees[-1])
            else:
                trees.append(
                    cKDTree(
                        self._searched.scaled(
                            np.column_stack([self.data.xy, gaps * self.data.step])
                        )
                    )
                )
        return trees

    def _krige(
        self,
        xy: Array,
        trees: list[cKDTree],
        reach: float,
        estimates: Array,
        variances: Array,
        progress: Progress,
    ) -> None:
        data, count = self.data, self._holes * self._steps.shape[2]
        targets = self._searched.scaled(np.column_stack([xy, np.zeros(len(xy))]))
        holes = np.zeros((len(xy), self._holes), dtype=int)
        solved_holes, solved_steps = holes - 1, np.zeros((len(xy), count), dtype=np.int16)
        weights, variance = np.zeros((len(self.variograms), len(xy), count)), np.zeros(len(xy))
        values, level_count = data.values.reshape(-1, data.values.shape[2]), data.values.shape[1]
        for level, tree in enumerate(trees):
            progress.check()
            if not level or tree is not trees[level - 1]:
                holes = np.sort(tree.query(targets, list(range(1, self._holes + 1)))[1], axis=1)
                plan = data.xy[holes] - xy[:, None]
                is_near = np.hypot(plan[:, :, 0], plan[:, :, 1]) <= reach
                lowest = np.where(is_near, self._lowest[holes], np.inf).min(axis=1)
                highest = np.where(is_near, self._highest[holes], -np.inf).max(axis=1)
            steps = self._steps[level][holes].reshape(len(xy), count)
            is_reached = (lowest <= level) & (level <= highest)
            has_changed = (holes != solved_holes).any(axis=1) | (steps != solved_steps).any(axis=1)
            changed = np.flatnonzero(has_changed & is_reached)
            for batch in blocks(len(changed), max(BATCH_VALUES // count**2, 1)):
                rows = changed[batch]
                weights[:, rows], variance[rows] = self._solve(plan[rows], steps[rows], holes[rows])
            solved_holes[changed], solved_steps[changed] = holes[changed], steps[changed]
            nearby = values[
                np.repeat(holes * level_count + level, count // self._holes, axis=1) + steps
            ]
            if len(weights) == 1:
                estimate = (weights[0][:, None] @ nearby)[:, 0].T
            else:
                estimate = np.einsum("vcn,cnv->vc", weights, nearby)
            estimates[:, level] = np.where(is_reached, estimate, np.nan)
            variances[level] = np.where(is_reached, variance, np.nan)

    def _solve(self, plan: Array, steps: Array, holes: Array) -> tuple[Array, Array]:
        offsets = np.dstack([np.repeat(plan, self._steps.shape[2], axis=1), steps * self.data.step])
        is_filler, ones = self._is_filler[holes].reshape(steps.shape), np.ones((*steps.shape, 1))
        solutions = [
            solve_neighbourhoods(
                v,
                v.scaled(offsets.reshape(-1, 3)).reshape(offsets.shape),
                is_filler * _IGNORED * v.sill,
                ones,
            )
            for v in self.variograms
        ]
        return np.array([weights for weights, _ in solutions]), solutions[0][1]

    def _usual_gap(self) -> float:
        """In levels: none for readings, and the usual spacing for scattered samples."""
        hole, level = np.nonzero(self.data.is_known)
        gaps = np.diff(level)[np.diff(hole) == 0]
        return float(np.quantile(gaps, 0.75) - 1) if len(gaps) else 0.0

    def _krige_from_all(
        self, xy: Array, estimates: Array, variances: Array, progress: Progress
    ) -> None:
        data, (level, column) = self.data, np.nonzero(np.isfinite(variances))
        hole, own_level = np.nonzero(data.is_known)
        points, targets = (
            np.column_stack([data.xy[hole], data.heights[own_level]]),
            np.column_stack([xy[column], data.heights[level]]),
        )
        for i, values in enumerate(data.values[hole, own_level].T):
            kriging = build_kriging(
                Observations.of(points, values),
                self.variograms[i % len(self.variograms)],
                neighbours=ALL_POINTS,
            )
            estimates[i, level, column], variances[level, column] = kriging.predict(
                targets, progress=progress
            )
