"""Gradient-boosted trees for each kind of outcome. A fifth of the training rows decides when to stop adding trees."""

from typing import Any, Self

import numpy as np
import sklearn  # its submodules load on first use, so `medbp predict` starts without them
from sklearn.base import BaseEstimator

from medbp.evaluation.cox import RidgeCox
from medbp.metrics.arrays import Floats

TREES: dict[str, Any] = {
    "max_depth": 3,
    "learning_rate": 0.1,
    "max_iter": 300,
    "min_samples_leaf": 10,
    "l2_regularization": 1.0,
    "max_bins": 64,
    "early_stopping": True,
    "validation_fraction": 0.2,
}


class _Boosted(BaseEstimator):
    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def _trees(self, loss: str) -> Any:
        kind = "Classifier" if loss == "log_loss" else "Regressor"
        return getattr(sklearn.ensemble, f"HistGradientBoosting{kind}")(
            loss=loss, random_state=self.random_state, **TREES
        )


class BoostedRisk(_Boosted):
    def fit(self, X: Floats, y: Floats) -> Self:
        self.trees_ = self._trees("log_loss").fit(X, y)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(self.trees_.predict_proba(X)[:, 1])


class BoostedAmount(_Boosted):
    """The median, and the mean as a fixed multiple of it."""

    def fit(self, X: Floats, y: Floats) -> Self:
        self.trees_ = self._trees("absolute_error").fit(X, y)
        self.to_mean_ = y.mean() / (self.trees_.predict(X).mean() or 1)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.outer(self.trees_.predict(X), [1, self.to_mean_])


class BoostedHazard(_Boosted):
    """Proportional hazards as Poisson regression, with each patient exposed to the cohort's cumulative hazard."""

    def fit(self, X: Floats, y: Floats) -> Self:
        self.average_ = RidgeCox().fit(X[:, :0], y)
        exposure = np.maximum(self.average_.baseline_hazard(y[:, 0]), 1e-9)
        self.trees_ = self._trees("poisson").fit(X, y[:, 1] / exposure, sample_weight=exposure / exposure.mean())
        return self

    def predict_survival(self, X: Floats, times: Floats) -> Floats:
        return np.asarray(np.exp(-np.outer(self.trees_.predict(X), self.average_.baseline_hazard(times))))
