"""One horizon: where two classes' densities cross (Rogiers et al. 2017), or by a rule."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..clustering.classes import ClusterOptions, cluster
from ..clustering.model import ClusterModel
from ..core.errors import CptError, counted, some_of
from ..core.intervals import reading_spans
from ..core.progress import Progress
from ..core.soundings import Soundings
from ..core.table import Array, run_starts
from ..core.translation import tr
from ..interpretation.rows import Rows
from .picks import AUTO, FOUND, Picks

# In metres: the densities are worked out at a cone's usual logging step.
_STEP = 0.02
# Codes index the densities, so a large one would take memory for every lower one.
_MAX_CLASSES = 50


@dataclass(frozen=True)
class Densities:
    """Each class's kernel density down one sounding, with an area of 1: (class, depth)."""

    depth: Array
    values: Array


@dataclass(frozen=True)
class DensityPicks:
    """`densest` is the class of highest density at each reading, and `densities` are by hole."""

    picks: Picks
    densest: Array
    densities: dict[int, Densities]


def two_ic_classes(
    soundings: Soundings, method: str, skipped_top: float, seed: int, progress: Progress
) -> tuple[Array, ClusterModel]:
    """The class of each reading below `skipped_top` metres, and the model that gave it."""
    rows = Rows.of_soundings(soundings).having(["ic_qt"], progress)
    deep = np.where(soundings["depth"] >= skipped_top, rows.columns["ic_qt"], np.nan)
    options = ClusterOptions(["ic_qt"], (), method, min_classes=2, max_classes=2, seed=seed)
    result = cluster(rows.with_columns({"ic_qt": deep}), options, progress)
    return result.rows.columns["cluster"], result.model


def own_classes(soundings: Soundings, field: str, skipped_top: float) -> tuple[Array, list[str]]:
    """A field's classes below `skipped_top` metres, and the names of classes 1 and up."""
    classes = np.where(
        soundings.in_soil & (soundings["depth"] >= skipped_top), soundings[field], np.nan
    )
    codes = np.unique(classes[np.isfinite(classes)])
    if not len(codes) or not np.isin(codes, np.arange(1, _MAX_CLASSES + 1)).all():
        raise CptError(
            tr(
                "The classes in {field} must be whole numbers from 1 to {max_classes}.",
                field=field,
                max_classes=_MAX_CLASSES,
            )
        )
    return classes, [f"{field} {code}" for code in range(1, int(codes[-1]) + 1)]


def pick_by_density(
    soundings: Soundings,
    classes: Array,
    min_thickness: float,
    name: str,
    wanted: int = 0,
    progress: Progress | None = None,
) -> DensityPicks:
    """Classes count from 1. With two and none `wanted`, the pick is where their densities cross.

    Otherwise it is the top of the thickest stretch in which the wanted class is the densest.
    """
    progress = progress or Progress()
    count = int(np.fmax.reduce(classes, initial=0))
    if count < 2 or (count > 2 and not wanted):
        raise CptError(
            tr(
                "There are {count} classes. Give two, or name the CLASS whose top is wanted.",
                count=count,
            )
        )
    picks, densest, densities = blank_picks(soundings, name), np.full(len(classes), np.nan), {}
    is_known, depth = np.isfinite(classes), soundings["depth"]
    # The class that lies higher over the whole site is the one above the horizon.
    upper = int(
        np.argmin([depth[classes == c].mean() if (classes == c).any() else np.inf for c in (1, 2)])
    )
    for hole in range(len(soundings)):
        progress.update(hole / len(soundings))
        rows = np.flatnonzero(is_known[soundings.rows_of(hole)]) + soundings.offsets[hole]
        if len(rows) < 2:
            continue
        top, base, _ = reading_spans(soundings.hole[rows], depth[rows])
        codes = classes[rows].astype(int) - 1
        is_ample = np.bincount(codes, base - top, count) >= max(min_thickness, 1e-9)
        curves = _densities(depth[rows], codes, is_ample)
        leader = curves.values.argmax(axis=0)
        if is_ample.any():
            densest[rows] = 1 + leader[np.searchsorted(curves.depth[:-1], depth[rows])]
        if is_ample.sum() < 2 or (wanted and not (leader == wanted - 1).any()):
            continue
        if wanted:
            starts = run_starts(leader)
            at = starts[
                (np.diff(starts, append=len(leader)) * (leader[starts] == wanted - 1)).argmax()
            ]
        else:
            # Of several crossings, the one that parts the classes best
            at = np.cumsum(curves.values[upper] - curves.values[1 - upper]).argmax()
        if 0 < at < len(leader) - 1:
            picks.status[0, hole], picks.level[0, hole] = (
                FOUND,
                picks.ground[hole] - curves.depth[at],
            )
            densities[hole] = curves
    if not densities:
        raise CptError(
            tr(
                "No sounding has {min_thickness:g} m of each class. Lower MIN_THICKNESS, or use a "
                "rule.",
                min_thickness=min_thickness,
            )
        )
    if (unpicked := picks.status[0] == "").any():
        progress.note(
            tr(
                "No pick in {soundings} without {min_thickness:g} m of each class in order: "
                "{names}.",
                soundings=counted(int(unpicked.sum()), "sounding"),
                min_thickness=min_thickness,
                names=some_of(soundings.ids[unpicked]),
            )
        )
    return DensityPicks(picks, densest, densities)


def blank_picks(soundings: Soundings, name: str) -> Picks:
    """One automatic horizon that no sounding has a pick of yet."""
    picks = Picks.blank([name], soundings.ids, soundings.xy, soundings.ground_level)
    picks.source[:] = AUTO
    return replace(picks, datum=soundings.datum())


def _densities(depth: Array, codes: Array, is_ample: Array) -> Densities:
    """Gaussian kernels, with Silverman's bandwidth for each class."""
    cells = np.round((depth - depth[0]) / _STEP).astype(int)
    values = np.zeros((len(is_ample), cells[-1] + 1))
    for code in np.flatnonzero(is_ample):
        own = depth[codes == code]
        spread = min(own.std(), np.subtract(*np.quantile(own, [0.75, 0.25])) / 1.34)
        width = max(0.9 * spread * len(own) ** -0.2, _STEP)
        counts = np.bincount(cells[codes == code], minlength=values.shape[1]) / (len(own) * _STEP)
        values[code] = gaussian_filter1d(counts, width / _STEP, mode="constant", truncate=8)
    return Densities(depth[0] + _STEP * np.arange(values.shape[1]), values)
