"""What the reports on a diagnosis and on a survival time share: ROC curves, cut-offs and decision curves."""

import pandas as pd

from medbp.evaluation.findings import Contest
from medbp.evaluation.risk_findings import RiskFindings
from medbp.language import _, joined
from medbp.metrics.catalogue import METRICS
from medbp.report import comparison_charts
from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.kinds.base import KindReport
from medbp.report.style import model_label


class RiskReport(KindReport):
    mean_error = "calibration_intercept"
    predicts_risk = True

    @property
    def _found(self) -> RiskFindings:
        found: RiskFindings = self.subject.found.particular
        return found

    def prediction(self) -> str:
        outcome, inputs = self.subject.task.within(self.subject.outcome), len(self.subject.found.inputs)
        return _("The risk of {outcome}, from {inputs:,} inputs.", outcome=outcome, inputs=inputs)

    def how_well(self, contest: Contest) -> str:
        return _(
            "{model}: {score} was {value:.3f}, where 0.5 is chance and 1 is perfect. The calibration slope was "
            "{slope:.2f}, where 1 is ideal.",
            model=model_label(contest.recommended),
            score=self.subject.score,
            value=contest.main_score(contest.recommended),
            slope=contest.models[contest.recommended]["calibration_slope"],
        )

    def predicted(self) -> str:
        return self.subject.task.within(_("risk"))

    def calculator_title(self) -> str:
        return _("Risk of {outcome}", outcome=self.subject.outcome)

    def about_summary(self) -> str:
        return _("The Brier score is the mean squared error of the risks; lower is better.")

    def methods(self) -> list[str]:
        chosen = _("Cut-offs were given in advance.") if self.subject.cohort.spec.cut_offs else self._own_cut_off()
        return [
            _("Discrimination, calibration and net benefit were assessed. ROC bands come from resampling patients."),
            chosen,
        ]

    def _own_cut_off(self) -> str:
        return _(
            "The cut-off is the overall risk in the training rows, at which a well-calibrated model has the largest "
            "sum of sensitivity and specificity."
        )

    def discrimination(self) -> Blocks:
        subject = self.subject
        yield Chart(
            subject.named("roc"),
            comparison_charts.roc_curves(self._found.roc),
            subject.caption(_("ROC curves, with 95% confidence bands")),
            _("Sensitivity against one minus specificity, for regression and the tuned network."),
        )
        rows = [
            {_("Cut-off"): f"{100 * at:g}%", _("Model"): model_label(model)}
            | {_(METRICS[rate].label): value for rate, value in table.loc[at].items()}
            for at in sorted(self._found.cut_offs["regression"].index)
            for model, table in self._found.cut_offs.items()
        ]
        legend = joined(
            _("A risk above the cut-off counts as positive."),
            "" if subject.cohort.spec.cut_offs else self._own_cut_off(),
            _(
                "The positive and negative predictive values (PPV, NPV) hold where {prevalence:.1%} have the outcome, "
                "as here.",
                prevalence=self._found.prevalence,
            ),
        )
        title = _("Sensitivity, specificity and predictive values, with 95% confidence intervals")
        yield Table.of(subject.named("cut-offs"), pd.DataFrame(rows), subject.caption(title, legend), ".1%")

    def net_benefit(self) -> Blocks:
        subject = self.subject
        yield Heading(subject.heading(_("Clinical usefulness")))
        yield _(
            "Suppose that you would treat anyone whose risk is above some threshold. Net benefit is the share of "
            "patients rightly treated, less the share needlessly treated, who count for more the higher the threshold "
            "is."
        )
        yield Chart(
            subject.named("decision-curve"),
            comparison_charts.decision_curves(self._found.decision_curve),
            subject.caption(
                _("Decision curves, with 95% confidence bands"),
                _("A model is useful at a threshold where it lies above both treating everyone and treating no one."),
            ),
            _("Net benefit against risk threshold for each model, for treating everyone and for treating no one."),
        )
