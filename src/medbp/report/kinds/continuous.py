"""The report on an amount, such as a length of stay."""

from collections.abc import Sequence

import numpy as np

from medbp.evaluation.equation import Equation
from medbp.evaluation.findings import Contest
from medbp.evaluation.tasks import Coding
from medbp.evaluation.tasks.continuous import FARTHEST, AmountCoding
from medbp.language import N_, _, joined
from medbp.metrics.intervals import number
from medbp.report.blocks import EQUATION_DIGITS, Blocks, plus
from medbp.report.kinds.base import KindReport
from medbp.report.style import model_label


class ContinuousReport(KindReport):
    training_loss = N_("squared error")
    summary_metrics = ("mae", "rmse", "r2")
    mean_error = "mean_error"
    predicts_risk = False
    effect_format = ".3g"

    def events(self) -> str:
        return _(
            "The median {outcome} was {median:,g} {unit}.",
            outcome=self.subject.outcome,
            median=float(f"{np.median(self.subject.cohort.y):.3g}"),
            unit=self.subject.unit,
        )

    def prediction(self) -> str:
        subject = self.subject
        sentence = N_("The {outcome}, from {inputs:,} inputs.")
        if subject.endpoint == "admission":
            sentence = N_("The {outcome}, from the {inputs:,} inputs that are known at admission.")
        return _(sentence, outcome=subject.outcome, inputs=len(subject.found.inputs))

    def how_well(self, contest: Contest) -> str:
        return _(
            "{model}: the mean absolute error (MAE) was {error:.2f} {unit}, against {without:.2f} with no predictors.",
            model=model_label(contest.recommended),
            error=contest.main_score(contest.recommended),
            without=contest.main_score("baseline").estimate,
            unit=self.subject.unit,
        )

    def caveats(self) -> list[str]:
        spec = self.subject.cohort.spec
        if self.subject.endpoint == "admission":
            return []
        if spec.admission_inputs:
            return [
                _("This is hindsight, and no forecast, where an input such as days of treatment is known only later.")
            ]
        return [_("This is a forecast only if every input is known in advance. Days of treatment, for one, are not.")]

    def about_score(self) -> str:
        return _(
            "The mean absolute error (MAE) is how far a prediction is from what happened, on average; lower is better."
        )

    def about_summary(self) -> str:
        return _(
            "Errors are in {unit}. RMSE is the root mean squared error, and R² the share of the variation that is "
            "explained.",
            unit=self.subject.unit,
        )

    def about_measures(self) -> str:
        return joined(
            self.about_summary(), _("A prediction interval is the range that should hold a patient's own outcome.")
        )

    def methods(self) -> list[str]:
        return [
            _(
                "A skewed outcome was modelled on the log scale if the inner folds favoured that. Each model gives a "
                "median, judged by the mean absolute error (MAE) and the relative error, and a mean, judged by the "
                "other measures. The 90% prediction intervals come from the errors in the inner folds, and hold for "
                "patients on average, not for each kind of patient."
            )
        ]

    def predicted(self) -> str:
        return self.subject.unit

    def about_effects(self) -> str:
        if self.subject.cohort.patients < len(self.subject.cohort):
            return _(
                "Effects are on the mean, in {unit}, with standard errors clustered by patient.", unit=self.subject.unit
            )
        return _("Effects are on the mean, in {unit}, with robust (HC3) standard errors.", unit=self.subject.unit)

    def from_score(self, equations: Sequence[Equation], coding: Coding) -> Blocks:
        assert isinstance(coding, AmountCoding)
        formula = "exp(score{})" if coding.log else "max(score{}, 0)"
        median, low, high = (formula.format(plus(shift)).replace("score", _("score")) for shift in coding.shifts[:3])
        lowest, highest = (number(coding.offset + side * FARTHEST * coding.unit, EQUATION_DIGITS) for side in (-1, 1))
        yield joined(
            _("First hold the score within the limits {low} and {high}.", low=lowest, high=highest)
            if coding.log
            else "",
            _(
                "In {unit}, the median is {median}, and the 90% prediction interval runs from {low} to {high}. For the "
                "mean, use the calculator.",
                unit=self.subject.unit,
                median=median,
                low=low,
                high=high,
            ),
            _(
                "The calculator and medbp predict give no prediction if an input is missing that the interval "
                "depends on."
            ),
        )

    def calculator_title(self) -> str:
        subject = self.subject
        return subject.heading(_("Predicted {outcome}, in {unit}", outcome=subject.outcome, unit=subject.unit))

    def calculator_lines(self) -> list[str]:
        return [_("Median"), _("90% prediction interval, from"), _("90% prediction interval, to"), _("Mean")]
