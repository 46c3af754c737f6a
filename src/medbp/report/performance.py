"""How well the models predict, in one order: discrimination, calibration, net benefit, subgroups."""

import numpy as np
import pandas as pd

from medbp.evaluation.findings import Contest
from medbp.evaluation.models import RIVALS
from medbp.evaluation.tasks import Survival
from medbp.language import _, joined
from medbp.metrics.catalogue import METRICS
from medbp.report import comparison_charts
from medbp.report.answer import evidence, verdict
from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.kinds import kind_of
from medbp.report.style import model_label
from medbp.report.subject import Subject


def discrimination(subject: Subject) -> Blocks:
    found, kind = subject.found, kind_of(subject)
    yield Heading(subject.heading(_("How well the models predict")))
    yield kind.about_score()
    yield from summary(subject, _("Performance of each model, with 95% confidence intervals"))
    yield Chart(
        subject.named("comparison"),
        comparison_charts.main_scores(found, subject.score),
        subject.caption(
            _("Each model against regression, with 95% confidence intervals"),
            _(
                "The differences compare the same patients, so they can be sharper than the intervals on the left "
                "suggest. One within the grey band is too small to matter."
            ),
        ),
        _("Dots and whiskers: each model's score, and its difference from regression."),
    )
    yield from kind.discrimination()
    yield from _horizons(subject)
    yield _scores(subject)


def summary(subject: Subject, title: str) -> Blocks:
    found = subject.found
    yield joined(verdict(found, subject.task), evidence(found, subject.task))
    rows = {model_label(model): _summary(subject, found, model) for model in found.models}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(_("Model"))
    yield Table.of(
        subject.named("performance"),
        table,
        subject.caption(
            title,
            kind_of(subject).about_summary(),
            _("An interval keeps a least width, set by the number of patients, even where two models agree.")
            if subject.metric.scale == "rank"
            else "",
        ),
    )


def _summary(subject: Subject, contest: Contest, model: str) -> dict[str, str]:
    main, *others = kind_of(subject).summary_metrics
    cells = {name: format(contest.models[model][name], METRICS[name].format) for name in (main, *others)}
    if model == "baseline" and METRICS[main].scale == "rank":
        cells |= {main: "0.5", "calibration_slope": "–"}
    difference = contest.minus_regression.get(model)
    return {
        _(METRICS[main].label): cells[main],
        _("Difference from regression"): f"{difference:+{METRICS[main].format}}" if difference else "–",
    } | {_(METRICS[name].label): cells[name] for name in others}


def _horizons(subject: Subject) -> Blocks:
    horizons = subject.cohort.spec.outcome.horizons
    if not subject.found.horizons:
        return
    contests = dict(zip(horizons, [subject.found, *subject.found.horizons.values()], strict=True))
    rows = [
        {_("Horizon"): Survival(at, subject.cohort.unit).span, _("Model"): model_label(model)}
        | _summary(subject, contests[at], model)
        for at in sorted(contests)
        for model in RIVALS
    ]
    title = subject.heading(_("Performance at each horizon, with 95% confidence intervals"))
    caption = joined(_("{title}.", title=title), _("The models are fitted anew for each horizon."))
    yield Table.of(subject.named("horizons"), pd.DataFrame(rows), caption)


def _scores(subject: Subject) -> Table:
    scores = pd.DataFrame({model_label(model): subject.found.models[model] for model in subject.found.calibration})
    formats = {_(METRICS[metric].label): METRICS[metric].format for metric in scores.index}
    undefined = [METRICS[name] for name, row in scores.iterrows() if any(np.isnan(each.estimate) for each in row)]
    reasons = [
        _("{metric} is not estimable where {why}.", metric=_(each.label), why=_(each.why_undefined))
        for each in undefined
    ]
    scores.index = pd.Index(list(formats), name=_("Measure"))
    title = _("All measures of performance, with 95% confidence intervals")
    return Table.of(
        subject.named("scores"), scores, subject.caption(title, kind_of(subject).about_measures(), *reasons), formats
    )


def calibration(subject: Subject) -> Blocks:
    kind = kind_of(subject)
    yield Heading(subject.heading(_("Calibration")))
    yield _(
        "A model is well calibrated if what it predicts for a group of patients is what happens to them on average."
    )
    yield Chart(
        subject.named("calibration"),
        comparison_charts.calibration(subject.found.calibration, kind.predicted(), kind.predicts_risk),
        subject.caption(
            _("Calibration"),
            _("Patients are in equal groups by prediction, with 95% confidence intervals. The diagonal is perfect."),
        ),
        _("Observed against predicted outcome, one panel for each model."),
    )
    regression, network = (subject.found.models[model]["calibration_slope"] for model in RIVALS)
    if np.isfinite([regression.estimate, network.estimate]).all():
        yield _(
            "The calibration slope is {regression:.2f} for regression and {network:.2f} for the tuned network. Below "
            "1, predictions are too extreme; above 1, they are too close to the average.",
            regression=regression,
            network=network,
        )


def subgroups(subject: Subject) -> Blocks:
    if subject.found.subgroups.empty:
        return
    yield Heading(subject.heading(_("Subgroups")))
    table = subject.found.subgroups.rename(columns={"rows": _("Rows"), "difference": _("Network minus regression")})
    yield Table.of(
        subject.named("subgroups"),
        table.rename(columns=model_label).rename_axis(_("Subgroup")),
        subject.caption(
            _("{score} by subgroup, with 95% confidence intervals", score=subject.score),
            _("It is not estimable where under five patients have one of the outcomes."),
            _("Among many subgroups, some differ by chance."),
        ),
        subject.metric.format,
    )
