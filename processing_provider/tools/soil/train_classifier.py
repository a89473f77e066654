from ...framework.parameters import Parameters
from ...framework.tool import Tool
from .parameters import declare_logs


class TrainClassifier(Tool):
    """Learns this site's logged soil types from its CPTs, and tests that against Robertson's chart.

    Labels come from borehole logs beside the soundings, or from a field of the readings. Use the
    model with 'Apply a model'. The forest needs scikit-learn.
    """

    ID, TITLE, GROUP, RESULT = "trainclassifier", "Train a soil classifier", "soil", "Classifier"
    TAGS = (
        "machine learning, supervised, decision tree, c4.5, random forest, lstm, "
        "cross-validation, borehole"
    )

    def declare(self, add: Parameters) -> None:
        declare_logs(add, "If empty, the labels are a field of the readings.")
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
            "C4.5: minimum readings in a leaf (0 = automatic)",
            "Automatic is 0.5%. The classic value is 2.",
            0,
            0,
        )
        add.advanced.seed()
        add.model_output("For 'Apply a model'.", optional=False)
        add.report("Every method beside the chart, in cross-validation.")
        add.score("BALANCED_ACCURACY", "Mean recall of the classes, in cross-validation")
