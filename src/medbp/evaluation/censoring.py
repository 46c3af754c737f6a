"""Weights by which patients who were followed stand in for those who were censored.

Censoring may depend on the inputs. A Cox model for it gives each patient a relative hazard of being censored, which
travels as a third column of `y`. Without that column the weights are Kaplan-Meier's.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from medbp.evaluation.cox import RidgeCox, score_tests
from medbp.evaluation.hazards import CENSORED, EVENT, STEPS, time_grid
from medbp.evaluation.preparation import Preparation
from medbp.metrics.arrays import Floats, Ints, Mask
from medbp.metrics.estimate import Estimate, mean
from medbp.metrics.risk_metrics import Events

SCREENING_P = 0.1  # shared among the columns: one that censoring does not depend on only adds noise
PENALTY = 1.0
MOST_WEIGHT = 20  # times that of a typical patient


def fit_censoring(X: Floats, y: Floats, groups: Ints, horizon: float) -> Callable[[Floats], Floats]:
    """A function from any patients' inputs to their relative hazard of being censored before the horizon."""
    lost = np.column_stack([np.minimum(y[:, 0], horizon), (y[:, 1] == CENSORED) & (y[:, 0] < horizon)])
    preparation = Preparation.fit(X, groups, bends=True)
    prepared = preparation.transform(X)
    related = np.abs(score_tests(prepared, lost)) > -special.ndtri(SCREENING_P / 2 / prepared.shape[1])
    coefficients = RidgeCox(PENALTY).fit(prepared[:, related], lost).coef_
    return lambda inputs: np.exp(np.clip(preparation.transform(inputs)[:, related] @ coefficients, -30, 30))


class FollowUp:
    """Aalen and Johansen's estimate, with each patient at risk weighted by how unlikely they were to be still there.

    Weights are shared out anew at each time, so they stay sound where some patients, such as the latest to enrol,
    cannot reach the horizon. At a tie, events come before censoring.

    `ended[i]` is the weight of row i's event, of either kind, and 0 if it had none by the horizon.
    `relative[k, i]` is its weight while at risk in step k of the time grid, up to a factor common to all.
    """

    def __init__(self, y: Floats, horizon: float) -> None:
        self.times = time_grid(horizon)
        self.time, self.status = np.minimum(y[:, 0], horizon), np.where(y[:, 0] <= horizon, y[:, 1], CENSORED)
        self.step = np.searchsorted(self.times, self.time)
        self._distinct, self._index = np.unique(self.time, return_inverse=True)
        self._censoring = y[:, 2] if y.shape[1] > 2 else np.ones(len(y))
        self._lost = (self.status == CENSORED) & (self.time < horizon)
        self._exposed = np.maximum(self._still_followed(np.ones(len(y))), 1)
        self._lost_share = self._per_time(self._lost) / self._exposed

        self.relative = self._relative_at(self.times - self.times[0] / 2)
        own = self.relative[self.step, np.arange(len(y))] * (self.status != CENSORED)
        at_risk = np.empty(len(self._distinct))
        for step, weights in enumerate(self.relative):
            here = np.searchsorted(self.times, self._distinct) == step
            at_risk[here] = _from_each_on(self._per_time(weights))[here]
        self._event_free = np.append(1, np.cumprod(np.maximum(1 - self._per_time(own) / at_risk, 0)))
        self.ended = len(y) * own * (self._event_free[:-1] / at_risk)[self._index]

    def events(self, step: int = STEPS - 1) -> Events:
        """The event by the end of a step. If nobody was followed so far, nothing is known, and no row has weight."""
        weight = self.weights(step)
        return Events(self.happened(step), weight * np.isclose(weight.mean(), 1))

    def happened(self, step: int = STEPS - 1) -> Mask:
        return np.asarray((self.status == EVENT) & (self.step <= step))

    def weights(self, step: int) -> Floats:
        """Of the rows whose state at the end of the step is known."""
        end = self.times[step : step + 1]
        over = (self.status != CENSORED) & (self.step <= step)
        remaining = self._relative_at(end)[0] * (~over & (self.time >= end))
        share = self._event_free[np.searchsorted(self._distinct, end[0], side="right")]
        return np.asarray(self.ended * over + len(over) * share * remaining / (remaining.sum() or 1))

    def incidence(self, step: int = STEPS - 1) -> Estimate:
        """The cumulative incidence. Like Greenwood's formula, its influences allow for estimating the weights."""
        events = self.events(step)
        estimate = mean(events.happened, events.weight)
        before = self._distinct < self.times[step]
        passed_on = before * self._still_followed(estimate.influence) / self._exposed
        expected = np.cumsum(passed_on * self._lost_share)[self._index]
        expected -= (passed_on * self._lost_share)[self._index] * (self.status != CENSORED)
        return replace(estimate, influence=estimate.influence + self._lost * passed_on[self._index] - expected)

    def _relative_at(self, times: Floats) -> Floats:
        """One over each row's chance of being uncensored until each time, against that of a typical row."""
        relative = self._censoring
        mean_relative = np.maximum(self._still_followed(relative) / self._exposed, relative.min())
        typical = -np.log1p(-np.minimum(self._lost_share, 1 - 1e-9))
        before = np.searchsorted(self._distinct, times)
        own, usual = (np.append(0, np.cumsum(hazard))[before, None] for hazard in (typical / mean_relative, typical))
        return np.asarray(np.exp(np.clip(own * relative - usual, -np.log(1e6), np.log(MOST_WEIGHT))))

    def _still_followed(self, values: Floats) -> Floats:
        """At each distinct time, the sum over those who could be censored then."""
        return _from_each_on(self._per_time(values)) - self._per_time(values * (self.status != CENSORED))

    def _per_time(self, values: Floats | Mask) -> Floats:
        return np.asarray(np.bincount(self._index, values), dtype=float)


def _from_each_on(values: Floats) -> Floats:
    return np.cumsum(values[::-1])[::-1]
