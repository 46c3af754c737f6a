"""The report's sections on one endpoint, by topic."""

from dataclasses import replace
from itertools import chain

from matplotlib.figure import Figure

from medbp.evaluation.findings import Findings
from medbp.evaluation.models import STRAIGHT
from medbp.evaluation.preparation import MOST_BENT_COLUMNS
from medbp.language import _, joined, series
from medbp.report import performance
from medbp.report.answer import smaller_models
from medbp.report.associations import associations
from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.charts import as_percent, whiskers
from medbp.report.kinds import kind_of
from medbp.report.style import model_label, model_mark, new_figure, shorten, wrapped
from medbp.report.subject import Subject


def sections(subject: Subject, found: Findings) -> dict[str, Blocks]:
    kind = kind_of(subject)
    return {
        "associations": chain(associations(subject, found.coefficients), kind.describe()),
        "discrimination": chain(performance.discrimination(subject), _fitting(subject, found)),
        "calibration": performance.calibration(subject),
        "net benefit": kind.net_benefit(),
        "details": chain(
            kind.details(), performance.subgroups(subject), _importance(subject, found), _test(subject, found)
        ),
    }


def on_test_set(subject: Subject) -> Blocks:
    kind = kind_of(subject)
    yield from chain(performance.discrimination(subject), performance.calibration(subject), kind.net_benefit())
    yield from chain(kind.details(), performance.subgroups(subject))


def _test(subject: Subject, found: Findings) -> Blocks:
    if not found.external or not subject.cohort.external:
        return
    tested = replace(subject, found=found.external, cohort=subject.cohort.external, tested=True)
    if found.external.inputs == found.inputs:
        heading, *blocks = on_test_set(tested)
        yield from (heading, joined(_("{rows:,} rows.", rows=len(tested.cohort)), kind_of(tested).events()), *blocks)
        return
    # Other models than those of this report: they get their scores, and no figures to be taken for its own.
    yield Heading(subject.heading(_("Smaller models, on the test set")))
    yield smaller_models(subject, found.external)
    yield from performance.summary(tested, _("Performance of the smaller models, with 95% confidence intervals"))


def _fitting(subject: Subject, found: Findings) -> Blocks:
    """What regression was free to do, and what that leaves for a network to find."""
    sentences = [
        _("Regression could follow a curve in each input if the training rows favoured that."),
        _("The final model has splines.")
        if found.bends
        else _("The final model has no splines, though it may have logarithms."),
    ]
    if straight := found.minus_regression.get(STRAIGHT):
        change = f"{straight:+{subject.metric.format}}"
        sentences.append(
            _("Holding it to straight lines changes its {score} by {change}.", score=subject.score, change=change)
        )
    if found.columns_kept > MOST_BENT_COLUMNS:
        yield _("With so many inputs, regression was held to straight lines.")
    else:
        yield joined(*sentences, _(kind_of(subject).lead_means) if found.winner == "network" else "")
    if found.constant_columns:
        names = series(map(subject.cohort.spec.label, found.constant_columns))
        yield _("Constant in some training fold, and so without effect there: {names}.", names=names)
    if found.separating_columns:
        names = series(map(subject.cohort.spec.label, found.separating_columns))
        yield _("In some training fold, all patients in a category had the same outcome: {names}.", names=names)


def _importance(subject: Subject, found: Findings) -> Blocks:
    model, loss = model_label(found.recommended), _(subject.task.loss_name)
    yield Heading(subject.heading(_("Which inputs matter most")))
    yield Chart(
        subject.named("importance"),
        _importance_chart(subject, found),
        joined(
            _("{title}.", title=subject.heading(_("Importance of the leading inputs: {model}", model=model))),
            _(
                "Left: the mean absolute SHAP value, which is how far an input moves a patient's prediction, on "
                "average. Right: how much the error on held-out patients ({loss}) rises when the input is shuffled, "
                "with 95% confidence intervals. Inputs that carry the same information share the credit.",
                loss=loss,
            ),
        ),
        _("Bars of SHAP values, and dots and whiskers of permutation importance."),
    )
    table = found.importance.rename(index=subject.cohort.spec.label, columns=model_label).rename_axis(_("Input"))
    title = _("Rise in {loss} when an input is shuffled, with 95% confidence intervals", loss=loss)
    yield Table.of(subject.named("importance"), table.loc[:, [model]].head(len(found.shap)), subject.caption(title))


def _importance_chart(subject: Subject, found: Findings) -> Figure:
    kind, shap, mark = kind_of(subject), found.shap, model_mark(found.recommended)
    figure, (bars, dots) = new_figure(2, height=1.3 + 0.22 * len(shap), sharey=True)
    places = range(len(shap))
    bars.barh(places, shap, color=mark["color"])
    bars.set_yticks(places, [shorten(subject.cohort.spec.label(name), 28) for name in shap.index])
    bars.set_xlabel(wrapped(_("Mean absolute SHAP value"), 20) + f"\n({kind.predicted()})")
    bars.set(ylim=(len(shap) - 0.5, -0.5))
    whiskers(dots, places, found.importance.loc[shap.index, found.recommended], across=True, **mark)
    dots.axvline(0, color="#777777", linewidth=1)
    dots.set_xlabel(wrapped(_("Rise in error when shuffled"), 18))
    for axes in (bars, dots):
        axes.grid(axis="y", visible=False)
        axes.locator_params(axis="x", nbins=4)
    if kind.predicts_risk:
        as_percent(bars.xaxis)
    return figure
