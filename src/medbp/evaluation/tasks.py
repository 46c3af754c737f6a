"""What differs between a yes/no, a continuous and a survival outcome: models, predictions and metrics."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge

from medbp.evaluation import risk_metrics, survival_metrics
from medbp.evaluation.arrays import Floats, Ints
from medbp.evaluation.cox import RidgeCox
from medbp.evaluation.estimate import Estimate, mean
from medbp.evaluation.metrics import PREDICTION_COVERAGE
from medbp.evaluation.risk_metrics import Events
from medbp.network import BPClassifier, BPRegressor, BPSurvival

Estimator = Any  # anything with scikit-learn's fit(X, y)
Loss = Callable[[Floats], Floats]  # predictions in, each row's loss out

TUNED_NETWORK: dict[str, Any] = {
    "hidden": (8,),
    "activation": "tanh",
    "trainer": "lbfgs",
    "max_epochs": 200,
    "validation_fraction": 0,
    "start": "uniform",
    "start_range": 0.3,
    "scale": False,
}


class Task(ABC):
    """A kind of outcome. A `penalty` multiplies the sum of squared weights, against the summed loss."""

    metric: ClassVar[str]  # the one that decides the winner
    higher_is_better: ClassVar[bool] = True
    regression_name: ClassVar[str]
    loss_name: ClassVar[str]

    @abstractmethod
    def strata(self, y: Floats) -> Floats:
        """What the folds keep in balance."""

    @abstractmethod
    def baseline(self) -> Estimator:
        """The model without predictors."""

    @abstractmethod
    def regression(self, penalty: float, rows: int) -> Estimator: ...

    @abstractmethod
    def network(self, penalty: float, rows: int) -> Estimator: ...

    @abstractmethod
    def predict(self, estimator: Estimator, X: Floats) -> Floats: ...

    @abstractmethod
    def loss_of(self, y: Floats) -> Loss:
        """A proper scoring rule for this outcome, by which penalties are chosen and inputs ranked."""

    @abstractmethod
    def main_score(self, y: Floats, prediction: Floats, folds: Ints) -> Estimate: ...

    @abstractmethod
    def other_scores(self, y: Floats, prediction: Floats, folds: Ints) -> dict[str, Estimate]: ...

    @abstractmethod
    def observed(self, y: Floats) -> tuple[Floats, Floats]:
        """What `headline` predicts, and each row's weight."""

    def headline(self, prediction: Floats) -> Floats:
        """The prediction as one number a row."""
        return prediction


@dataclass(frozen=True)
class Diagnosis(Task):
    """A yes/no outcome. A prediction is the risk, shape (n,)."""

    metric = "auc"
    regression_name = "logistic regression"
    loss_name = "log loss"

    def strata(self, y: Floats) -> Floats:
        return y

    def baseline(self) -> Estimator:
        return DummyClassifier()

    def regression(self, penalty: float, rows: int) -> Estimator:
        model = LogisticRegression(max_iter=5000)
        # scikit-learn 1.10, which Python 3.11 cannot have, replaces C by its inverse.
        return model.set_params(alpha=2 * penalty) if hasattr(model, "alpha") else model.set_params(C=1 / (2 * penalty))

    def network(self, penalty: float, rows: int) -> Estimator:
        return BPClassifier(l2=penalty / rows, **TUNED_NETWORK)

    def predict(self, estimator: Estimator, X: Floats) -> Floats:
        if hasattr(estimator, "predict_proba"):
            return np.asarray(estimator.predict_proba(X)[:, 1], dtype=float)
        outputs = np.asarray(estimator.predict(X))  # the papers fit linear outputs to 0/1 targets
        # With one output a class, the risk passes 0.5 where the second output is the larger.
        return outputs if outputs.ndim == 1 else (outputs[:, 1] - outputs[:, 0] + 1) / 2

    def loss_of(self, y: Floats) -> Loss:
        return lambda risk: -np.log(np.clip(np.where(y == 1, risk, 1 - risk), 1e-12, 1))

    def main_score(self, y: Floats, prediction: Floats, folds: Ints) -> Estimate:
        return risk_metrics.auc(Events.observed(y), prediction, folds)

    def other_scores(self, y: Floats, prediction: Floats, folds: Ints) -> dict[str, Estimate]:
        events = Events.observed(y)
        return risk_metrics.classification(events, prediction) | risk_metrics.calibration_and_benefit(
            events, prediction
        )

    def observed(self, y: Floats) -> tuple[Floats, Floats]:
        return y, np.ones(len(y))


