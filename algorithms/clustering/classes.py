"""Site-specific classes: from rows to a model whose classes are ordered and named."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import CptError, counted, some_of
from ..core.progress import Progress
from ..core.table import Array, group_means, run_starts
from ..core.translation import tr
from ..interpretation.description import SoilSummary, summarise_soils
from ..interpretation.interpret import interpreted
from ..interpretation.rows import Rows
from .centres import KMeansCurve, as_mixture, k_means_curve, x_means
from .mixture import Mixture, parameter_count
from .mixture_search import FittedMixture, fit_mixtures
from .model import ClusterModel, label_rows
from .scaling import Scaling, field_values

# The four sets of Rogiers et al. (2017), whose Ic is that from Qt.
PRESETS = {
    "qt_fr": ("qt_norm", "fr"),
    "qt_fr_zstrat": ("qt_norm", "fr", "z_strat"),
    "ic": ("ic_qt",),
    "ic_zstrat": ("ic_qt", "z_strat"),
}
PRESET_LOGS = ("qt_norm", "fr")
# A mixture's terms, and so its memory, grow with the square of the fields.
MAX_FIELDS = 20
# A sounding gives about one independent value in this many metres.
_INDEPENDENT_LENGTH = 1.0
# What a class must add to the mean log-likelihood. Real soils are not Gaussian, so with enough
# rows any test of significance asks for more classes without end.
_MIN_GAIN = 0.025


@dataclass(frozen=True)
class ClusterOptions:
    """`logs` are the fields to take logarithms of. `is_uniform` samples evenly over z_strat."""

    fields: Sequence[str] = PRESETS["qt_fr"]
    logs: Sequence[str] = PRESET_LOGS
    method: str = "mixture"
    min_classes: int = 2
    max_classes: int = 12
    families: Sequence[str] = ("full",)
    criterion: str = "usable"
    is_uniform: bool = False
    seed: int = 1


@dataclass(frozen=True)
class MixtureScore:
    """A fit with its BIC and its usable-count score. In both, higher is better."""

    fit: FittedMixture
    bic: float
    usable: float


@dataclass(frozen=True)
class Clustering:
    """`rows` have their class. The curves are those that chose the count, where there were any."""

    model: ClusterModel
    rows: Rows
    method: str
    log_likelihood: float
    summaries: list[SoilSummary]
    scores: list[MixtureScore]
    curve: KMeansCurve | None


def cluster(rows: Rows, options: ClusterOptions, progress: Progress | None = None) -> Clustering:
    """Fit classes to the measured rows and label all rows, after Rogiers et al. (2017)."""
    progress = progress or Progress()
    rows = rows.having([*options.fields, *["z_strat"] * options.is_uniform], progress)
    scaling, training = _training_rows(rows, options, progress)
    fitted = scaling({name: rows.columns[name][training] for name in scaling.fields})
    progress.check()
    counts = _counts(fitted, options, progress)
    scores, curve, part = [], None, progress.part(0, 0.9)
    if options.method == "mixture":
        scores = _score_mixtures(fitted, counts, _independent_rows(rows, training), options, part)
        best = max(
            scores, key=lambda score: score.bic if options.criterion == "bic" else score.usable
        )
        mixture, method = (
            best.fit.mixture,
            tr("a Gaussian mixture with {family} covariances", family=best.fit.family),
        )
    elif options.method == "xmeans":
        mixture, method = as_mixture(fitted, x_means(fitted, counts, options.seed, part)), "x-means"
    else:
        # The elbow is measured from one class, so that it can be at two.
        curve = k_means_curve(fitted, range(1, counts.stop), options.seed, part)
        mixture, method = as_mixture(fitted, curve.centres[curve.best(counts[0]) - 1]), "k-means"

    found, likelihood = label_rows(rows, scaling, mixture, progress.part(0.9, 1))
    labels = np.nan_to_num(found["predicted"]).astype(int) - 1
    order = _class_order(rows, mixture, labels)
    classes = np.append(np.argsort(order) + 1.0, np.nan)[labels]
    model, summaries = _named(rows, scaling, mixture[order], classes, progress)
    progress.note(tr("Found {count} classes by {method}.", count=len(model.names), method=method))
    if len(counts) > 1 and len(model.names) == options.max_classes:
        progress.warn(tr("That is MAX_CLASSES: the criterion may ask for more."))
    columns = {"cluster": classes, "cluster_name": model.names_of(classes)}
    labelled = rows.with_result(
        columns | {name: found[name] for name in ("probability", "uncertainty")}, progress
    )
    return Clustering(model, labelled, method, likelihood, summaries, scores, curve)


def _training_rows(
    rows: Rows, options: ClusterOptions, progress: Progress
) -> tuple[Scaling, Array]:
    if not 0 < len(options.fields) <= MAX_FIELDS:
        raise CptError(tr("Choose from 1 to {max_fields} fields.", max_fields=MAX_FIELDS))
    values = field_values(rows.columns, options.fields, options.logs)
    training = np.flatnonzero(np.isfinite(values.sum(axis=1)) & rows.to_learn_from(progress))
    if not len(training):
        empty = [
            name
            for name, column in zip(options.fields, values.T, strict=True)
            if np.isnan(column).all()
        ]
        raise CptError(
            tr(
                "No measured row has a value for {names}. Choose other FIELDS.",
                names=some_of(empty or options.fields),
            )
        )
    if len(training) < len(rows):
        left_out = counted(len(rows) - len(training), "row")
        progress.note(
            tr(
                "Not fitted: {left_out} with a missing value, pre-drilled or synthetic.",
                left_out=left_out,
            )
        )
    values = np.asfortranarray(values[training])
    progress.check()
    varies = np.ptp(values, axis=0) > 0
    constant = [name for name, varying in zip(options.fields, varies, strict=True) if not varying]
    if not varies.any():
        raise CptError(
            tr("There is nothing to cluster: {names} has one value only.", names=some_of(constant))
        )
    if constant:
        progress.warn(tr("Left out {names}, which has one value only.", names=some_of(constant)))
    fields = [name for name in options.fields if name not in constant]
    scaling = Scaling.fit(values[:, varies], fields, options.logs)
    if options.is_uniform:
        training = _uniform_sample(training, rows.columns["z_strat"], options.seed)
        progress.note(
            tr(
                "Fitted on {count:,} rows, drawn evenly over stratigraphic depth.",
                count=len(training),
            )
        )
    return scaling, training


def _uniform_sample(rows: Array, z_strat: Array, seed: int) -> Array:
    """As many rows from each metre as three metres in four have."""
    rows = np.random.default_rng(seed).permutation(rows[np.isfinite(z_strat[rows])])
    if not len(rows):
        raise CptError(tr("No row has a z_strat to sample by."))
    rows = rows[np.argsort(np.floor(z_strat[rows]), kind="stable")]
    starts = run_starts(np.floor(z_strat[rows]))
    sizes = np.diff(starts, append=len(rows))
    return np.sort(rows[np.arange(len(rows)) - np.repeat(starts, sizes) < np.quantile(sizes, 0.25)])


def _counts(values: Array, options: ClusterOptions, progress: Progress) -> range:
    if options.min_classes > options.max_classes:
        raise CptError(tr("MIN_CLASSES is larger than MAX_CLASSES."))
    distinct = len(np.unique(values[:1000], axis=0))
    if distinct < options.max_classes:
        distinct = len(np.unique(values, axis=0))
    if distinct < options.min_classes:
        raise CptError(
            tr(
                "There are only {distinct} different rows, too few for {min_classes} classes.",
                distinct=distinct,
                min_classes=options.min_classes,
            )
        )
    # A class needs more rows than there are fields, or it has no spread.
    possible = max(min(distinct, len(values) // (values.shape[1] + 2)), options.min_classes)
    if possible < options.max_classes:
        progress.note(tr("These rows support {possible} classes at most.", possible=possible))
    return range(options.min_classes, min(options.max_classes, possible) + 1)


def _independent_rows(rows: Rows, training: Array) -> int:
    if not rows.soundings:
        return len(training)
    stretch = np.floor(rows.soundings["depth"][training] / _INDEPENDENT_LENGTH)
    return len(run_starts(rows.soundings.hole[training], stretch))


def _score_mixtures(
    values: Array, counts: range, independent: int, options: ClusterOptions, progress: Progress
) -> list[MixtureScore]:
    scores = []
    for i, family in enumerate(options.families):
        part = progress.part(i / len(options.families), (i + 1) / len(options.families))
        for count, fit in fit_mixtures(values, counts, family, options.seed, part).items():
            size = parameter_count(family, count, values.shape[1])
            bic = 2 * len(values) * fit.log_likelihood - size * np.log(len(values))
            bic_penalty = size * np.log(independent) / (2 * independent)
            scores.append(
                MixtureScore(
                    fit,
                    bic,
                    fit.log_likelihood - bic_penalty - _MIN_GAIN * count,
                )
            )
    return scores


def _class_order(rows: Rows, mixture: Mixture, labels: Array) -> Array:
    """Soils run from soft to stiff. Other classes rise with the first field."""
    if not rows.soundings:
        return np.argsort(mixture.means[:, 0], kind="stable")
    known = labels >= 0
    log_qc = np.log(rows.soundings["qc"][known])
    return np.argsort(group_means(labels[known], log_qc, mixture.class_count), kind="stable")


def _named(
    rows: Rows, scaling: Scaling, mixture: Mixture, classes: Array, progress: Progress
) -> tuple[ClusterModel, list[SoilSummary]]:
    count = mixture.class_count
    if not rows.soundings:
        names = [_describe_centre(scaling, centre) for centre in mixture.means]
        return ClusterModel(scaling, mixture, names), []
    soundings = interpreted(rows.soundings, progress.part(1, 1))
    summaries = summarise_soils(soundings, classes - 1, count)
    names = [
        f"{s.description}, Ic {s.median('ic'):.1f}"
        if s.soil
        else f"{s.description}, qc {s.median('qc'):.2g} MPa"
        for s in summaries
    ]
    return ClusterModel(scaling, mixture, names, [s.soil for s in summaries]), summaries


def _describe_centre(scaling: Scaling, centre: Array) -> str:
    """By the two fields in which it stands out most."""
    values = scaling.mean + scaling.sd * centre
    words = []
    for i in np.sort(np.argsort(-np.abs(centre))[:2]):
        name = scaling.fields[i]
        words.append(f"{name} {np.exp(values[i]) if name in scaling.logs else values[i]:.3g}")
    return ", ".join(words)
