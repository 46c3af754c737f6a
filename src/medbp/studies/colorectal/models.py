"""The models of the paper's comparisons. Each fits an outcome array and predicts (n, 2): a time, then a risk."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from medbp.cohort import Cohort
from medbp.evaluation.cox import RidgeCox
from medbp.evaluation.hazards import CauseHazards
from medbp.evaluation.models import Recipe
from medbp.evaluation.preparation import Preparation
from medbp.evaluation.ridge import regression_path
from medbp.evaluation.saved_network import Unpacked
from medbp.evaluation.survival_metrics import restricted_mean
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats
from medbp.network.training import TRAINERS
from medbp.papers.settings import varied
from medbp.studies.colorectal.cleaning import Cleaning
from medbp.studies.colorectal.records import DEATH, RECURRED, RECURRENCE, TIME, outcomes

SMALL_RIDGE = 0.01  # keeps a regression finite when a column is constant or separates the outcomes


class PaperNetwork(BaseEstimator):
    """Two linear outputs: the time observed, scaled to [0, 1], and 0 or 1 for recurrence. Censoring is ignored."""

    def __init__(self, network: Estimator) -> None:
        self.network = network

    def variant(self, **settings: Any) -> PaperNetwork:
        return PaperNetwork(varied(self.network, **settings))

    def plain(self) -> PaperNetwork:
        """Without the three refinements of the paper's section 1.3."""
        return self.variant(l2=0, start="uniform", search_evaluations=None, validation_fraction=0)

    def variants(self) -> dict[str, PaperNetwork]:
        """Without each refinement in turn, and without all. An L1 penalty replaces L2 if the trainer can take one."""
        l1 = {"l1": self.variant(l1=self.network.l2, l2=0)} if TRAINERS[self.network.trainer].takes_l1 else {}
        return l1 | {
            "no_penalty": self.variant(l2=0),
            "random_start": self.variant(start="uniform", search_evaluations=None),
            "no_validation": self.variant(validation_fraction=0),
            "plain": self.plain(),
        }

    def fit(self, X: Floats, y: Floats) -> Self:
        targets = y[:, [TIME, RECURRED]]
        self.least_, self.span_ = np.array([targets[:, 0].min(), 0]), np.array([np.ptp(targets[:, 0]) or 1, 1])
        self.network_ = clone(self.network).fit(X, (targets - self.least_) / self.span_)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(self.least_ + self.span_ * self.network_.predict(X))

    def in_own_units(self) -> dict[str, Any]:
        """The stored network, with the scaling of time folded into its last layer: the least time is a patient's."""
        stored: dict[str, Any] = self.network_.to_dict()
        last = stored["layers"][-1]
        last["weights"] = (self.span_[:, np.newaxis] * last["weights"]).tolist()
        last["biases"] = (self.least_ + self.span_ * last["biases"]).tolist()
        return stored


class PaperCurves(BaseEstimator):
    """The paper's network has no survival curve. This lends it one, by a Cox fit to its training predictions.

    `y` is an outcome array, followed by the time and status of the endpoint that is predicted. `event` is what the
    second output stands for.
    """

    def __init__(
        self, model: PaperNetwork, horizon: float, recurrence: bool = False, event: str = "recurrence"
    ) -> None:
        self.model, self.horizon, self.recurrence, self.event = model, horizon, recurrence, event

    def fit(self, X: Floats, y: Floats) -> Self:
        both_known = ~np.isnan(y).any(axis=1)
        self.model_ = clone(self.model).fit(X[both_known], y[both_known])
        self.mean_, self.deviation_ = self._output(X).mean(), self._output(X).std() or 1.0
        self.cox_ = CauseHazards(RidgeCox(SMALL_RIDGE), self.horizon).fit(self._score(X), y[:, -2:])
        return self

    def predict_incidence(self, X: Floats) -> Floats:
        return self.cox_.predict_incidence(self._score(X))

    def unpacked(self) -> Unpacked:
        """For model.json. The network's own outputs are given once, with the first endpoint."""
        score = Preparation(columns=[int(self.recurrence)], limits=[], centre=[self.mean_], scale=[self.deviation_])
        outputs = {} if self.recurrence else {"time": 0.0, f"{self.event}_score": None}
        return Unpacked(self.cox_, self.model_.in_own_units(), score, outputs)

    def _score(self, X: Floats) -> Floats:
        return np.asarray((self._output(X) - self.mean_) / self.deviation_)

    def _output(self, X: Floats) -> Floats:
        return np.asarray(self.model_.predict(X)[:, [int(self.recurrence)]])


def paper_recipe(cleaning: Cleaning, network: PaperNetwork, cohort: Cohort, endpoint: Cohort) -> Recipe:
    """The paper's network for the validated arm. `endpoint` is the cohort itself, or its recurrence."""
    event = "recurrence" if cohort.recurrence else "death"
    curves = PaperCurves(network, float(endpoint.spec.outcome.horizon or np.nan), endpoint is not cohort, event)
    return Recipe(cleaning, curves, target=np.column_stack([outcomes(cohort, endpoint), endpoint.y]))


class Cox(BaseEstimator):
    """One fit for each endpoint: the mean life up to `limit`, and the risk of recurrence.

    It is judged on recurrence at any time, so its risk runs to the median follow-up of those without one.
    """

    def __init__(self, limit: float) -> None:
        self.limit = limit

    def fit(self, X: Floats, y: Floats) -> Self:
        self.death_ = RidgeCox(SMALL_RIDGE).fit(X, y[:, DEATH])
        self.recurrence_ = RidgeCox(SMALL_RIDGE).fit(X, y[:, RECURRENCE])
        time, recurred = y[:, RECURRENCE].T
        self.horizon_ = time.max() if recurred.all() else np.median(time[recurred == 0])
        return self

    def predict(self, X: Floats) -> Floats:
        times = np.linspace(0, self.limit, 101)[1:]
        months = restricted_mean(self.death_.predict_survival(X, times), times)
        return np.column_stack([months, 1 - self.recurrence_.predict_survival(X, np.array([self.horizon_]))])


class Logistic(BaseEstimator):
    """Logistic regression for recurrence. It has no time to give, so linear regression gives that."""

    def fit(self, X: Floats, y: Floats) -> Self:
        self.means_, self.months_ = X.mean(axis=0), y[:, TIME].mean()
        self.time_ = regression_path(X - self.means_, y[:, TIME] - self.months_, logistic=False)(SMALL_RIDGE, None)
        self.risk_ = regression_path(X - self.means_, y[:, RECURRED], logistic=True)(SMALL_RIDGE, None)
        return self

    def predict(self, X: Floats) -> Floats:
        centred = X - self.means_
        return np.column_stack([self.months_ + self.time_.predict(centred), self.risk_.predict(centred)])


class NoPredictors(BaseEstimator):
    """The mean time, and the share with recurrence."""

    def fit(self, X: Floats, y: Floats) -> Self:
        self.means_ = y[:, [TIME, RECURRED]].mean(axis=0)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.tile(self.means_, (len(X), 1))