@dataclass(frozen=True)
class Continuous(Task):
    """A positive amount. A prediction is (n, 3): the value, then the limits of its prediction interval."""

    metric = "mae"
    higher_is_better = False
    regression_name = "linear regression"
    loss_name = "absolute error"

    def strata(self, y: Floats) -> Floats:
        return np.zeros(len(y))

    def baseline(self) -> Estimator:
        return DummyRegressor(strategy="median")

    def regression(self, penalty: float, rows: int) -> Estimator:
        return Ridge(alpha=penalty)

    def network(self, penalty: float, rows: int) -> Estimator:
        return BPRegressor(l2=penalty / rows, **TUNED_NETWORK)

    def predict(self, estimator: Estimator, X: Floats) -> Floats:
        """An interval of no width, which `Fitted` widens by the errors seen in the inner folds."""
        return np.repeat(np.reshape(estimator.predict(X), (-1, 1)), 3, axis=1).astype(float)

    def loss_of(self, y: Floats) -> Loss:
        return lambda prediction: np.abs(y - prediction[:, 0])

    def main_score(self, y: Floats, prediction: Floats, folds: Ints) -> Estimate:
        return mean(np.abs(y - prediction[:, 0]))

    def other_scores(self, y: Floats, prediction: Floats, folds: Ints) -> dict[str, Estimate]:
        value, low, high = prediction.T
        squared_error, centred = mean((y - value) ** 2), value - value.mean()
        return {
            "rmse": squared_error.sqrt(),
            "relative_error": mean(np.abs(y - value) / np.where(y == 0, 1, np.abs(y)), y != 0),
            "r2": (squared_error / mean((y - y.mean()) ** 2)).complement(),
            "calibration_slope": mean(centred * (y - y.mean())) / mean(centred**2),
            "mean_error": mean(y - value),
            "coverage": mean((low <= y) & (y <= high)),
            "interval_width": _width(np.abs(y - value), high - low),
        }

    def observed(self, y: Floats) -> tuple[Floats, Floats]:
        return y, np.ones(len(y))

    def headline(self, prediction: Floats) -> Floats:
        return prediction[:, 0]


def _width(errors: Floats, widths: Floats) -> Estimate:
    """The mean width. It is twice a quantile of the errors, and as uncertain as that quantile."""
    below, quantile, above = np.quantile(errors, PREDICTION_COVERAGE + np.array([-0.07, 0, 0.07]))
    return Estimate(float(widths.mean()), 2 * (above - below) / 0.14 * mean(errors > quantile).influence)


@dataclass(frozen=True)
class Survival(Task):
    """A censored time. A prediction is the survival curve at `times`, which end at the horizon."""

    horizon: float

    metric = "c_index"
    regression_name = "Cox regression"
    loss_name = "integrated Brier score"

    @property
    def times(self) -> Floats:
        return np.linspace(0, self.horizon, 21)[1:]

    def strata(self, y: Floats) -> Floats:
        return y[:, 1]

    def baseline(self) -> Estimator:
        return RidgeCox()

    def regression(self, penalty: float, rows: int) -> Estimator:
        return RidgeCox(penalty)

    def network(self, penalty: float, rows: int) -> Estimator:
        return BPSurvival(l2=penalty / rows, horizon=self.horizon, **TUNED_NETWORK)

    def predict(self, estimator: Estimator, X: Floats) -> Floats:
        return np.asarray(estimator.predict_survival(X, self.times))

    def loss_of(self, y: Floats) -> Loss:
        return survival_metrics.brier_over_time(y, self.times)

    def main_score(self, y: Floats, prediction: Floats, folds: Ints) -> Estimate:
        return survival_metrics.harrell_c(y, -prediction[:, -1], folds)

    def other_scores(self, y: Floats, prediction: Floats, folds: Ints) -> dict[str, Estimate]:
        events, risk = survival_metrics.events_by(y, self.horizon), self.headline(prediction)
        return {
            "uno_c": survival_metrics.uno_c(y, risk, self.horizon, folds),
            "horizon_auc": risk_metrics.auc(events, risk, folds),
            "integrated_brier": mean(self.loss_of(y)(prediction)),
            **risk_metrics.calibration_and_benefit(events, risk),
        }

    def observed(self, y: Floats) -> tuple[Floats, Floats]:
        events = survival_metrics.events_by(y, self.horizon)
        return events.happened.astype(float), events.weight

    def headline(self, prediction: Floats) -> Floats:
        return 1 - prediction[:, -1]
