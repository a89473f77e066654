"""The report of synthetic CPTs."""

import numpy as np

from ...core.errors import counted
from ...core.translation import tr
from ...synthetic.network import NetworkPredictor
from ...synthetic.predictors import TITLES
from ...synthetic.synthesis import Synthesis
from ..figures.synthetic import errors_figure, held_out_logs, search_figure
from .html import Report

# A sounding fits nowhere if every method misses it by this many times its usual error.
_MISFIT = 1.7


def synthetic_report(result: Synthesis) -> Report:
    """Every method's cross-validation, and the soundings that none predicts."""
    held, site = result.held_out, result.site
    made = tr(
        "{soundings} predicted from {count:,} measured ones",
        soundings=counted(len(result.soundings), "sounding"),
        count=len(site),
    )
    report = Report(
        tr("Synthetic CPTs"),
        tr(
            "{made}. Method: {titles}. They are predictions, not measurements.",
            made=made,
            titles=TITLES[result.method].lower(),
        ),
    )
    report.heading(tr("Cross-validation"))
    report.paragraph(
        tr(
            "Up to a fifth of the soundings were left out at a time, with collocated ones "
            "together. Errors are of means over 0.2 m. Each fifth's bounds were calibrated on the "
            "other fifths. Predictions are smoother than real soundings, and miss thin beds."
        )
    )
    report.table(
        [
            tr("Method"),
            tr("RMSE of ln qc"),
            tr("RMSE of ln fs"),
            tr("qc within the 90% bounds"),
            tr("fs within the bounds"),
        ],
        [
            [
                TITLES[method],
                held.rmse(method),
                held.rmse(method, 1),
                *(
                    f"{np.nanmean(c):.0%}" if np.isfinite(c).any() else "–"
                    for c in held.is_covered(method)
                ),
            ]
            for method in held.predicted
        ],
    )
    report.figure(
        lambda: errors_figure(result),
        tr("Errors by depth and by distance, and the chosen method's coverage."),
    )

    def by_hole(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.ma.masked_invalid(values).mean(axis=1).filled(np.nan))

    errors = {method: np.sqrt(by_hole(held.errors(method)[0] ** 2)) for method in held.predicted}
    report.figure(
        lambda: held_out_logs(result, errors[result.method]),
        tr(
            "Left-out soundings, from the best predicted to the worst. Black is measured; red is "
            "predicted, with its bounds."
        ),
    )
    report.heading(tr("Soundings that fit nowhere"))
    best_errors = np.min(list(errors.values()), axis=0)
    odd = np.flatnonzero(best_errors > _MISFIT * np.nanmedian(best_errors))
    if len(odd):
        report.paragraph(
            tr(
                "No method predicts these from the others. Gas, fill, a faulty cone or a wrong "
                "level could each cause that. If so, exclude them."
            )
        )
        bias = by_hole(held.errors(result.method)[0])
        report.table(
            [tr("Sounding"), tr("RMSE of ln qc"), tr("Measured over predicted qc")],
            [
                [site.soundings.ids[i], float(errors[result.method][i]), float(np.exp(bias[i]))]
                for i in odd[np.argsort(-best_errors[odd])]
            ],
        )
    else:
        report.paragraph(tr("None."))
    if (
        isinstance(network := result.predictor, NetworkPredictor)
        and (search := network.search) is not None
    ):
        report.heading(tr("The network's shape"))
        shape = network.shape
        chosen = tr(
            "{depth} layers, slope {slope:g} and dropout {dropout:g}",
            depth=shape.depth,
            slope=shape.slope,
            dropout=shape.dropout,
        )
        report.figure(
            lambda: search_figure(search),
            tr(
                "Errors on a quarter of the training soundings. The best is {chosen}.",
                chosen=chosen,
            ),
        )
    return report
