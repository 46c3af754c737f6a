"""Ridge Cox regression, for prediction. Hazard ratios and their tests are in unpenalised.py."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from medbp.evaluation.ridge import RidgePath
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

    def fit(self, X: Floats, y: Floats) -> Self:
        fitted = cox_path(X, y)(self.penalty, None)
        self.coef_, self.times_, self.cumulative_hazard_ = fitted.coef_, fitted.times_, fitted.cumulative_hazard_
        return self

    def baseline_hazard(self, times: Floats) -> Floats:
        """The cumulative hazard at each time for inputs of zero."""
        return np.asarray(np.append(0, self.cumulative_hazard_)[np.searchsorted(self.times_, times, side="right")])

    def predict_survival(self, X: Floats, times: Floats) -> Floats:
        return np.asarray(np.exp(-np.outer(_relative_hazard(X @ self.coef_), self.baseline_hazard(times))))


def cox_path(X: Floats, y: Floats) -> Callable[[float, object], RidgeCox]:
    risk_sets = _RiskSets(y)
    path = RidgePath(partial(_PartialLikelihood, risk_sets), X, curvature=max(y[:, 1].sum(), 1) / len(y))

    def fitted(penalty: float, _: object) -> RidgeCox:
        cox = RidgeCox(penalty)
        cox.coef_, cox.times_ = path(penalty)[0], risk_sets.times
        cox.cumulative_hazard_ = np.cumsum(risk_sets.hazard(_relative_hazard(X @ cox.coef_)))
        return cox

    return fitted


def score_tests(X: Floats, y: Floats) -> Floats:
    """For each centred column alone, about the z of its log-rank test: its sum of martingale residuals."""
    residuals = -_RiskSets(y).loss_and_slope(np.zeros(len(y)))[1]
    expected = y[:, 1] - residuals
    centred = X - expected @ X / max(expected.sum(), 1)
    return np.asarray(residuals @ X / np.sqrt(np.maximum((expected + y[:, 1]) / 2 @ centred**2, 1e-9)))


def _relative_hazard(score: Floats) -> Floats:
    return np.asarray(np.exp(score.clip(-200, 200)))


class _RiskSets:
    """Who is at risk at each distinct time, arranged so that one likelihood costs O(n)."""

    def __init__(self, y: Floats) -> None:
        self.times, self.index = np.unique(y[:, 0], return_inverse=True)
        self.event = y[:, 1]
        self.event_index = np.sort(self.index[self.event == 1])
        # Efron: the k-th of d tied events sees a risk set from which k / d of the tied have left.
        place = np.arange(len(self.event_index)) - np.searchsorted(self.event_index, self.event_index)
        self.left = place / np.bincount(self.event_index)[self.event_index]

    def hazard(self, relative: Floats) -> Floats:
        return self._per_time(1 / self._at_risk(relative))

    def loss_and_slope(self, score: Floats) -> tuple[float, Floats]:
        """Minus the log partial likelihood, and its derivative in each row's score."""
        relative = _relative_hazard(score)
        at_risk = self._at_risk(relative)
        exposure = np.cumsum(self._per_time(1 / at_risk))[self.index]
        exposure -= self.event * self._per_time(self.left / at_risk)[self.index]
        return float(np.log(at_risk).sum() - self.event @ np.log(relative)), relative * exposure - self.event

    def _at_risk(self, relative: Floats) -> Floats:
        remaining = np.cumsum(np.bincount(self.index, relative)[::-1])[::-1]
        failing = np.bincount(self.index, relative * self.event)
        return np.asarray(remaining[self.event_index] - self.left * failing[self.event_index])

    def _per_time(self, per_event: Floats) -> Floats:
        return np.asarray(np.bincount(self.event_index, per_event, len(self.times)), dtype=float)


class _PartialLikelihood(Landscape):
    def __init__(self, risk_sets: _RiskSets, X: Floats) -> None:
        self.risk_sets, self.X, self.rows, self.penalised = risk_sets, X, len(X), np.ones(X.shape[1])

    def at(self, weights: Floats) -> Point:
        loss, slope = self.risk_sets.loss_and_slope(self.X @ weights)
        rows, pull = self.rows, self.l2 * weights
        return Point(weights, loss / rows + float(pull @ weights), slope @ self.X / rows + 2 * pull)
