from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ..job import Job


class ApplyModel(Tool):
    """Labels readings with a saved model, exactly as when it was made.

    Readings that lie outside the range that the model was fitted on are flagged. A model file holds
    only numbers and names, so one from elsewhere cannot run code.
    """

    ID, TITLE, GROUP, RESULT = "applymodel", "Apply a model", "soil", "Prediction"

    def declare(self, add: Parameters) -> None:
        add.layer(
            "INPUT", "Readings or other points", "With the fields that the model was fitted on."
        )
        add.model("MODEL", "Model", "A file saved by 'Cluster' or by one of the training tools.")
        add.least_thickness()
        add.layer_output(
            "OUTPUT",
            "Prediction",
            "With predicted and outside, and for classes label and probability.",
        )
        add.layer_output(
            "INTERVALS", "Intervals", "A point per layer in each sounding.", optional=True
        )

    def execute(self, job: Job) -> None:
        import numpy as np

        from ...algorithms.clustering.model import ClusterModel
        from ...algorithms.learning.liquidity import LiquidityModel
        from ...algorithms.learning.soil_model import SoilModel
        from ...algorithms.model_files import load_model
        from ..looks import styles
        from ..steps.class_layers import write_intervals

        kinds = (ClusterModel, SoilModel, LiquidityModel)
        readers: dict[str, Callable[..., ClusterModel | SoilModel | LiquidityModel]] = {
            kind.KIND: kind.read for kind in kinds
        }
        model = load_model(job.paths("MODEL")[0], readers)
        rows, table = job.rows()
        rows = rows.having(model.fields, job.progress)
        rows = rows.with_result(model.predict(rows, job.progress), job.progress)
        if outside := int(np.nansum(rows.columns["outside"])):
            job.progress.warn(
                f"{outside:,} of {len(rows):,} points lie outside what the model was fitted on."
            )
        if isinstance(model, LiquidityModel):
            job.write_rows(rows, table, styles.plain_points("Liquidity index"))
            job.outputs.drop("INTERVALS")
            return
        job.write_rows(
            rows,
            table,
            styles.classes("Prediction", "predicted", model.legend, is_visible=not rows.soundings),
        )
        write_intervals(
            job,
            rows.soundings,
            "predicted",
            dict(enumerate(model.names, 1)),
            model.legend,
            table.crs,
        )
