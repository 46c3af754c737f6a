"""A yes/no outcome."""

from dataclasses import dataclass

import numpy as np
import sklearn  # its submodules load on first use, so `medbp predict` starts without them

from medbp.cohort import InputError
from medbp.evaluation.boosting import BoostedRisk
from medbp.evaluation.ridge import Path, Regression, regression_path
from medbp.evaluation.stored import Linear
from medbp.evaluation.tasks.base import TUNED_NETWORK, Estimator, Loss, Task
from medbp.evaluation.unpenalised import Fit, logistic
from medbp.language import N_
from medbp.metrics import risk_metrics
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.estimate import Estimate, mean
from medbp.network import BPClassifier

EDGE = 1e-9  # linear outputs beyond 0 and 1 are pressed into this much of a risk, which keeps their order


@dataclass(frozen=True)
class Diagnosis(Task):
    """A prediction is the risk, shape (n,)."""

    metric = "auc"
    regression_name = N_("logistic regression")
    effect_name = N_("Odds ratio")
    loss_name = N_("log loss")

    def strata(self, y: Floats) -> Floats:
        return y

    def baseline(self) -> Estimator:
        return sklearn.dummy.DummyClassifier()

    def regression(self, X: Floats, y: Floats) -> Path:
        return regression_path(X, y, logistic=True)

    def network(self, X: Floats, y: Floats) -> Path:
        return BPClassifier(**TUNED_NETWORK).path(X, y)

    def boosting(self) -> Estimator:
        return BoostedRisk()

    def unpenalised(self, X: Floats, y: Floats, groups: Ints) -> Fit:
        return logistic(X, y, groups)

    def restored(self, linear: Linear) -> Estimator:
        return Regression(np.array(linear.coefficients), linear.intercept, logistic=True)

    def effective_size(self, y: Floats) -> float:
        return float(min(y.sum(), len(y) - y.sum()))

    def adopt(self, estimator: Estimator) -> Estimator:
        if not hasattr(estimator, "predict_proba"):
            raise InputError(
                f"{type(estimator).__name__} gives no risks, as it has no predict_proba. "
                "Wrap a classifier in scikit-learn's CalibratedClassifierCV."
            )
        return estimator

    def predict(self, estimator: Estimator, X: Floats) -> Floats:
        if hasattr(estimator, "predict_proba"):
            return np.asarray(estimator.predict_proba(X)[:, 1], dtype=float)
        outputs = np.asarray(estimator.predict(X))  # a risk, or a paper's linear outputs fitted to 0/1 targets
        # With one output a class, the risk passes 0.5 where the second output is the larger.
        risk = outputs if outputs.ndim == 1 else (outputs[:, 1] - outputs[:, 0] + 1) / 2
        inside = risk.clip(EDGE, 1 - EDGE)
        return np.asarray(inside + EDGE * np.tanh(risk - inside))

    def loss_of(self, y: Floats) -> Loss:
        return lambda risk: -np.log(np.clip(np.where(y == 1, risk, 1 - risk), 1e-12, 1))

    def main_score(self, y: Floats, prediction: Floats, folds: Ints) -> Estimate:
        return risk_metrics.auc(self.events(y), prediction, folds)

    def other_scores(self, y: Floats, prediction: Floats, folds: Ints) -> dict[str, Estimate]:
        events = self.events(y)
        calls = risk_metrics.classification(events, prediction)
        return calls | risk_metrics.calibration_and_benefit(events, prediction)

    def observed(self, y: Floats, headline: Floats) -> Estimate:
        return mean(y)
