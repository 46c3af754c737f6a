"""What every kind of outcome must supply."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from medbp.evaluation.ridge import Path, Regression
from medbp.evaluation.stored import Linear
from medbp.evaluation.unpenalised import Fit
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.estimate import Estimate
from medbp.metrics.risk_metrics import Events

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
RANK_MARGIN = 0.02  # of an AUC or a C


@dataclass(frozen=True)
class Coding:
    """Between the outcome and the scale on which estimators work. This one changes nothing."""

    def fit(self, y: Floats) -> Self:
        return self

    def encode(self, y: Floats) -> Floats:
        return y

    def decode(self, outputs: Floats) -> Floats:
        return outputs

    def corrected(self, y: Floats, held_out: Floats) -> Self:
        """With what the errors of the inner folds teach."""
        return self

    def mean_factor(self, X: Floats, y: Floats, predict: Callable[[Floats], Floats]) -> Regression | None:
        """Any regression on the prepared inputs by which a predicted mean must be multiplied."""
        return None


class Task(ABC):
    """A kind of outcome. A penalty multiplies the sum of squared weights, against the summed loss."""

    metric: ClassVar[str]  # the one that decides the winner
    higher_is_better: ClassVar[bool] = True
    regression_name: ClassVar[str]
    loss_name: ClassVar[str]
    effect_name: ClassVar[str]
    effect_is_ratio: ClassVar[bool] = True
    one_row_each: ClassVar[bool] = False  # its unpenalised regression cannot allow for a patient's several rows
    has_prediction_interval: ClassVar[bool] = False  # it comes from the inner folds, so every model needs them
    outcome_columns: ClassVar[tuple[str, ...]] = ("outcome",)  # the names of those of `y`

    @classmethod
    def of(cls, horizon: float | None, unit: str | None) -> Self:
        return cls()

    @abstractmethod
    def strata(self, y: Floats) -> Floats:
        """What the folds keep in balance."""

    @abstractmethod
    def baseline(self) -> Estimator:
        """The model without predictors."""

    @abstractmethod
    def regression(self, X: Floats, y: Floats) -> Path: ...

    @abstractmethod
    def network(self, X: Floats, y: Floats) -> Path: ...

    @abstractmethod
    def boosting(self) -> Estimator: ...

    @abstractmethod
    def unpenalised(self, X: Floats, y: Floats, groups: Ints) -> Fit: ...

    @abstractmethod
    def restored(self, linear: Linear) -> Estimator:
        """The inverse of `stored`."""

    @abstractmethod
    def effective_size(self, y: Floats) -> float:
        """The count that limits how many coefficients can be estimated."""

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
    def observed(self, y: Floats, headline: Floats) -> Estimate:
        """What happened in these rows, to set beside the mean of their `headline`."""

    def stored(self, regression: Estimator) -> Linear:
        return Linear(coefficients=regression.coef_.tolist(), intercept=regression.intercept_)

    def parts(self, estimator: Estimator) -> list[Estimator]:
        """The regressions or networks that make up a fitted estimator."""
        return [estimator]

    def from_parts(self, parts: list[Estimator]) -> Estimator:
        return parts[0]

    def columns(self, prediction: Floats) -> pd.DataFrame:
        """A prediction as it is written to a file."""
        return pd.DataFrame({"risk": self.headline(prediction)})

    def for_imputing(self, y: Floats) -> Floats:
        """The outcome as columns that help to predict a missing input."""
        return y[:, np.newaxis]

    def timed(self, what: str) -> str:
        """The name of a score, with any horizon."""
        return what

    def within(self, what: str) -> str:
        """The name of an event or its risk, with any horizon."""
        return what

    def adopt(self, estimator: Estimator) -> Estimator:
        """A user's own estimator, in the form that `predict` needs."""
        return estimator

    def events(self, y: Floats) -> Events:
        """The yes/no event that a risk predicts."""
        return Events.observed(y)

    def headline(self, prediction: Floats) -> Floats:
        """The prediction as one number a row."""
        return prediction

    def best_guess(self, prediction: Floats) -> Floats:
        """The one number a row by which the main metric judges."""
        return self.headline(prediction)

    def codings(self, y: Floats, tuned: bool) -> list[Coding]:
        """Those among which the inner folds choose."""
        return [Coding()]

    def for_scoring(self, X: Floats, y: Floats, groups: Ints) -> Callable[[Floats, Floats], Floats]:
        """Learn from these rows whatever the scores need beside `y`. The result adds it to any rows' X and y."""
        return lambda _, outcome: outcome

    def collapsed(self, prediction: Floats) -> bool:
        """Too strong a penalty sets a network's weights to zero, and it then ranks patients by rounding error."""
        risk = self.headline(prediction)
        return bool(np.ptp(risk) <= 0.002 * risk.mean())

    def margin(self, regression_score: float) -> float:
        """The largest difference in the main metric that is too small to matter."""
        return RANK_MARGIN
