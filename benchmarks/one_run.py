"""One timed run of a tool from Python or inside a model, in a process of its own."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from qgis.core import (
    QgsFeatureRequest,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelOutput,
)

import measure  # noqa: F401  (it puts the helpers on the path)
from build_models import add_input
from cases import definition_of
from headless import start_qgis
from layers import TEMPORARY, Log, opened, run


class Watch(Log):
    """Notes each time that the tool asks whether it is cancelled."""

    def __init__(self):
        super().__init__()
        self.asked = []

    def isCanceled(self):
        self.asked.append(time.perf_counter())
        return False


def as_model(tool, parameters, in_memory):
    model, step = QgsProcessingModelAlgorithm("one"), QgsProcessingModelChildAlgorithm(tool.id())
    step.setChildId("step")
    values, outputs = {}, {}
    for name, value in parameters.items():
        definition = tool.parameterDefinition(name)
        if definition.isDestination():
            outputs[name] = QgsProcessingModelOutput(name, name)
            outputs[name].setChildOutputName(name)
            values[name.lower()] = TEMPORARY if in_memory else value
        else:
            add_input(model, step, name)
            is_copied = in_memory and definition.type() in ("source", "vector")
            values[name] = opened(value).materialize(QgsFeatureRequest()) if is_copied else value
    step.setModelOutputs(outputs)
    model.addChildAlgorithm(step)
    model.updateDestinationParameters()
    return model, values


def main(record):
    start_qgis()
    import processing

    job, watch = json.loads(record.read_text()), Watch()
    if job["is_model"]:
        model, values = as_model(definition_of(job["tool"]), job["parameters"], job["in_memory"])
        start = time.perf_counter()
        processing.run(model, values, feedback=Log())
        record.write_text(json.dumps([time.perf_counter() - start, 0.0]))
    else:
        start = time.perf_counter()
        run(job["tool"], watch, **job["parameters"])
        moments = [start, *sorted(watch.asked), time.perf_counter()]
        record.write_text(json.dumps([moments[-1] - start, np.diff(moments).max()]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
