"""From a hazard model for each cause to the cumulative incidence of the event."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.cox import RidgeCox
from medbp.evaluation.ridge import Path
from medbp.metrics.arrays import Floats

CENSORED, EVENT, COMPETING = range(3)
STEPS = 20


def time_grid(horizon: float) -> Floats:
    return np.linspace(0, horizon, STEPS + 1)[1:]


class CauseHazards(BaseEstimator):
    """A copy of `hazard` for the event and another for the competing event, each with the other as censoring.

    Follow-up is cut at the horizon, so that no model is judged on one period and trained on another.
    Predictions are (n, STEPS), at `time_grid(horizon)`.
    """

    def __init__(self, hazard: Any, horizon: float) -> None:
        self.hazard, self.horizon = hazard, horizon

    @classmethod
    def of(cls, causes: list[Any], horizon: float) -> Self:
        """From models that are fitted already."""
        hazards = cls(None, horizon)
        hazards.causes_ = causes
        return hazards

    def fit(self, X: Floats, y: Floats) -> Self:
        self.causes_ = [_crude(X, each) or copy(self.hazard).fit(X, each) for each in _by_cause(y, self.horizon)]
        return self

    @classmethod
    def path(
        cls, hazard_path: Callable[[Floats, Floats], Path], X: Floats, y: Floats, horizon: float
    ) -> Callable[[float, np.random.Generator], Self]:
        causes = [_crude(X, each) or hazard_path(X, each) for each in _by_cause(y, horizon)]
        return lambda penalty, rng: cls.of([each(penalty, rng) if callable(each) else each for each in causes], horizon)

    def predict_incidence(self, X: Floats) -> Floats:
        """Those who leave in each step are shared between the causes in proportion to their hazards."""
        survivals = self._survivals(X)
        if len(survivals) == 1:
            return np.asarray(1 - survivals[0])
        hazards = np.diff(-np.log(np.maximum(survivals, 1e-300)), prepend=0)
        share = hazards[0] / np.maximum(hazards.sum(axis=0), 1e-300)
        return np.asarray(np.cumsum(-np.diff(survivals.prod(axis=0), prepend=1) * share, axis=1))

    def predict_event_free(self, X: Floats) -> Floats:
        """The chance of neither event."""
        return np.asarray(self._survivals(X).prod(axis=0))

    def _survivals(self, X: Floats) -> Floats:
        return np.array([cause.predict_survival(X, time_grid(self.horizon)) for cause in self.causes_])


def _by_cause(y: Floats, horizon: float) -> list[Floats]:
    time, status = np.minimum(y[:, 0], horizon), np.where(y[:, 0] <= horizon, y[:, 1], CENSORED)
    causes = (EVENT, COMPETING) if COMPETING in status else (EVENT,)
    return [np.column_stack([time, status == cause]) for cause in causes]


def _crude(X: Floats, y: Floats) -> RidgeCox | None:
    """One curve for everyone, if there is too little to tell one patient from another."""
    return RidgeCox().fit(np.zeros_like(X), y) if y[:, 1].sum() < FEWEST_PATIENTS or not y[:, 0].any() else None
