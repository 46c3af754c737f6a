"""The validated arm in the report, in one order: discrimination, calibration, net benefit, details.

`name` is the comparison's key in results.json. A second comparison (recurrence, say) passes its own,
which also prefixes the names of its tables and figures.
"""

from typing import Any

import numpy as np
import pandas as pd

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.coefficients import Coefficients
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.models import RIVALS, STRAIGHT
from medbp.evaluation.tasks import Continuous, Diagnosis, Survival
from medbp.evaluation.validation import Validation
from medbp.metrics.catalogue import METRICS
from medbp.report import comparison_charts
from medbp.report.blocks import p_value
from medbp.report.charts import forest
from medbp.report.report import Report
from medbp.report.style import MODEL_LABELS
from medbp.report.wording import bending, evidence, verdict

MAIN = "comparison"
MOST_INPUTS_DRAWN = 12
DRAWN = ("regression", "paper_network", "tuned_network")


def summary(comparison: Comparison) -> dict[str, Any]:
    return {
        "metric": comparison.task.metric,
        "models": comparison.scores,
        "difference": comparison.difference(),
        "winner": comparison.winner,
        "margin": comparison.margin,
        "equivalent": comparison.equivalent,
        "straight_minus_regression": comparison.difference(STRAIGHT),
        "paper_minus_regression": comparison.difference("paper_network"),
        "repeats": len(comparison.folds),
        "rows": len(comparison.y),
    }


def show_scores(report: Report, name: str, comparison: Comparison, caption: str) -> None:
    """Every metric of every model, as a table."""
    scores = pd.DataFrame(comparison.scores).rename(columns=MODEL_LABELS)
    formats = {METRICS[metric].label: METRICS[metric].format for metric in scores.index}
    undefined = scores.index[scores.map(lambda score: np.isnan(score.estimate)).any(axis=1)]
    reasons = [
        f"{METRICS[metric].label} is not estimable where {METRICS[metric].why_undefined}." for metric in undefined
    ]
    scores.index = pd.Index(list(formats), name="Metric")
    report.table(name, scores, " ".join([caption, *reasons]), formats)


def show_discrimination(report: Report, validation: Validation, name: str = MAIN) -> None:
    comparison, metric = validation.comparison, METRICS[validation.task.metric]
    when, bends = validation.task.when, validation.final["regression"].setting.bends
    penalties = {model: validation.final[model].setting.penalty for model in RIVALS}
    report.record(name, summary(comparison) | {"penalties": penalties, "bends": bends, "notes": validation.notes})
    report.section("Validated" if name == MAIN else f"Validated: {name}")
    report.say(f"{verdict(comparison)} {evidence(comparison)}")
    report.figure(
        _named(name, "comparison"),
        comparison_charts.main_scores(comparison),
        f"{metric.label}{when} on held-out patients{_for(name)}, with 95% intervals. The paired differences on the "
        "right compare the same patients, so they can be sharper than the intervals on the left suggest. A difference "
        "within the grey band is too small to matter.",
        f"Dots and whiskers: {metric.label} of each model, and its difference from regression.",
    )
    report.say(bending(validation))
    show_scores(
        report, _named(name, "scores"), comparison, f"Held-out performance{when}{_for(name)}, with 95% intervals."
    )
    if isinstance(validation.task, Diagnosis):
        report.say(
            f"PPV and NPV hold at this table's prevalence, {comparison.y.mean():.1%}, and at no other. "
            "Where the condition is rarer, PPV is lower."
        )
    for note in validation.notes:
        report.say(note)


def show_calibration(report: Report, validation: Validation, name: str = MAIN) -> None:
    comparison = validation.comparison
    curves = {model: comparison.calibration_curve(model) for model in DRAWN}
    report.record(f"{name}.calibration", curves)
    is_risk = not isinstance(validation.task, Continuous)
    what = f"risk{validation.task.when}" if is_risk else f"mean {outcome_label(validation)}"
    report.figure(
        _named(name, "calibration"),
        comparison_charts.calibration(curves, what, is_risk),
        f"Calibration{validation.task.when}{_for(name)}: held-out patients in equal groups by prediction, with 95% "
        "intervals. A well-calibrated model lies on the diagonal.",
        "Observed against predicted outcome, one panel for each model.",
    )
    regression, network = (comparison.scores[model]["calibration_slope"] for model in RIVALS)
    if np.isfinite([regression.estimate, network.estimate]).all():
        report.say(
            f"The calibration slope{validation.task.when} is {regression:.2f} for regression and {network:.2f} for the "
            "tuned network. Below 1, predictions are too extreme; above 1, too timid."
        )


def show_net_benefit(report: Report, validation: Validation, name: str = MAIN) -> None:
    curves = validation.comparison.decision_curves(DRAWN)
    report.record(f"{name}.decision_curve", curves)
    report.figure(
        _named(name, "decision-curve"),
        comparison_charts.decision_curves(curves, validation.task.when),
        f"Decision curves{validation.task.when}{_for(name)}, with 95% bands. A model is useful at a threshold where it "
        "lies above both treating everyone and treating no one.",
        "Net benefit against risk threshold for each model, for treating everyone and for treating no one.",
    )


