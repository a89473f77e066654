from ...framework.parameters import Parameters
from ...framework.tool import Tool


class GradeSamples(Tool):
    """Sorts rock or soil test samples into quality grades, grade 1 being the strongest.

    Correlated properties are merged by principal components, the samples are clustered by k-means,
    and the clusters are ranked by strength. It needs scikit-learn.
    """

    ID, TITLE, GROUP, RESULT = "gradesamples", "Grade samples", "soil", "Grades"
    TAGS = "rock mass, quality, laboratory, ucs, principal components, pca"

    def declare(self, add: Parameters) -> None:
        add.layer("INPUT", "Samples", "A point per specimen.")
        add.field(
            "FIELDS",
            "Properties",
            "A sample needs a value in each group of correlated ones.",
            numeric=True,
            optional=False,
            multiple=True,
        )
        add.field(
            "STRENGTH_FIELDS",
            "Of those, the strengths",
            "By default, ucs and point_load.",
            numeric=True,
            multiple=True,
        )
        add.number(
            "GRADES", "Number of grades", "Clusters of like strength share a grade.", 3, 2, 6
        )
        add.advanced.text(
            "GROUPS",
            "Your own groups of properties",
            "As in: ucs, point_load; bulk_density, moisture",
        )
        add.advanced.number(
            "CORRELATION", "Or group those correlated by", "Either sign counts.", 0.7, 0, 1
        )
        add.advanced.number(
            "CLUSTERS", "Number of clusters (0 = automatic)", "By elbow and silhouette.", 0, 0, 15
        )
        add.advanced.flag(
            "TAME_EXTREMES",
            "Tame extreme values",
            "Logarithms of skewed properties, and outliers held at 3 standard deviations.",
            True,
        )
        add.advanced.field(
            "LITHOLOGY_FIELD", "Lithology field", "For the report. By default, lithology."
        )
        add.advanced.seed()
        add.layer_output("OUTPUT", "Graded samples", "With cluster, grade and grade_name.")
        add.report("The groups, the clusters and the grades.")
