"""Ridge Cox regression, for prediction. Hazard ratios and their tests are in unpenalised.py."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from medbp.evaluation.ridge import RidgePath
from medbp.evaluation.risk_sets import RiskSets, relative_hazard
from medbp.metrics.arrays import Floats
from medbp.network.objective import Landscape, Point


class RidgeCox(BaseEstimator):
    """Minimises minus the log partial likelihood (Efron's ties) plus `penalty` * sum(coef ** 2).

    `y` is (n, 2), time then event. Inputs should be standardised. With no inputs it gives the
    Nelson-Aalen curve, the same for everyone.
    """

    coef_: Floats
    times_: Floats
    cumulative_hazard_: Floats

    def __init__(self, penalty: float = 0.0) -> None:
        self.penalty = penalty

    @classmethod
    def of(cls, coefficients: Floats, times: Floats, cumulative_hazard: Floats) -> Self:
        """From values that are fitted already."""
        cox = cls()
        cox.coef_, cox.times_, cox.cumulative_hazard_ = coefficients, times, cumulative_hazard
        return cox

    def fit(self, X: Floats, y: Floats) -> Self:
        fitted = cox_path(X, y)(self.penalty, None)
        self.coef_, self.times_, self.cumulative_hazard_ = fitted.coef_, fitted.times_, fitted.cumulative_hazard_
        return self

    def baseline_hazard(self, times: Floats) -> Floats:
        """The cumulative hazard at each time for inputs of zero."""
        return np.asarray(np.append(0, self.cumulative_hazard_)[np.searchsorted(self.times_, times, side="right")])

    def predict_survival(self, X: Floats, times: Floats) -> Floats:
        return np.asarray(np.exp(-np.outer(relative_hazard(X @ self.coef_), self.baseline_hazard(times))))


def cox_path(X: Floats, y: Floats) -> Callable[[float, object], RidgeCox]:
    risk_sets = RiskSets(y)
    path = RidgePath(partial(_PartialLikelihood, risk_sets), X, curvature=max(y[:, 1].sum(), 1) / len(y))

    def fitted(penalty: float, _: object) -> RidgeCox:
        coefficients = path(penalty)[0]
        hazard = risk_sets.hazard(relative_hazard(X @ coefficients))
        return RidgeCox.of(coefficients, risk_sets.times, np.cumsum(hazard))

    return fitted


def score_tests(X: Floats, y: Floats) -> Floats:
    """For each centred column alone, about the z of its log-rank test: its sum of martingale residuals."""
    expected = RiskSets(y).loss_and_expected(np.ones(len(y)))[1]
    residuals = y[:, 1] - expected
    centred = X - expected @ X / max(expected.sum(), 1)
    return np.asarray(residuals @ X / np.sqrt(np.maximum((expected + y[:, 1]) / 2 @ centred**2, 1e-9)))


class _PartialLikelihood(Landscape):
    def __init__(self, risk_sets: RiskSets, X: Floats) -> None:
        self.risk_sets, self.X, self.rows, self.penalised = risk_sets, X, len(X), np.ones(X.shape[1])

    def at(self, weights: Floats) -> Point:
        loss, expected = self.risk_sets.loss_and_expected(relative_hazard(self.X @ weights))
        rows, pull, slope = self.rows, self.l2 * weights, expected - self.risk_sets.event
        return Point(weights, loss / rows + float(pull @ weights), slope @ self.X / rows + 2 * pull)
