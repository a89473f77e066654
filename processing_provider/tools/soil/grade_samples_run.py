"""What 'Grade samples' does when it is run."""

from ....algorithms.clustering.grades import GradeOptions, grade_samples
from ....algorithms.core.fields import standard_name
from ....algorithms.core.translation import tr
from ....algorithms.reporting.legends import grade_legend
from ....algorithms.reporting.reports.grades import grades_report
from ...framework.run_context import RunContext
from ...styling import styles


def execute(run: RunContext) -> None:
    rows, table = run.inputs.rows()
    groups = [
        [standard_name(name.strip()) for name in group.split(",") if name.strip()]
        for group in run.parameters.text("GROUPS").split(";")
    ]
    options = GradeOptions(
        run.parameters.fields("FIELDS"),
        run.parameters.fields("STRENGTH_FIELDS"),
        [group for group in groups if group],
        run.parameters.number("CORRELATION"),
        run.parameters.integer("CLUSTERS"),
        run.parameters.integer("GRADES"),
        run.parameters.flag("TAME_EXTREMES"),
        run.parameters.integer("SEED"),
    )
    grading = grade_samples(rows, options, run.progress)
    run.outputs.rows(
        grading.rows,
        table,
        styles.classes(tr("Graded samples"), "grade", grade_legend(grading), is_visible=True),
    )
    lithology = run.parameters.field("LITHOLOGY_FIELD") or "lithology"
    run.outputs.report(lambda: grades_report(grading, lithology))
