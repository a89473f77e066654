"""Quality grades from samples: merge correlated properties, cluster, and rank by strength."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ..core.errors import CptError, counted, some_of
from ..core.progress import Progress
from ..core.table import Array, group_means, text_array
from ..core.translation import tr
from ..interpretation.rows import Rows
from .centres import KMeansCurve, k_means_curve, nearest_centre
from .scaling import field_values

# The usual three-sigma rule. One farther value could take a cluster for itself.
_OUTLIER_SD = 3.0
# A skewness over this is commonly called strong.
_SKEWED = 1.0
# A correlation of fewer samples is mostly noise.
_MIN_PAIRS = 10
# Enough for the curve to show its elbow, since clusters merge into a few grades
_MAX_CLUSTERS = 10
NUMERALS = ("I", "II", "III", "IV", "V", "VI")
_STRENGTH_NAMES = ("ucs", "point_load", "plsi")


@dataclass(frozen=True)
class GradeOptions:
    """Without `groups`, fields whose correlations all reach `correlation` are grouped."""

    fields: Sequence[str]
    strength_fields: Sequence[str] = ()
    groups: Sequence[Sequence[str]] = ()
    correlation: float = 0.7
    cluster_count: int = 0
    grade_count: int = 3
    tames_extremes: bool = True
    seed: int = 1


@dataclass(frozen=True)
class Group:
    """Correlated fields as one principal component, and the share of their variance in it."""

    fields: list[str]
    loadings: Array
    explained: float


@dataclass(frozen=True)
class Grading:
    """`values` (standardised), `scores` (of the groups) and `clusters` are of the graded rows."""

    rows: Rows
    is_graded: Array
    fields: list[str]
    values: Array
    correlations: Array
    groups: list[Group]
    scores: Array
    curve: KMeansCurve
    clusters: Array
    grade_of_cluster: Array


def grade_samples(rows: Rows, options: GradeOptions, progress: Progress | None = None) -> Grading:
    """Give each sample a cluster and a grade, as in the study of Guang'an's rock masses."""
    progress = progress or Progress()
    strength = list(options.strength_fields) or [
        n for n in options.fields if n.lower() in _STRENGTH_NAMES
    ]
    if not strength:
        raise CptError(tr("Choose STRENGTH_FIELDS: the fields that are higher in stronger ground."))
    fields = list(
        dict.fromkeys([*options.fields, *strength, *(n for g in options.groups for n in g)])
    )
    rows = rows.having(fields, progress)
    values = _standardised(
        field_values(rows.columns, fields, ()), fields, options.tames_extremes, progress
    )
    correlations = _correlations(values)
    members = (
        _given_groups(fields, options.groups)
        if options.groups
        else _correlated_groups(correlations, options.correlation)
    )
    groups = [_principal_component(correlations, columns, fields) for columns in members]
    scores = np.column_stack(
        [_group_scores(values[:, c], g) for c, g in zip(members, groups, strict=True)]
    )
    strengths = values[:, [fields.index(name) for name in strength]]

    is_graded = np.isfinite(scores.sum(axis=1))
    partial = int((is_graded & np.isnan(values.sum(axis=1))).sum())
    progress.note(
        tr(
            "{count:,} of {samples} have a value in every group of fields, and are graded. For "
            "{partial:,} of them, a group's other fields stand in for a missing one. No value is "
            "invented.",
            count=is_graded.sum(),
            samples=counted(len(rows), "sample"),
            partial=partial,
        )
    )
    min_clusters = max(options.cluster_count, options.grade_count)
    max_clusters = min(
        max(_MAX_CLUSTERS, min_clusters), len(np.unique(scores[is_graded], axis=0)) // 2
    )
    if max_clusters < min_clusters:
        raise CptError(
            tr(
                "Only {count} samples have values for {names}. Choose fewer FIELDS.",
                count=is_graded.sum(),
                names=some_of(fields),
            )
        )
    scores = scores[is_graded]
    scores = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-12)
    curve = k_means_curve(scores, range(1, max_clusters + 1), options.seed, progress)
    count = min_clusters if options.cluster_count else curve.best(min_clusters)
    clusters = nearest_centre(scores, curve.centres[count - 1])

    ranks = group_means(
        clusters, np.ma.masked_invalid(strengths[is_graded]).mean(axis=1).filled(np.nan), count
    )
    if np.isnan(ranks).any():
        raise CptError(
            tr(
                "A cluster has no value of {names} to rank it by. Add STRENGTH_FIELDS.",
                names=some_of(strength),
            )
        )
    order = np.argsort(-ranks, kind="stable")
    clusters = np.argsort(order)[clusters]
    grades = _merge_ranks(ranks[order], np.bincount(clusters, minlength=count), options.grade_count)
    progress.note(
        tr(
            "{count} clusters, ranked by {names}, make {grade_count} grades. Grade I is the "
            "strongest.",
            count=count,
            names=some_of(strength),
            grade_count=options.grade_count,
        )
    )

    columns = {name: np.full(len(rows), np.nan) for name in ("cluster", "grade")}
    columns["cluster"][is_graded], columns["grade"][is_graded] = clusters + 1, grades[clusters]
    columns["grade_name"] = text_array([None, *(f"grade {n}" for n in NUMERALS)])[
        np.nan_to_num(columns["grade"]).astype(int)
    ]
    return Grading(
        rows.with_result(columns, progress),
        is_graded,
        fields,
        values[is_graded],
        correlations,
        groups,
        scores,
        curve,
        clusters,
        grades,
    )


def _standardised(
    values: Array, fields: list[str], tames_extremes: bool, progress: Progress
) -> Array:
    for name, column in zip(fields, values.T, strict=True):
        is_known = np.isfinite(column)
        known = column[is_known]
        if len(np.unique(known)) < 2:
            raise CptError(
                tr("The field {name} is empty or has one value only. Leave it out.", name=name)
            )
        z = (known - known.mean()) / known.std()
        if tames_extremes and np.mean(z**3) > _SKEWED and known.min() >= 0:
            known = np.log(np.maximum(known, known[known > 0].min()))
            z = (known - known.mean()) / (known.std() or 1.0)
            progress.note(tr("{name} is strongly skewed, so its logarithm is used.", name=name))
        if outliers := int((np.abs(z) > _OUTLIER_SD).sum()):
            treated = (
                tr("count as {outlier_sd:g}", outlier_sd=_OUTLIER_SD)
                if tames_extremes
                else tr("are used as they are")
            )
            progress.note(
                tr(
                    "Outliers of {name}: {outliers} lie beyond {outlier_sd:g} standard "
                    "deviations, and {treated}.",
                    name=name,
                    outliers=outliers,
                    outlier_sd=_OUTLIER_SD,
                    treated=treated,
                )
            )
        column[is_known] = np.clip(z, -_OUTLIER_SD, _OUTLIER_SD) if tames_extremes else z
    return values


def _correlations(values: Array) -> Array:
    """Each pair's, over the samples that have both. NaN where those are too few."""
    result = np.eye(values.shape[1])
    for a, b in combinations(range(len(result)), 2):
        both = values[np.isfinite(values[:, a] + values[:, b])][:, [a, b]]
        is_enough = len(both) >= min(_MIN_PAIRS, len(values)) and (np.ptp(both, axis=0) > 0).all()
        result[a, b] = result[b, a] = np.corrcoef(both.T)[0, 1] if is_enough else np.nan
    return result


