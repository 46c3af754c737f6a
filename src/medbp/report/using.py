"""The section "Using the model": the regression's equation, how it leads to a prediction, and its nomogram."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from medbp.evaluation.equation import Categories, Equation, Measurement
from medbp.evaluation.fitting import Fitted
from medbp.evaluation.models import PAPER_NETWORK
from medbp.evaluation.saved_network import SavedNetwork
from medbp.evaluation.tasks import Survival
from medbp.evaluation.tasks.continuous import FARTHEST, AmountCoding
from medbp.language import _, joined
from medbp.metrics.intervals import number
from medbp.report.blocks import Blocks, Heading, Table
from medbp.report.nomogram import level_name, nomogram
from medbp.report.subject import Subject

MOST_LINES = 150
DIGITS = ".7g"  # a spline's cubes nearly cancel
Line = tuple[str, str, float | str]  # the input, the term and its coefficient


def using_the_model(subject: Subject, final: Mapping[str, Fitted]) -> Blocks:
    spec, regression = subject.cohort.spec, final["regression"]
    if spec.admission_inputs and subject.endpoint != "admission":  # only that model is a forecast
        return
    yield Heading(subject.heading(_("Using the model")))
    yield _(
        "calculator.html gives a patient's prediction in any browser, without a network connection, and medbp predict "
        "gives it for a table of patients. Both use the models fitted to all rows, and are for research only."
    )
    if PAPER_NETWORK not in final:
        yield _("This run has no paper's network, so model.json holds none.")
    elif SavedNetwork.of(final[PAPER_NETWORK], subject.cohort):
        yield _("medbp predict also gives the prediction of the paper's network, for comparison.")
    else:
        yield _("The paper's network has a step that model.json cannot hold, so medbp predict leaves it out.")
    if subject.found.recommended != "regression":
        yield _(
            "The preferred model is the tuned network, which has no short equation and no nomogram: use the calculator "
            "for it. What follows is the regression, for comparison."
        )
    equations = Equation.each_cause(regression, subject.cohort)
    causes = [list(_lines(subject, each)) for each in equations]
    if len(causes[0]) > MOST_LINES:
        yield _(
            "With {terms:,} terms, the regression is too wide for a printed equation or a nomogram. model.json holds "
            "all of it.",
            terms=len(causes[0]),
        )
        return
    yield _table(subject, causes)
    coding = regression.setting.coding
    if isinstance(subject.task, Survival):
        yield from _to_incidence(subject, subject.task, equations)
    elif isinstance(coding, AmountCoding):
        yield _to_amount(subject, coding)
    else:
        yield _("The risk is 1 / (1 + exp(−score)).")
    if len(equations) > 1:
        yield _("There is no nomogram, because with a competing event the risk depends on two scores, not on one.")
    else:
        yield nomogram(subject, equations[0], coding)


def _table(subject: Subject, causes: Sequence[list[Line]]) -> Table:
    headings = [_("Coefficient"), _("Coefficient for the competing event")]
    frame = pd.DataFrame([line[:2] for line in causes[0]], columns=[_("Input"), _("Term")])
    for heading, lines in zip(headings, causes, strict=False):
        frame[heading] = [line[2] for line in lines]
    caption = joined(
        _("{title}.", title=subject.heading(_("The equation of the regression"))),
        subject.outcome_sentence,
        _(
            "For a patient's score, add to the constant each term times its coefficient. x is the input in its own "
            "units; a value beyond a limit is replaced by that limit. A category adds its own coefficient. A missing "
            "value or an unlisted category adds the coefficient of “missing” in place of that input's terms."
        ),
        _(
            "This model is built to predict, with a ridge penalty and its own curves, and for survival on follow-up "
            "to the horizon. Its coefficients therefore differ from the adjusted effects above."
        ),
    )
    return Table.of(subject.named("equation"), frame, caption, DIGITS)


def _lines(subject: Subject, equation: Equation) -> Iterator[Line]:
    yield _("Constant"), "", equation.constant
    for term in equation.terms:
        parts = _levels(term) if isinstance(term, Categories) else _curve(term)
        for place, (text, coefficient) in enumerate([*parts, (_("missing"), term.missing)]):
            label = "" if place else subject.cohort.spec.label(term.known.name)
            yield label, text, coefficient if abs(coefficient) > 1e-100 else 0


def _levels(term: Categories) -> Iterator[tuple[str, float]]:
    return ((level_name(level), adds) for level, adds in term.levels.items())


def _curve(term: Measurement) -> Iterator[tuple[str, float]]:
    limits = term.limits
    yield _("x, with limits {low} and {high}", low=_exact(limits.low), high=_exact(limits.high)), term.slope
    if limits.shift:
        yield f"z = ln(max(x, 0){_plus(limits.shift)})", term.log_slope
    for knot, coefficient in term.turns.items():
        yield f"max({'z' if limits.shift else 'x'}{_plus(-knot, '.12g')}, 0){'³' * (term.power == 3)}", coefficient


def _exact(value: float) -> str:
    return number(value, ".12g")


def _plus(value: float, digits: str = DIGITS) -> str:
    return f" {'+' if value > 0 else '−'} {abs(value):{digits}}" if value else ""


def _to_amount(subject: Subject, coding: AmountCoding) -> str:
    formula = "exp(score{})" if coding.log else "max(score{}, 0)"
    median, low, high = (formula.format(_plus(shift)).replace("score", _("score")) for shift in coding.shifts[:3])
    lowest, highest = (number(coding.offset + side * FARTHEST * coding.unit, DIGITS) for side in (-1, 1))
    return joined(
        _("First hold the score within the limits {low} and {high}.", low=lowest, high=highest) if coding.log else "",
        _(
            "In {unit}, the median is {median}, and the 90% prediction interval runs from {low} to {high}. For the "
            "mean, use the calculator.",
            unit=subject.unit,
            median=median,
            low=low,
            high=high,
        ),
        _("The calculator and medbp predict give no prediction if an input is missing that the interval depends on."),
    )


def _to_incidence(subject: Subject, task: Survival, equations: Sequence[Equation]) -> Blocks:
    if len(equations) == 1:
        yield _(
            "The risk within {span} is 1 − exp(−H × exp(score)), where H = {hazard} is the baseline cumulative hazard.",
            span=task.span,
            hazard=number(equations[0].baseline_hazard[-1], DIGITS),
        )
    else:
        yield _(
            "Work out one score for the event and one for the competing event. In each period of the next table, let "
            "a be the event's baseline hazard times exp(its score), and b the same for the competing event. Start "
            "with S = 1, the chance of neither event. For each period in turn, add S × (1 − exp(−a − b)) × a / (a + b) "
            "to the risk, or nothing if a is 0, and then multiply S by exp(−a − b). The sum is the risk within {span}.",
            span=task.span,
        )
        cumulative = pd.DataFrame(
            [[0.0, *each.baseline_hazard] for each in equations], [_("Event"), _("Competing event")]
        )
        periods = pd.Index([f"{time:,.6g}" for time in task.times], name=_("Period ends, {unit}", unit=subject.unit))
        caption = _("{title}.", title=subject.heading(_("The baseline hazard that accrues in each period")))
        yield Table.of(subject.named("baseline-hazard"), cumulative.T.diff()[1:].set_axis(periods), caption, DIGITS)
    if len(subject.cohort.spec.outcome.horizons) > 1:
        yield _("Each other horizon has a regression of its own, which the calculator and medbp predict apply.")
