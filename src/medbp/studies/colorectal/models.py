"""The models of the paper's comparisons. Each fits an outcome array and predicts (n, 2): a time, then a risk."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from medbp.cohort import Cohort
from medbp.evaluation.coefficients import regression_table
from medbp.evaluation.cox import RidgeCox
from medbp.evaluation.hazards import CauseHazards
from medbp.evaluation.models import Recipe
from medbp.evaluation.survival_metrics import restricted_mean
from medbp.evaluation.tasks import Estimator, Survival
from medbp.metrics.arrays import Floats
from medbp.studies.colorectal.records import DEATH, RECURRED, RECURRENCE, TIME, outcomes

FAINT_RIDGE = 0.01  # keeps a Cox fit finite when a column is constant or separates
SCREENING_P = 0.05
STACKING_FOLDS = 3


class PaperNetwork(BaseEstimator):
    """Two linear outputs: the time observed, scaled to [0, 1], and 0 or 1 for recurrence. Censoring is ignored."""

    def __init__(self, network: Estimator) -> None:
        self.network = network

    def variant(self, **settings: Any) -> "PaperNetwork":
        return PaperNetwork(clone(self.network).set_params(**settings))

    def fit(self, X: Floats, y: Floats) -> Self:
        self.scaler_ = MinMaxScaler()
        self.network_ = clone(self.network).fit(X, self.scaler_.fit_transform(y[:, [TIME, RECURRED]]))
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(self.scaler_.inverse_transform(self.network_.predict(X)))


class PaperCurves(BaseEstimator):
    """The paper's network has no survival curve. This lends it one, by a Cox fit to its training predictions.

    `y` is an outcome array, followed by the time and status of the endpoint that is predicted.
    """

    def __init__(self, model: PaperNetwork, horizon: float, recurrence: bool = False) -> None:
        self.model, self.horizon, self.recurrence = model, horizon, recurrence

    def fit(self, X: Floats, y: Floats) -> Self:
        both_known = ~np.isnan(y).any(axis=1)
        self.model_ = clone(self.model).fit(X[both_known], y[both_known])
        self.scaler_ = StandardScaler()
        score = self.scaler_.fit_transform(self._output(X))
        self.cox_ = CauseHazards(RidgeCox(FAINT_RIDGE), self.horizon).fit(score, y[:, -2:])
        return self

    def predict_incidence(self, X: Floats) -> Floats:
        return self.cox_.predict_incidence(self.scaler_.transform(self._output(X)))

    def _output(self, X: Floats) -> Floats:
        return np.asarray(self.model_.predict(X)[:, [int(self.recurrence)]])


def paper_recipe(cleaning: Estimator, network: PaperNetwork, cohort: Cohort, endpoint: Cohort) -> Recipe:
    """The paper's network for the validated arm. `endpoint` is the cohort itself, or its recurrence."""
    curves = PaperCurves(network, float(endpoint.spec.outcome.horizon or np.nan), recurrence=endpoint is not cohort)
    return Recipe(cleaning, curves, target=np.column_stack([outcomes(cohort, endpoint), endpoint.y]))


class Cox(BaseEstimator):
    """One fit for each endpoint: the mean life up to `limit`, and the risk of recurrence.

    It is judged on recurrence at any time, so its risk runs to the median follow-up of those without one.
    If `screened`, each keeps only the columns with P < 0.05 in lifelines' fit to all of them.
    """

    def __init__(self, limit: float, screened: bool = False) -> None:
        self.limit, self.screened = limit, screened

    def fit(self, X: Floats, y: Floats) -> Self:
        self.death_ = self._fit(X, y[:, DEATH])
        same = np.array_equal(y[:, DEATH], y[:, RECURRENCE])
        self.recurrence_ = self.death_ if same else self._fit(X, y[:, RECURRENCE])
        time, recurred = y[:, RECURRENCE].T
        self.horizon_ = time.max() if recurred.all() else np.median(time[recurred == 0])
        return self

    def predict(self, X: Floats) -> Floats:
        times = np.linspace(0, self.limit, 101)[1:]
        months = restricted_mean(self.death_.predict_survival(X, times), times)
        return np.column_stack([months, 1 - self.recurrence_.predict_survival(X, np.array([self.horizon_]))])

    def _fit(self, X: Floats, y: Floats) -> RidgeCox:
        if self.screened:
            names = [str(column) for column in range(X.shape[1])]
            table = regression_table(Survival(self.limit), X, y, np.arange(len(y)), names).table
            X = X * (table.reindex(index=names, columns=["p"])["p"] < SCREENING_P).to_numpy()  # zeros get no weight
        return RidgeCox(FAINT_RIDGE).fit(X, y)


class Logistic(BaseEstimator):
    """Unpenalised logistic regression for recurrence. It has no time to give, so linear regression gives that."""

    def fit(self, X: Floats, y: Floats) -> Self:
        from statsmodels.genmod.families import Binomial
        from statsmodels.genmod.generalized_linear_model import GLM

        self.linear_ = LinearRegression().fit(X, y[:, TIME])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # under separation, the last of 25 iterations still classifies
            model = GLM(y[:, RECURRED], np.column_stack([np.ones(len(X)), X]), family=Binomial())
            self.coefficients_ = model.fit(maxiter=25).params
        return self

    def predict(self, X: Floats) -> Floats:
        return np.column_stack([self.linear_.predict(X), expit(self.coefficients_[0] + X @ self.coefficients_[1:])])


class NoPredictors(BaseEstimator):
    """The mean time, and the share with recurrence."""

    def fit(self, X: Floats, y: Floats) -> Self:
        self.means_ = y[:, [TIME, RECURRED]].mean(axis=0)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.tile(self.means_, (len(X), 1))


class ClassOnly(BaseEstimator):
    """A scikit-learn classifier of recurrence, with no time. Given too few of one class, it calls the other."""

    def __init__(self, classifier: Estimator) -> None:
        self.classifier = classifier

    def fit(self, X: Floats, y: Floats) -> Self:
        recurred = y[:, RECURRED]
        enough = min(recurred.sum(), len(y) - recurred.sum()) >= STACKING_FOLDS
        self.classifier_ = clone(self.classifier).fit(X, recurred) if enough else None
        self.share_ = recurred.mean()
        return self

    def predict(self, X: Floats) -> Floats:
        called = np.full(len(X), self.share_) if self.classifier_ is None else self.classifier_.predict(X)
        return np.column_stack([np.full(len(X), np.nan), called])


class _NetworkScore(ClassifierMixin, BaseEstimator):
    """A linear output fitted to 0 and 1, in the form that stacking needs."""

    def __init__(self, network: Estimator) -> None:
        self.network = network

    def fit(self, X: Floats, y: Floats) -> Self:
        self.classes_, self.network_ = np.unique(y), clone(self.network).fit(X, y)
        return self

    def decision_function(self, X: Floats) -> Floats:
        return np.asarray(2 * self.network_.predict(X) - 1)

    def predict(self, X: Floats) -> Floats:
        return (self.decision_function(X) > 0).astype(float)


def fusion(network: Estimator) -> ClassOnly:
    """A network and a support vector machine, weighed by logistic regression on their inner held-out scores."""
    parts = [("network", _NetworkScore(network)), ("svm", SVC())]
    return ClassOnly(StackingClassifier(parts, LogisticRegression(), cv=STACKING_FOLDS, n_jobs=1))
