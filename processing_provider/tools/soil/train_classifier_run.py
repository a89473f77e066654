"""What 'Train a soil classifier' does when it is run."""

from dataclasses import replace

from ....algorithms.core.categories import Categories
from ....algorithms.learning.classifiers import METHODS, Settings
from ....algorithms.learning.labels import grouped, without_contacts
from ....algorithms.learning.soil_model import train_soil_model
from ....algorithms.reporting.reports.learning import classifier_report
from ...framework.run_context import RunContext
from .training_data import logged_values


def execute(run: RunContext) -> None:
    field = run.parameters.field("LABEL_FIELD") or "label"
    soundings, labels, pairing = logged_values(run, field)
    labels = grouped(labels, run.parameters.text("GROUPS"), run.progress)
    run.progress.check()
    classes = Categories.of({field: labels}, field)
    classes = replace(
        classes, index=without_contacts(soundings, classes.index, run.parameters.number("MARGIN"))
    )
    settings = Settings(
        run.parameters.choice("ATTRIBUTES"),
        run.parameters.flag("OVERSAMPLE"),
        run.parameters.number("CONFIDENCE"),
        run.parameters.integer("MIN_LEAF"),
        run.parameters.integer("SEED"),
    )
    methods = (
        list(METHODS)
        if run.parameters.choice("METHOD") == "auto"
        else [run.parameters.choice("METHOD")]
    )
    training = train_soil_model(soundings, classes, methods, settings, run.progress)

    run.outputs.model(training.model.KIND, training.model.content())
    run.outputs.score("BALANCED_ACCURACY", training.score(training.model.method))
    run.outputs.report(lambda: classifier_report(training, pairing.pairs if pairing else []))