def show_details(report: Report, validation: Validation, name: str = MAIN) -> None:
    """Whatever follows the comparison: external validation, subgroups, importance and the regression table."""
    if validation.external is not None:
        _show_external(report, validation, validation.external, name)
    _show_subgroups(report, validation, name)
    _show_importance(report, validation, name)
    show_coefficients(report, validation, name)


def show_coefficients(report: Report, validation: Validation, name: str = MAIN) -> None:
    fit = validation.coefficients
    report.record(f"{name}.coefficients", fit)
    report.section(f"Regression table{_for(name)}")
    if "ph_p" in fit.table:  # the smallest, with Bonferroni's correction
        report.record(f"{name}.proportional_hazards_p", min(fit.table["ph_p"].min() * fit.table["ph_p"].count(), 1))
    if not fit.table.empty:
        report.table(
            _named(name, "coefficients"),
            coefficient_table(fit),
            f"Unpenalised {validation.task.regression_name}{_for(name)} with straight lines, on {fit.rows:,} complete "
            f"rows: the effect per unit, or against the first category, with 95% intervals. {_how(validation)}These "
            "are associations.",
            ".3g" if isinstance(validation.task, Continuous) else ".2f",
        )
    for note in fit.notes:
        report.say(note)


def coefficient_table(fit: Coefficients) -> pd.DataFrame:
    tests = {"p": "P", "ph_p": "P for proportional hazards"}
    table = fit.table.filter(tests).map(p_value).rename(columns=tests)
    table.insert(0, fit.effect, fit.table["effect"])
    per = {name: f"{name}, per {step:,.12g}" for name, step in fit.table["per"].items() if step != 1}
    return table.rename(index=per).rename_axis("Input")


def _how(validation: Validation) -> str:
    cohort = validation.cohort
    if isinstance(validation.task, Continuous):
        errors = "clustered by patient" if cohort.patients < len(cohort) else "HC3"
        return f"Effects are on the mean, and the standard errors ({errors}) allow for unequal spread. "
    if isinstance(validation.task, Survival):
        competing = " They are cause-specific: a competing event ends follow-up." * bool(cohort.competing_events)
        return f"Hazard ratios are for the whole follow-up.{competing} "
    return ""


def outcome_label(validation: Validation) -> str:
    return validation.cohort.spec.outcome.column or "stay"


def _show_external(report: Report, validation: Validation, external: Comparison, name: str) -> None:
    assert validation.cohort.external is not None
    shared = list(validation.cohort.external.inputs)
    report.record(f"{name}.external", summary(external) | {"inputs": shared})
    report.section(f"External validation{_for(name)}")
    report.say(f"The models were fitted again on the {len(shared)} inputs that both tables hold: {', '.join(shared)}.")
    caption = f"Performance{validation.task.when}{_for(name)} in the second table's {len(external.y):,} rows."
    show_scores(report, _named(name, "external"), external, f"{caption} The brackets are 95% intervals.")
    report.say(f"In the second table: {verdict(external)} {evidence(external)}")


def _show_subgroups(report: Report, validation: Validation, name: str) -> None:
    report.record(f"{name}.subgroups", validation.subgroups)
    report.section(f"Subgroups{_for(name)}")
    if validation.subgroups.empty:
        report.say("There are no subgroups to show. Name their columns under subgroups in the spec.")
        return
    metric = METRICS[validation.task.metric]
    labels = MODEL_LABELS | {"rows": "Rows", "difference": "Network minus regression"}
    report.table(
        _named(name, "subgroups"),
        validation.subgroups.rename(columns=labels).rename_axis("Subgroup"),
        f"Held-out {metric.label}{validation.task.when}{_for(name)} by subgroup. It is not estimable where under "
        f"{FEWEST_PATIENTS} patients have one of the outcomes. Among many subgroups, some differ by chance.",
        metric.format,
    )


def _show_importance(report: Report, validation: Validation, name: str) -> None:
    importance, label = validation.importance, f"Rise in held-out {validation.task.loss_name}{validation.task.when}"
    report.record(f"{name}.importance", importance)
    report.section(f"What the models lean on{_for(name)}")
    report.figure(
        _named(name, "importance"),
        forest(importance.head(MOST_INPUTS_DRAWN), label, reference=0),
        f"How much worse each model predicts{_for(name)} when one input is shuffled, with 95% intervals. "
        "Inputs that carry the same information share the credit.",
        "Dots and whiskers: permutation importance of the leading inputs, for regression and the tuned network.",
    )
    table = importance.rename(columns=MODEL_LABELS).rename_axis("Input")
    report.table(_named(name, "importance"), table, f"{label}{_for(name)} when each input is shuffled.")


def _named(name: str, block: str) -> str:
    return block if name == MAIN else f"{name}-{block}"


def _for(name: str) -> str:
    return "" if name == MAIN else f" ({name})"
