from __future__ import annotations

from typing import TYPE_CHECKING

from ...algorithms.errors import CptError
from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class Cluster(Tool):
    """Finds the classes that this site's own readings fall into, from soft to stiff.

    It also clusters any numeric fields of any point layer. The saved model gives later soundings
    the same classes, through 'Apply a model'. x-means and k-means need scikit-learn.
    """

    ID, TITLE, GROUP, RESULT = "cluster", "Cluster", "soil", "Classes"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Readings or other points", "Readings are interpreted first if need be.")
        add.choice(
            "VARIABLES",
            "Variables",
            "The four sets of Rogiers et al. (2017): ln Qt and ln Fr, or Ic, with or without "
            "z_strat.",
            ("qt_fr", "qt_fr_zstrat", "ic", "ic_zstrat"),
        )
        add.field(
            "FIELDS", "Or your own fields", "They are standardised.", numeric=True, multiple=True
        )
        add.advanced.field(
            "LOG_FIELDS",
            "Of those, use the logarithm of",
            "For skewed fields.",
            numeric=True,
            multiple=True,
        )
        add.choice(
            "METHOD",
            "Method",
            "Only mixtures follow elongated classes.",
            ("mixture", "xmeans", "kmeans"),
        )
        add.number("MIN_CLASSES", "Fewest classes", "Make both equal to fix the count.", 2, 1, 30)
        add.number("MAX_CLASSES", "Most classes", "Every count between is tried.", 12, 1, 30)
        add.advanced.choice(
            "CRITERION",
            "Criterion for a mixture's count",
            "Plain BIC, as in the paper, takes readings as independent and asks for many classes.",
            ("usable", "bic"),
        )
        add.advanced.choice(
            "COVARIANCE",
            "Shape of a mixture's classes",
            "Automatic tries all four.",
            ("full", "tied", "diagonal", "spherical", "auto"),
        )
        add.advanced.flag("UNIFORM", "Sample evenly over stratigraphic depth", "It needs z_strat.")
        add.advanced.layer("SAMPLES", "Samples", "For a biplot in the report.", optional=True)
        add.advanced.least_thickness()
        add.advanced.seed()
        add.layer_output(
            "OUTPUT", "Clustered points", "With cluster, cluster_name, probability and uncertainty."
        )
        add.layer_output(
            "INTERVALS", "Class intervals", "A point per layer in each sounding.", optional=True
        )
        add.model_output("For 'Apply a model'.")
        add.report("The choice of count, the classes, and where they lie.")
        add.score("CLASSES", "Number of classes")
        add.score("LOG_LIKELIHOOD", "Mean log-likelihood per row, of the standardised fields")

    def execute(self, job: Job) -> None:
        from ...algorithms.clustering.classes import PRESET_LOGS, PRESETS, ClusterOptions, cluster
        from ...algorithms.clustering.mixture import FAMILIES
        from ...algorithms.reports.clustering import cluster_report
        from ...algorithms.rows import Rows
        from ..job import Readings
        from ..looks import styles
        from ..steps.class_layers import write_intervals

        rows, table = job.rows()
        own, shape = job.fields("FIELDS"), job.choice("COVARIANCE")
        if not own and not rows.soundings:
            raise CptError(
                f"'{table.name}' is not a layer of readings. Choose the FIELDS to cluster."
            )
        options = ClusterOptions(
            own or PRESETS[job.choice("VARIABLES")],
            job.fields("LOG_FIELDS") if own else PRESET_LOGS,
            job.choice("METHOD"),
            job.integer("MIN_CLASSES"),
            job.integer("MAX_CLASSES"),
            FAMILIES if shape == "auto" else (shape,),
            job.choice("CRITERION"),
            job.flag("UNIFORM"),
            job.integer("SEED"),
        )
        result = cluster(rows, options, job.progress)

        model, soundings = result.model, result.rows.soundings
        job.write_rows(
            result.rows,
            table,
            styles.classes("Classes", "cluster", model.legend, is_visible=not soundings),
        )
        write_intervals(
            job, soundings, "cluster", dict(enumerate(model.names, 1)), model.legend, table.crs
        )
        job.outputs.model(model.KIND, model.content())
        job.outputs.score("CLASSES", len(model.names))
        job.outputs.score("LOG_LIKELIHOOD", result.log_likelihood)
        samples = None
        if soundings and job.outputs.wants("REPORT"):
            soundings, frame = job.in_metres(Readings(soundings, table))
            if job.is_set("SAMPLES"):
                points = job.points("SAMPLES")
                samples = Rows(points.columns, frame.to_metres(points.xy, points.crs))
        job.outputs.report(lambda: cluster_report(result, soundings, samples))
