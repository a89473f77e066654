from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..parameters import Parameters
from ..tool import Tool

if TYPE_CHECKING:
    from ...algorithms.soundings import Soundings
    from ...algorithms.stratigraphy.picks import Picks
    from ..job import Job


class PickHorizon(Tool):
    """Picks one horizon in every sounding, by a rule or where two classes' densities cross.

    The rule finds a bearing layer: the first level from which qc stays above 10 MPa for 1 m, say.
    Fill or a crust on soft soil is passed over, and doubtful picks are flagged for review.
    The other methods are that of Rogiers et al. (2017), on two classes of Ic. They find the site's
    strongest contrast only; 'Find units' finds them all.
    """

    ID, TITLE, GROUP, RESULT = "pickhorizon", "Pick one horizon", "model", "Horizon"

    def declare(self, add: Parameters) -> None:
        add.readings()
        add.choice(
            "METHOD",
            "Method",
            "Mixture and x-means name how the two classes are found.",
            ("mixture", "xmeans", "rule"),
        )
        add.text("NAME", "Name of the horizon", "By default, it says how it was picked.")
        add.field("FIELD", "Rule: field", "Any numeric field.", "qc", numeric=True)
        add.choice("SIDE", "Rule: stays", "Above or below the threshold.", ("above", "below"))
        add.number("THRESHOLD", "Rule: threshold", "In the field's unit.", 10.0)
        add.number(
            "MIN_THICKNESS",
            "Least thickness (m)",
            "Of the rule's layer (1 if empty), or of each class (3 if empty).",
            None,
            0,
        )
        add.number(
            "BELOW_DEPTH",
            "Look below this depth (m)",
            "If empty: 0 for a rule, and 3 for densities.",
            None,
            0,
        )
        add.number(
            "BELOW_LEVEL", "Rule: look below this elevation (m)", "As well as below the depth."
        )
        add.number(
            "SOFT_BELOW",
            "Rule: pass over layers on soil softer than (qc, MPa)",
            "For a rule on cone resistance. 0 picks the first layer, whatever lies under it.",
            1.5,
            0,
        )
        add.advanced.field(
            "CLASS_FIELD",
            "Densities: your own classes",
            "Whole numbers from 1, such as cluster.",
            numeric=True,
        )
        add.advanced.number(
            "CLASS",
            "Densities: pick the top of class (0 = the crossing)",
            "Where it is the densest.",
            0,
            0,
        )
        add.advanced.seed()
        add.layer_output("PICKS", "Picks", "For 'Surfaces from picks' or 'Krige'.")
        add.layer_output(
            "INTERVALS",
            "Densest class",
            "Each level's class of highest density.",
            optional=True,
            made=False,
        )
        add.report("The pick in a few soundings.")

    def execute(self, job: Job) -> None:
        from ...algorithms.stratigraphy.units import usable_soundings
        from ..looks import styles

        readings = job.readings()
        soundings = usable_soundings(readings.soundings, job.progress)
        pick = _by_rule if job.choice("METHOD") == "rule" else _by_density
        picks = pick(job, soundings, readings.table.crs)
        job.outputs.points(
            "PICKS", picks.table(), readings.table.crs, styles.picks(is_visible=True)
        )


def _by_rule(job: Job, soundings: Soundings, crs: Any) -> Picks:
    from ...algorithms.figures.single_horizon import rule_figure
    from ...algorithms.reports.single_horizon import horizon_report
    from ...algorithms.rows import Rows
    from ...algorithms.stratigraphy.rule_picks import Rule, pick_by_rule

    rule = Rule(
        job.field("FIELD") or "qc",
        job.choice("SIDE") == "above",
        job.number("THRESHOLD"),
        job.number_or("MIN_THICKNESS", 1.0),
        job.number_or("BELOW_DEPTH", 0.0),
        job.number_or("BELOW_LEVEL", float("inf")),
        job.number("SOFT_BELOW"),
    )
    soundings = soundings.with_columns(
        Rows.of_soundings(soundings).having([rule.field], job.progress).columns
    )
    picks = pick_by_rule(
        soundings, rule, job.text("NAME") or f"Top of {rule.describe()}", job.progress
    )
    job.outputs.drop("INTERVALS")
    job.outputs.report(
        lambda: horizon_report(
            picks,
            f"as the first level with {rule.describe()}"
            + " that is no crust on soft soil" * rule.seeks_bearing_layer,
            lambda: rule_figure(soundings, picks, rule),
        )
    )
    return picks


def _by_density(job: Job, soundings: Soundings, crs: Any) -> Picks:
    from ...algorithms.figures.single_horizon import density_figure
    from ...algorithms.reports.single_horizon import horizon_report
    from ...algorithms.stratigraphy.single_horizon import (
        own_classes,
        pick_by_density,
        two_ic_classes,
    )
    from ..steps.class_layers import write_intervals

    top = job.number_or("BELOW_DEPTH", 3.0)
    if field := job.field("CLASS_FIELD"):
        classes, legend = own_classes(soundings, field, top)
    else:
        classes, legend = two_ic_classes(
            soundings, job.choice("METHOD"), top, job.integer("SEED"), job.progress.part(0, 0.6)
        )
    name, least = job.text("NAME") or "Density crossing", job.number_or("MIN_THICKNESS", 3.0)
    result = pick_by_density(
        soundings, classes, least, name, job.integer("CLASS"), job.progress.part(0.6, 1)
    )
    names = {code: label for code, (label, _) in legend.items()}
    write_intervals(
        job, soundings.with_columns({"cluster": result.densest}), "cluster", names, legend, crs
    )
    job.outputs.report(
        lambda: horizon_report(
            result.picks,
            "from the classes' kernel densities",
            lambda: density_figure(result, legend),
        )
    )
    return result.picks
