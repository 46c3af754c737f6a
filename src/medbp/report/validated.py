"""The validated arm in the report, in one order: discrimination, calibration, net benefit, details."""

import numpy as np
import pandas as pd

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.coefficients import Coefficients
from medbp.evaluation.findings import Contest, External
from medbp.evaluation.models import RIVALS
from medbp.metrics.catalogue import METRICS
from medbp.report import comparison_charts
from medbp.report.blocks import Blocks, Chart, Heading, Table, p_value
from medbp.report.charts import forest
from medbp.report.kinds import kind_of
from medbp.report.style import model_label
from medbp.report.subject import Subject
from medbp.report.wording import bending, evidence, verdict

MOST_INPUTS_DRAWN = 12


def sections(subject: Subject) -> dict[str, Blocks]:
    kind, external = kind_of(subject), subject.found.external
    details = [*(_external(subject, external) if external else []), *kind.details(), *_subgroups(subject)]
    return {
        "discrimination": _discrimination(subject),
        "calibration": _calibration(subject),
        "net benefit": kind.net_benefit(),
        "details": [*details, *_importance(subject), *_coefficients(subject)],
    }


def coefficient_table(fit: Coefficients) -> pd.DataFrame:
    tests = {"p": "P", "ph_p": "P for proportional hazards"}
    table = fit.table.filter(tests).map(p_value).rename(columns=tests)
    table.insert(0, fit.effect, fit.table["effect"])
    per = {name: f"{name}, per {step:,.12g}" for name, step in fit.table["per"].items() if step != 1}
    return table.rename(index=per).rename_axis("Input")


def _scores(name: str, contest: Contest, caption: str) -> Table:
    scores = pd.DataFrame(contest.models).rename(columns=model_label)
    formats = {METRICS[metric].label: METRICS[metric].format for metric in scores.index}
    undefined = [METRICS[name] for name, row in scores.iterrows() if any(np.isnan(each.estimate) for each in row)]
    reasons = [f"{metric.label} is not estimable where {metric.why_undefined}." for metric in undefined]
    scores.index = pd.Index(list(formats), name="Metric")
    return Table.of(name, scores, " ".join([caption, *reasons]), formats)


def _discrimination(subject: Subject) -> Blocks:
    found, task, label = subject.found, subject.task, subject.metric.label
    yield Heading(f"Network against regression{subject.which}")
    yield f"{verdict(found, task)} {evidence(found, task)}"
    yield Chart(
        subject.named("comparison"),
        comparison_charts.main_scores(found, task.when),
        f"{label}{subject.scope} on held-out patients, with 95% intervals. The paired differences on the right compare "
        "the same patients, so they can be sharper than the intervals on the left suggest. A difference within the "
        "grey band is too small to matter.",
        f"Dots and whiskers: {label} of each model, and its difference from regression.",
    )
    yield bending(subject)
    yield _scores(subject.named("scores"), found, f"Held-out performance{subject.scope}, with 95% intervals.")
    if found.constant_columns:
        yield f"Constant in some training fold, and so without effect there: {', '.join(found.constant_columns)}."
    if found.separating_columns:
        yield (
            "Has a level with one outcome only in at least one training fold; the penalty bounds its effect: "
            f"{', '.join(found.separating_columns)}."
        )
    yield from kind_of(subject).after_scores()


def _calibration(subject: Subject) -> Blocks:
    kind = kind_of(subject)
    yield Chart(
        subject.named("calibration"),
        comparison_charts.calibration(subject.found.calibration, kind.predicted(), kind.predicts_risk),
        f"Calibration{subject.scope}: held-out patients in equal groups by prediction, with 95% intervals. A "
        "well-calibrated model lies on the diagonal.",
        "Observed against predicted outcome, one panel for each model.",
    )
    regression, network = (subject.found.models[model]["calibration_slope"] for model in RIVALS)
    if np.isfinite([regression.estimate, network.estimate]).all():
        yield (
            f"The calibration slope{subject.task.when} is {regression:.2f} for regression and {network:.2f} for the "
            "tuned network. Below 1, predictions are too extreme; above 1, too timid."
        )


def _external(subject: Subject, external: External) -> Blocks:
    shared, task = external.inputs, subject.task
    yield Heading(f"External validation{subject.which}")
    yield f"The models were fitted again on the {len(shared)} inputs that both tables hold: {', '.join(shared)}."
    caption = f"Performance{subject.scope} in the second table's {external.rows:,} rows, with 95% intervals."
    yield _scores(subject.named("external"), external, caption)
    yield f"In the second table: {verdict(external, task)} {evidence(external, task)}"


def _subgroups(subject: Subject) -> Blocks:
    yield Heading(f"Subgroups{subject.which}")
    if subject.found.subgroups.empty:
        yield "There are no subgroups to show. Name their columns under subgroups in the spec."
        return
    table = subject.found.subgroups.rename(columns={"rows": "Rows", "difference": "Network minus regression"})
    yield Table.of(
        subject.named("subgroups"),
        table.rename(columns=model_label).rename_axis("Subgroup"),
        f"Held-out {subject.metric.label}{subject.scope} by subgroup. It is not estimable where under "
        f"{FEWEST_PATIENTS} patients have one of the outcomes. Among many subgroups, some differ by chance.",
        subject.metric.format,
    )


def _importance(subject: Subject) -> Blocks:
    importance, label = subject.found.importance, f"Rise in held-out {subject.task.loss_name}{subject.task.when}"
    yield Heading(f"What the models lean on{subject.which}")
    yield Chart(
        subject.named("importance"),
        forest(importance.head(MOST_INPUTS_DRAWN), label, reference=0),
        f"How much worse each model predicts{subject.which} when one input is shuffled, with 95% intervals. "
        "Inputs that carry the same information share the credit.",
        "Dots and whiskers: permutation importance of the leading inputs, for regression and the tuned network.",
    )
    table = importance.rename(columns=model_label).rename_axis("Input")
    yield Table.of(subject.named("importance"), table, f"{label}{subject.which} when each input is shuffled.")


def _coefficients(subject: Subject) -> Blocks:
    fit, kind = subject.found.coefficients, kind_of(subject)
    yield Heading(f"Regression table{subject.which}")
    if not fit.table.empty:
        caption = (
            f"Unpenalised {subject.task.regression_name}{subject.which} with straight lines, on {fit.rows:,} complete "
            "rows: the effect per unit, or against the first category, with 95% intervals. These are associations."
        )
        caption = f"{caption} {kind.about_effects()}".strip()
        yield Table.of(subject.named("coefficients"), coefficient_table(fit), caption, kind.effect_format)
    yield from fit.notes
