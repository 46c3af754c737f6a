"""From a hazard model for each cause to the cumulative incidence of the event."""

from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.cox import RidgeCox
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

    def __init__(self, hazard: Any, horizon: float, random_state: int | None = None) -> None:
        self.hazard, self.horizon, self.random_state = hazard, horizon, random_state

    @classmethod
    def of(cls, causes: list[Any], horizon: float) -> Self:
        """From models that are fitted already."""
        hazards = cls(None, horizon)
        hazards.causes_ = causes
        return hazards

    def fit(self, X: Floats, y: Floats) -> Self:
        time, status = np.minimum(y[:, 0], self.horizon), np.where(y[:, 0] <= self.horizon, y[:, 1], CENSORED)
        causes = (EVENT, COMPETING) if COMPETING in status else (EVENT,)
        self.causes_ = [self._fit_cause(X, np.column_stack([time, status == cause])) for cause in causes]
        return self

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

    def _fit_cause(self, X: Floats, y: Floats) -> Any:
        if y[:, 1].sum() < FEWEST_PATIENTS or not y[:, 0].any():  # too little to tell one patient from another
            return RidgeCox().fit(np.zeros_like(X), y)
        model = copy(self.hazard)
        model.random_state = self.random_state
        return model.fit(X, y)

    def _survivals(self, X: Floats) -> Floats:
        return np.array([cause.predict_survival(X, time_grid(self.horizon)) for cause in self.causes_])
