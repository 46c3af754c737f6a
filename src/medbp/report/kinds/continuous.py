"""The report on an amount, such as a length of stay."""

from medbp.metrics.catalogue import PREDICTION_COVERAGE
from medbp.report.blocks import Blocks
from medbp.report.kinds.base import KindReport


class ContinuousReport(KindReport):
    training_loss = "squared error"
    predicts_risk = False
    effect_format = ".3g"

    def methods(self) -> str:
        return (
            "A skewed outcome was modelled on the log scale where the inner folds favoured that. Each model gives a "
            "median, judged by the mean absolute error (MAE) and the relative error, and a mean, judged by the other "
            f"scores. The {PREDICTION_COVERAGE:.0%} prediction intervals come from the errors in the inner folds, and "
            "hold for patients on average, not for each kind of patient."
        )

    def predicted(self) -> str:
        return f"mean {self.subject.cohort.spec.outcome.column or 'stay'}"

    def caveats(self) -> list[str]:
        return [
            "These figures are those of a forecast only if every input is known at admission. Days of treatment, for "
            "one, are not."
        ]

    def after_scores(self) -> Blocks:
        if self.subject.endpoint == "admission":
            yield f"These models see only the admission-time inputs: {', '.join(self.subject.cohort.inputs)}."

    def net_benefit(self) -> Blocks:
        return []

    def about_effects(self) -> str:
        cohort = self.subject.cohort
        if cohort.patients < len(cohort):
            return "Effects are on the mean, and the standard errors, clustered by patient, allow for unequal spread."
        return "Effects are on the mean, and the standard errors (HC3) allow for unequal spread."
