"""The validated comparison as one would write it in scikit-learn, with lifelines' Cox model for survival.

It has medbp's folds, ladder of penalties, early stop, splines, logarithm of a skewed amount, three starts, hazard
model for each cause and censoring weights. Each inner fold is prepared once for its whole ladder.
scikit-learn has no survival network, so that is a Poisson MLPRegressor on one row for each patient and interval.
"""

from functools import partial

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler

from medbp.evaluation import bends, fitting, models, preparation
from medbp.evaluation.folds import assign_folds, thin
from medbp.evaluation.tasks import TUNED_NETWORK, Continuous, Diagnosis, Survival
from medbp.network import intervals

MLP = {
    "hidden_layer_sizes": TUNED_NETWORK["hidden"],
    "activation": "tanh",
    "solver": "lbfgs",
    "max_iter": TUNED_NETWORK["max_epochs"],
}


def measurements(X):
    return [column for column in range(X.shape[1]) if len(np.unique(X[:, column])) > bends.FEW_VALUES]


def prepare(X, splines):
    steps = [SimpleImputer(add_indicator=True), StandardScaler()]
    if splines:
        knots = len(bends.KNOTS[max(rows for rows in bends.KNOTS if rows <= len(X))])
        # With two knots fewer, a B-spline has the degrees of freedom of our restricted spline.
        spline = SplineTransformer(max(knots - 2, 2), knots="quantile", extrapolation="linear", include_bias=False)
        steps.append(ColumnTransformer([("lines", "passthrough", slice(0, None)), ("splines", spline, measurements)]))
    return make_pipeline(*steps).fit(X)


def logistic(task, X, y, penalty, seed):
    model = LogisticRegression(alpha=2 * penalty, max_iter=1000).fit(X, y)
    return lambda new: model.predict_proba(new)[:, 1]


def classifier(task, X, y, penalty, seed):
    model = MLPClassifier(alpha=2 * penalty, random_state=seed, **MLP).fit(X, y)
    return lambda new: model.predict_proba(new)[:, 1]


def ridge(task, X, y, penalty, seed):
    return partial(task.predict, Ridge(alpha=penalty).fit(X, y))


def regressor(task, X, y, penalty, seed):
    return partial(task.predict, MLPRegressor(alpha=penalty, random_state=seed, **MLP).fit(X, y))


def cox(task, X, time, event, penalty, seed):
    """Each hazard model returns a function from inputs to the cumulative hazard at the task's times."""
    table = pd.DataFrame(X).assign(time=time, event=event)
    model = CoxPHFitter(penalizer=2 * penalty / len(X)).fit(table, "time", "event")
    return lambda new: model.predict_cumulative_hazard(pd.DataFrame(new), task.times).to_numpy().T


def poisson(task, X, time, event, penalty, seed):
    starts = intervals.interval_starts(time, event, task.horizon)
    events, exposures = intervals.events_by_interval(time, event, starts), intervals.exposures(time, starts)
    rates, trend = events.sum(axis=0) / exposures.sum(axis=0), np.linspace(-1, 1, len(starts))
    row, interval = np.nonzero(exposures)
    expected = (exposures * rates)[row, interval]
    model = MLPRegressor(loss="poisson", alpha=2 * penalty, random_state=seed, **MLP)
    model.fit(np.column_stack([X[row], trend[interval]]), events[row, interval] / expected, sample_weight=expected)

    def cumulative_hazard(new):
        rows = np.column_stack([new.repeat(len(starts), axis=0), np.tile(trend, len(new))])
        return model.predict(rows).reshape(len(new), -1) * rates @ intervals.exposures(task.times, starts).T

    return cumulative_hazard


def by_cause(hazard, task, X, y, penalty, seed):
    time, status = np.minimum(y[:, 0], task.horizon), y[:, 1] * (y[:, 0] <= task.horizon)
    causes = [hazard(task, X, time, 1.0 * (status == cause), penalty, seed) for cause in np.unique(status[status > 0])]

    def incidence(new):
        steps = np.diff([cause(new) for cause in causes], prepend=0)
        leaving = -np.diff(np.exp(-steps.sum(axis=0).cumsum(axis=1)), prepend=1)
        return np.cumsum(leaving * steps[0] / np.maximum(steps.sum(axis=0), 1e-300), axis=1)

    return incidence


LEARNERS = {
    Diagnosis: (logistic, classifier),
    Continuous: (ridge, regressor),
    Survival: (partial(by_cause, cox), partial(by_cause, poisson)),
}


def train(task, learner, X, y, coding, penalty, starts, rng):
    coding = coding.fit(y)
    fits = [learner(task, X, coding.encode(y), penalty, int(rng.integers(2**31))) for _ in range(starts)]
    return lambda new: coding.decode(np.mean([predict(new) for predict in fits], axis=0))


def search(task, learner, X, y, inner, loss_of, splines, rng):
    """Each trial: its loss, then what it tried."""
    prepared = [(inner != fold, prepare(X[inner != fold], splines).transform(X)) for fold in np.unique(inner)]
    order, trials = np.argsort(np.argsort(inner, kind="stable")), []

    def loss_at(coding, penalty):
        parts = [train(task, learner, Z[rows], y[rows], coding, penalty, 1, rng)(Z[~rows]) for rows, Z in prepared]
        if penalty != fitting.PENALTIES[-1] and any(map(task.collapsed, parts)):
            return None
        held_out = np.concatenate(parts)[order]
        trials.append((loss_of(held_out).mean(), splines, penalty, coding.corrected(y, held_out)))
        return trials[-1][0]

    for coding in task.codings(y, tuned=True):
        fitting.search_penalties(partial(loss_at, coding))
    return trials


def cross_validate(task, X, y, folds, how_many, seed):
    """Both models' held-out predictions for the rows of the first folds. The censoring weights are medbp's."""
    rng, groups = np.random.default_rng(seed), np.arange(len(y))
    may_bend = (False, True) if X.shape[1] <= preparation.MOST_BENT_COLUMNS else (False,)
    predictions = {name: [] for name in models.RIVALS}
    for fold in range(how_many):
        rows = np.flatnonzero(folds != fold)
        task.for_scoring(X[rows], y[rows], rows)(X[folds == fold], y[folds == fold])
        tuning = rows[thin(task.strata(y[rows]), groups[rows], fitting.MOST_TUNING_ROWS, rng)]
        inner = assign_folds(task.strata(y[tuning]), tuning, fitting.INNER_FOLDS, rng)
        loss_of = task.loss_of(task.for_scoring(X[tuning], y[tuning], tuning)(X[tuning], y[tuning]))
        plans = zip(models.RIVALS, LEARNERS[type(task)], (may_bend, (False,)), (1, models.STARTS), strict=True)
        for name, learner, shapes, starts in plans:
            searches = [search(task, learner, X[tuning], y[tuning], inner, loss_of, shape, rng) for shape in shapes]
            _, splines, penalty, coding = min(
                (trial for each in searches for trial in each), key=lambda trial: trial[0]
            )
            Z = prepare(X[rows], splines).transform(X)
            predictions[name].append(
                train(task, learner, Z[rows], y[rows], coding, penalty, starts, rng)(Z[folds == fold])
            )
    order = np.argsort(np.argsort(folds[folds < how_many], kind="stable"))
    return {name: np.concatenate(parts)[order] for name, parts in predictions.items()}