def _correlated_groups(correlations: Array, threshold: float) -> list[list[int]]:
    if len(correlations) == 1:
        return [[0]]
    distance = squareform(1 - np.abs(np.nan_to_num(correlations)), checks=False)
    labels = fcluster(linkage(np.maximum(distance, 0), "complete"), 1 - threshold, "distance")
    return [np.flatnonzero(labels == label).tolist() for label in dict.fromkeys(labels)]


def _given_groups(fields: list[str], groups: Sequence[Sequence[str]]) -> list[list[int]]:
    grouped = [name for group in groups for name in group]
    if len(set(grouped)) < len(grouped):
        raise CptError(tr("A field may be in one of the GROUPS only."))
    singles = [[name] for name in fields if name not in grouped]
    return [[fields.index(name) for name in group] for group in [*groups, *singles]]


def _principal_component(correlations: Array, columns: list[int], fields: list[str]) -> Group:
    """From the correlations, not the rows, so that incomplete samples count too."""
    variances, axes = np.linalg.eigh(np.nan_to_num(correlations[np.ix_(columns, columns)]))
    loadings = axes[:, -1] * (np.sign(axes[0, -1]) or 1.0)
    return Group([fields[i] for i in columns], loadings, float(variances[-1] / len(columns)))


def _group_scores(values: Array, group: Group) -> Array:
    weight = np.isfinite(values) @ group.loadings**2
    return np.asarray(
        np.nan_to_num(values) @ group.loadings / np.where(weight > 1e-6, weight, np.nan)
    )


def _merge_ranks(strengths: Array, sizes: Array, count: int) -> Array:
    """Each ranked cluster's grade, cut to minimise the variance of strength within grades."""

    def grades(cuts: tuple[int, ...]) -> Array:
        return np.searchsorted(cuts, np.arange(len(strengths)), side="right")

    def explained(cuts: tuple[int, ...]) -> float:
        totals, weights = (np.bincount(grades(cuts), w) for w in (strengths * sizes, sizes))
        return float((totals**2 / weights).sum())

    return grades(max(combinations(range(1, len(strengths)), count - 1), key=explained)) + 1
