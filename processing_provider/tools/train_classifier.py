from __future__ import annotations

from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..steps import learning_steps
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class TrainClassifier(Tool):
    """Learns this site's logged soil types from its CPTs, and tests that against Robertson's chart.

    Labels come from borehole logs beside the soundings, or from a field of the readings. Use the
    model with 'Apply a model'. The forest needs scikit-learn.
    """

    ID, TITLE, GROUP, RESULT = "trainclassifier", "Train a soil classifier", "soil", "Classifier"

    def declare(self, add: Parameters) -> None:
        learning_steps.declare_logs(add, "If empty, the labels are a field of the readings.")
        add.text(
            "LABEL_FIELD",
            "Name of the label field",
            "In the logs, or else in the readings. By default, label.",
        )
        add.text(
            "GROUPS",
            "Groups of labels",
            "As in: clay: CL, CH; sand: SP, SW. The word uscs groups USCS codes into clay, "
            "mixture and sand.",
        )
        add.number(
            "MARGIN",
            "Leave out beside contacts (m)",
            "Where the log and the cone may disagree.",
            0.0,
            0,
        )
        add.choice(
            "METHOD",
            "Method",
            "Automatic keeps whichever validates best. Only C4.5 gives readable rules.",
            ("auto", "forest", "lstm", "c45"),
        )
        add.advanced.choice(
            "ATTRIBUTES",
            "C4.5: attributes",
            "Qt and Fr with (combined) or without their product and ratio; qt and fs, with or "
            "without stresses; and the first two with Qt over atmospheric pressure, as published.",
            (
                "combined",
                "normalised",
                "raw",
                "raw_stress",
                "combined_atmospheric",
                "normalised_atmospheric",
            ),
        )
        add.advanced.flag(
            "OVERSAMPLE",
            "C4.5: oversample rare classes",
            "By ROSE, in the training part only.",
            True,
        )
        add.advanced.number(
            "CONFIDENCE", "C4.5: pruning confidence", "Lower prunes more.", 0.25, 0.001, 0.5
        )
        add.advanced.number(
            "MIN_LEAF",
            "C4.5: fewest readings in a leaf (0 = automatic)",
            "Automatic is 0.5%. The classic value is 2.",
            0,
            0,
        )
        add.advanced.seed()
        add.model_output("For 'Apply a model'.", optional=False)
        add.report("Every method beside the chart, on left-out soundings.")
        add.score("BALANCED_ACCURACY", "Mean recall of the classes, on left-out soundings")

    def execute(self, job: Job) -> None:
        from dataclasses import replace

        from ...algorithms.categories import Categories
        from ...algorithms.learning.classifiers import METHODS, Settings
        from ...algorithms.learning.labels import grouped, without_contacts
        from ...algorithms.learning.soil_model import train_soil_model
        from ...algorithms.reports.learning import classifier_report

        field = job.field("LABEL_FIELD") or "label"
        soundings, labels, pairing = learning_steps.logged_values(job, field)
        labels = grouped(labels, job.text("GROUPS"), job.progress)
        job.progress.check()
        classes = Categories.of({field: labels}, field)
        classes = replace(
            classes, index=without_contacts(soundings, classes.index, job.number("MARGIN"))
        )
        settings = Settings(
            job.choice("ATTRIBUTES"),
            job.flag("OVERSAMPLE"),
            job.number("CONFIDENCE"),
            job.integer("MIN_LEAF"),
            job.integer("SEED"),
        )
        methods = list(METHODS) if job.choice("METHOD") == "auto" else [job.choice("METHOD")]
        training = train_soil_model(soundings, classes, methods, settings, job.progress)

        job.outputs.model(training.model.KIND, training.model.content())
        job.outputs.score("BALANCED_ACCURACY", training.score(training.model.method))
        job.outputs.report(lambda: classifier_report(training, pairing.pairs if pairing else []))
