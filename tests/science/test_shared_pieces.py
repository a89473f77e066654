import io
import threading
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpt_mapper.algorithms.core.errors import CancelledError
from cpt_mapper.algorithms.core.parallel import abandonable
from cpt_mapper.algorithms.core.progress import Progress
from cpt_mapper.algorithms.core.soundings import Soundings
from cpt_mapper.algorithms.core.table import text_array
from cpt_mapper.algorithms.reporting.figures.canvas import new_figure
from cpt_mapper.algorithms.reporting.figures.lettering import plain


@given(st.lists(st.tuples(st.sampled_from("BAC"), st.integers(0, 5)), min_size=1))
def test_readings_in_any_order_are_sorted_with_ties_as_they_came(readings):
    ids, depths = zip(*readings, strict=True)
    columns = {"hole_id": text_array(ids), "depth": np.array(depths, dtype=float)}
    columns["qc"] = np.arange(len(ids), dtype=float)
    soundings = Soundings.from_readings(columns, np.zeros((len(ids), 2)))
    assert soundings["qc"].tolist() == sorted(range(len(ids)), key=readings.__getitem__)
    assert soundings.ids[soundings.hole].tolist() == sorted(ids)


def test_cancelling_does_not_wait_for_abandoned_work_which_then_stops():
    class Cancelled:
        def show_progress(self, fraction):
            pass

        def is_cancelled(self):
            return True

    may_go_on, has_stopped = threading.Event(), threading.Event()

    def work(progress):
        may_go_on.wait(30)
        try:
            progress.check()
        except CancelledError:
            has_stopped.set()

    with pytest.raises(CancelledError):
        abandonable(work, Progress(Cancelled()))
    may_go_on.set()
    assert has_stopped.wait(30)


def test_letters_outside_the_usual_font_come_from_another_or_are_spelt_as_codes():
    # The first is in a font that matplotlib ships. The last is not assigned.
    label = plain("\u210a \u555f\u5fb7 \u0378")
    assert label.startswith("\u210a ") and label.endswith(" [U+0378]")
    figure, (ax,) = new_figure(2)
    ax.set_xticks([0.5], [label])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        figure.savefig(io.BytesIO(), format="pdf")
