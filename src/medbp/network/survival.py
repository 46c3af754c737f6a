"""A back-propagation network that predicts a survival curve from censored follow-up."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import exprel
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from medbp.network import intervals
from medbp.network.base import BPEstimator, Problem
from medbp.network.compiling import Array
from medbp.network.layers import Layer
from medbp.network.losses import POISSON
from medbp.network.options import check_number
from medbp.network.pairs import weigh_later_rows

LEAST_EXPOSURE = 1e-6  # in expected events; without it an event at the start of an interval has an unbounded likelihood


@dataclass(eq=False, repr=False, kw_only=True)
class BPSurvival(BPEstimator):
    """A piecewise-exponential model: each output is the log hazard in one interval of follow-up.

    Every interval has a free baseline, and the hidden units' effects may change smoothly with time, so
    hazards need not be proportional. `horizon` is the time that predictions refer to unless they are given
    another, and an interval ends there; None means the median follow-up, rounded.
    """

    horizon: float | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """`y` has the columns [time, event 0/1], or is a structured array as scikit-survival makes."""
        inputs = validate_data(self, X, dtype=np.float64)
        follow_up = np.column_stack(intervals.time_and_event(y))
        check_consistent_length(inputs, follow_up)
        return self._fit(inputs, follow_up)

    def _problem(self, y: Array) -> Problem:
        time, event = y.T
        if not event.any() or not time.any():
            raise ValueError("A survival model needs at least one event and some follow-up time.")
        horizon = intervals.rounded(float(np.median(time[time > 0]))) if self.horizon is None else self.horizon
        check_number("horizon", horizon, positive=True)
        self.horizon_ = float(horizon)
        self.interval_starts_ = starts = intervals.interval_starts(time, event, self.horizon)
        time = intervals.untied(time, event)

        # Train relative to each interval's crude rate, so that the unit of time does not matter.
        events, exposures = (
            intervals.events_by_interval(time, event, starts),
            intervals.exposures(time, starts),
        )
        rates = events.sum(axis=0) / exposures.sum(axis=0)
        targets = np.hstack([events, np.maximum(exposures * rates, LEAST_EXPOSURE * events)])
        basis = intervals.time_basis(len(starts))
        return Problem(
            targets, len(starts), POISSON, event, basis, lambda top: Layer(top.weights, top.biases + np.log(rates))
        )

    def predict_survival(self, X: ArrayLike, times: ArrayLike) -> Array:
        """The probability of no event by each time, of shape (rows, times)."""
        return np.exp(-self._cumulative_hazard(X, times))

    def predict_risk(self, X: ArrayLike, horizon: float | None = None) -> Array:
        """The probability of an event by the horizon."""
        return -np.expm1(-self._cumulative_hazard(X, self._horizon(horizon))[:, 0])

    def predict_restricted_mean(self, X: ArrayLike, horizon: float | None = None) -> Array:
        """The expected event-free time up to the horizon: the area under the survival curve."""
        spans = intervals.exposures(np.array([self._horizon(horizon)]), self.interval_starts_)
        within = self._hazards(X) * spans
        before = np.pad(within[:, :-1], [(0, 0), (1, 0)]).cumsum(axis=1)
        return np.asarray((np.exp(-before) * spans * exprel(-within)).sum(axis=1))

    def predict(self, X: ArrayLike) -> Array:
        """A risk score, higher for an earlier event: the cumulative hazard at the horizon."""
        return self._cumulative_hazard(X, self._horizon(None))[:, 0]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Harrell's C of `predict`. Tied scores count a half."""
        time, event = intervals.time_and_event(y)
        check_consistent_length(X, time)
        stage = 2 * np.unique(time, return_inverse=True)[1] - event  # one censored at an event's time outlived it
        rank = np.unique(self.predict(X), return_inverse=True)[1]
        lower, later = weigh_later_rows(stage, np.argsort(-stage), rank, np.ones(len(time)))
        return float(lower @ event / (later @ event))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "interval_starts": self.interval_starts_.tolist(),
            "horizon": self.horizon_,
        }

    def _restore(self, saved: dict[str, Any]) -> None:
        super()._restore(saved)
        check_number("horizon", saved["horizon"], positive=True)
        self.horizon = self.horizon_ = float(saved["horizon"])
        self.interval_starts_ = starts = intervals.checked_times(saved["interval_starts"])
        if len(starts) != self.n_outputs_ or starts[0] != 0 or (np.diff(starts) <= 0).any():
            raise ValueError(f"interval_starts must be {self.n_outputs_} times that rise from 0.")

    def _horizon(self, horizon: float | None) -> float:
        check_is_fitted(self)
        if horizon is None:
            return self.horizon_
        check_number("horizon", horizon, positive=True)
        return float(horizon)

    def _hazards(self, X: ArrayLike) -> Array:
        return np.exp(np.minimum(self.outputs(X), 300.0))  # certain death, short of overflow

    def _cumulative_hazard(self, X: ArrayLike, times: ArrayLike) -> Array:
        hazards = self._hazards(X)
        spans = intervals.exposures(intervals.checked_times(times), self.interval_starts_)
        return np.asarray(np.einsum("ri,ti->rt", hazards, spans))
