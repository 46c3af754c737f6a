"""A censored time, perhaps with a competing event."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from medbp.cohort import InputError
from medbp.evaluation import survival_metrics
from medbp.evaluation.boosting import BoostedHazard
from medbp.evaluation.censoring import FollowUp, fit_censoring
from medbp.evaluation.cox import RidgeCox, cox_path
from medbp.evaluation.hazards import CauseHazards, time_grid
from medbp.evaluation.ridge import Path
from medbp.evaluation.stored import Linear
from medbp.evaluation.tasks.base import TUNED_NETWORK, Estimator, Loss, Task
from medbp.evaluation.unpenalised import Fit, cox
from medbp.language import N_, _
from medbp.metrics import risk_metrics
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.estimate import Estimate, mean
from medbp.metrics.risk_metrics import Events
from medbp.network import BPSurvival

SPANS = {
    "days": (N_("{number} day"), N_("{number} days")),
    "weeks": (N_("{number} week"), N_("{number} weeks")),
    "months": (N_("{number} month"), N_("{number} months")),
    "years": (N_("{number} year"), N_("{number} years")),
}


@dataclass(frozen=True)
class Survival(Task):
    """`y` is the time, then 0 if censored, 1 for the event or 2 for a competing one.

    A prediction is the cumulative incidence of the event at `times`, which end at the horizon.
    """

    horizon: float
    unit: str | None = None

    metric = "c_index"
    regression_name = N_("Cox regression")
    effect_name = N_("Hazard ratio")
    one_row_each = True
    outcome_columns = ("time", "status")
    loss_name = N_("integrated Brier score")

    @classmethod
    def of(cls, horizon: float | None, unit: str | None) -> Self:
        return cls(float(horizon or np.nan), unit)

    @property
    def times(self) -> Floats:
        return time_grid(self.horizon)

    @property
    def span(self) -> str:
        """The horizon in words, such as "5 years"."""
        one, several = SPANS.get(str(self.unit), ("{number}", "{number}"))
        return _(one if self.horizon == 1 else several, number=f"{round(self.horizon, 2):,g}")

    def timed(self, what: str) -> str:
        return _("{what} to {span}", what=what, span=self.span)

    def within(self, what: str) -> str:
        return _("{what} within {span}", what=what, span=self.span)

    def for_imputing(self, y: Floats) -> Floats:
        """The status and the Nelson-Aalen cumulative hazard, which suit a Cox model better than the time does."""
        hazard = RidgeCox().fit(np.empty((len(y), 0)), np.column_stack([y[:, 0], y[:, 1] == 1]))
        return np.column_stack([y[:, 1] == 1, y[:, 1] == 2, hazard.baseline_hazard(y[:, 0])])

    def strata(self, y: Floats) -> Floats:
        return np.asarray((y[:, 1] == 1) & (y[:, 0] <= self.horizon), dtype=float)

    def baseline(self) -> Estimator:
        return CauseHazards(RidgeCox(), self.horizon)

    def regression(self, X: Floats, y: Floats) -> Path:
        return CauseHazards.path(cox_path, X, y, self.horizon)

    def network(self, X: Floats, y: Floats) -> Path:
        return CauseHazards.path(BPSurvival(horizon=self.horizon, **TUNED_NETWORK).path, X, y, self.horizon)

    def adopt(self, estimator: Estimator) -> Estimator:
        if not hasattr(estimator, "predict_survival"):
            raise InputError(
                f"{type(estimator).__name__} is no survival model. It needs fit(X, y), where y has the columns time "
                "and event, and predict_survival(X, times), as BPSurvival has."
            )
        return CauseHazards(estimator, self.horizon)

    def boosting(self) -> Estimator:
        return CauseHazards(BoostedHazard(), self.horizon)

    def unpenalised(self, X: Floats, y: Floats, groups: Ints) -> Fit:
        return cox(X, y, groups)

    def stored(self, regression: Estimator) -> Linear:
        hazard = regression.baseline_hazard(self.times)
        return Linear(coefficients=regression.coef_.tolist(), baseline_hazard=hazard.tolist())

    def restored(self, linear: Linear) -> Estimator:
        return RidgeCox.of(np.array(linear.coefficients), self.times, np.array(linear.baseline_hazard))

    def parts(self, estimator: Estimator) -> list[Estimator]:
        """One for the event, and one for any competing event."""
        return list(estimator.causes_)

    def from_parts(self, parts: list[Estimator]) -> Estimator:
        return CauseHazards.of(parts, self.horizon)

    def effective_size(self, y: Floats) -> float:
        return float((y[:, 1] == 1).sum())

    def predict(self, estimator: Estimator, X: Floats) -> Floats:
        return np.asarray(estimator.predict_incidence(X))

    def loss_of(self, y: Floats) -> Loss:
        return survival_metrics.brier_over_time(FollowUp(y, self.horizon))

    def main_score(self, y: Floats, prediction: Floats, folds: Ints) -> Estimate:
        return survival_metrics.harrell_c(y, self.headline(prediction), self.horizon, folds)

    def other_scores(self, y: Floats, prediction: Floats, folds: Ints) -> dict[str, Estimate]:
        follow_up, risk = FollowUp(y, self.horizon), self.headline(prediction)
        events = follow_up.events()
        return {
            "uno_c": survival_metrics.uno_c(follow_up, risk, folds),
            "horizon_auc": risk_metrics.auc(events, risk, folds),
            "integrated_brier": mean(survival_metrics.brier_over_time(follow_up)(prediction)),
            **risk_metrics.calibration_and_benefit(events, risk),
        }

    def observed(self, y: Floats, headline: Floats) -> Estimate:
        return FollowUp(y, self.horizon).incidence()

    def events(self, y: Floats) -> Events:
        return FollowUp(y, self.horizon).events()

    def headline(self, prediction: Floats) -> Floats:
        return prediction[:, -1]

    def for_scoring(self, X: Floats, y: Floats, groups: Ints) -> Callable[[Floats, Floats], Floats]:
        relative_hazard = fit_censoring(X, y, groups, self.horizon)
        return lambda inputs, outcome: np.column_stack([outcome, relative_hazard(inputs)])
