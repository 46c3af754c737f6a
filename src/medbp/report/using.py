"""The section "Using the model": the regression's equation, how it leads to a prediction, and its nomogram."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from medbp.evaluation.equation import Categories, Equation, Measurement
from medbp.evaluation.fitting import Fitted
from medbp.evaluation.models import PAPER_NETWORK
from medbp.evaluation.saved_network import SavedNetwork
from medbp.language import _, joined
from medbp.metrics.intervals import number
from medbp.report.blocks import EQUATION_DIGITS, Blocks, Heading, Table, plus
from medbp.report.kinds import kind_of
from medbp.report.nomogram import level_name, nomogram
from medbp.report.subject import Subject

MOST_LINES = 150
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
    yield from kind_of(subject).from_score(equations, coding)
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
    return Table.of(subject.named("equation"), frame, caption, EQUATION_DIGITS)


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
        yield f"z = ln(max(x, 0){plus(limits.shift)})", term.log_slope
    for knot, coefficient in term.turns.items():
        yield f"max({'z' if limits.shift else 'x'}{plus(-knot, '.12g')}, 0){'³' * (term.power == 3)}", coefficient


def _exact(value: float) -> str:
    return number(value, ".12g")
