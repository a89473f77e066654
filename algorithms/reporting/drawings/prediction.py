"""The log of a place that was never tested."""

from dataclasses import replace

import numpy as np

from ...core.progress import Progress
from ...core.soundings import Soundings
from ...core.table import Array, text_array
from ...core.translation import tr
from ...groundmodel.model import GroundModel
from ...synthetic.synthesis import SynthesisOptions, Targets, synthesise
from .log import Log, beds_between, sounding_log, with_soils
from .unit_colours import Legend, model_legend

# Enough to fit a variogram to, and few enough to answer a click
_MAX_SOUNDINGS = 80


def column_at(model: GroundModel, place: Array) -> tuple[Array, Legend]:
    """The levels of the units' tops at an x and y, in metres, and their legend.

    It may read the model's layers, so it is apart from `predicted_log`, which suits any thread.
    """
    return model.unit_tops(place)[:, 0], model_legend(model)


def predicted_log(
    soundings: Soundings, place: Array, column: tuple[Array, Legend] | None
) -> tuple[Log, str]:
    """A kriged CPT at an x and y in metres, and a note on it. `column` is from `column_at`."""
    nearest = np.argsort(np.hypot(*(soundings.xy - place).T))[:_MAX_SOUNDINGS]
    near = soundings.select(np.isin(np.arange(len(soundings)), nearest))
    ground = column[0][:1] if column else np.array([np.nan])
    targets = Targets(text_array([tr("Prediction")]), place[None], ground)
    made = synthesise(near, targets, SynthesisOptions("kriging"), Progress()).soundings
    log = sounding_log(with_soils(made, Progress()), 0)
    if column:
        levels, legend = column
        log = replace(log, units=beds_between(levels[0] - levels[1:], 0, log.final_depth, legend))
    is_outside = made["outside"].mean() > 0.5
    return log, tr("Shading is the 90% interval.") + tr(" This place is outside the data.") * bool(
        is_outside
    )
