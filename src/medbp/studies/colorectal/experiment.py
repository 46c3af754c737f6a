"""The paper's comparisons of its network with other models: in five folds, and at each of its sample sizes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import sub, truediv

import numpy as np
import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from medbp.cohort import InputError
from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.models import Recipe, seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Diagnosis, Estimator
from medbp.metrics.arrays import Floats
from medbp.metrics.estimate import Estimate, mean
from medbp.metrics.intervals import Interval, Scale, rerun_mean
from medbp.metrics.risk_metrics import Events, classification
from medbp.studies.colorectal.cleaning import Cleaning
from medbp.studies.colorectal.records import RECURRED, TIME, Records

Models = Mapping[str, Estimator]
NETWORK = "network"  # the model that is set against all others
SHARES = {"accuracy": "accuracy", "precision": "ppv", "recall": "sensitivity", "f1": "f1"}  # the paper's name: ours
SCALES: dict[str, Scale] = {**dict.fromkeys(SHARES, "share"), "mse": "positive"}
# The network's lead is a difference of shares, but a ratio of squared errors, which needs no unit.
LEADS: dict[str, Callable[[Estimate, Estimate], Estimate]] = dict.fromkeys(SHARES, sub) | {"mse": truediv}


class TimeAndRecurrence(Diagnosis):
    """`y` is an outcome array, and a prediction is a time and a risk. The folds keep recurrence in balance."""

    def strata(self, y: Floats) -> Floats:
        return y[:, RECURRED]

    def predict(self, estimator: Estimator, X: Floats) -> Floats:
        return np.asarray(estimator.predict(X))


@dataclass(frozen=True)
class Contest:
    """Each frame has a row for each model and a column for each measure."""

    scores: pd.DataFrame  # over all folds
    lead: pd.DataFrame  # of the network over that model
    test_set: pd.DataFrame  # the first fold alone: one split into training, validation and test sets
    test_patients: int
    repeats: int


@dataclass(frozen=True)
class Draws:
    """Means over samples of one size. `each_lead` has a row for each sample, and (model, measure) as columns."""

    scores: pd.DataFrame
    lead: pd.DataFrame
    times: int
    each_lead: pd.DataFrame = field(repr=False)


@dataclass(frozen=True)
class TrainingFit:
    """How closely each model gives back the times that it was trained on, as means over samples of one size."""

    patients: int
    times: int
    r2: dict[str, Interval]
    lead: dict[str, Interval]
    curves: pd.DataFrame = field(repr=False)  # mean fitted months, by the mean time observed in each group


def measures(y: Floats, prediction: Floats) -> dict[str, Estimate]:
    """The time observed counts as the time lived, whether or not the patient died."""
    calls = classification(Events.observed(y[:, RECURRED]), prediction[:, 1])
    return {name: calls[ours] for name, ours in SHARES.items()} | {"mse": mean((y[:, TIME] - prediction[:, 0]) ** 2)}


def compare(cleaned: Records, models: Models, repeats: int, seed: int) -> Contest:
    """Calls with the same patients, repeats and seed have the same folds and starting weights."""
    folds = _cross_validate(cleaned, models, repeats, seed)
    found = {
        model: pd.DataFrame([measures(cleaned.y, repeat) for repeat in predictions])
        for model, predictions in folds.predictions.items()
    }

    def scores(model: str) -> dict[str, Interval]:
        return {name: folds.interval(found[model][name], scale) for name, scale in SCALES.items()}

    def lead(model: str) -> dict[str, Interval]:
        paired = {name: map(how, found[NETWORK][name], found[model][name], strict=True) for name, how in LEADS.items()}
        return {
            name: folds.interval(each, "real" if name in SHARES else "positive", hangs_on_fit=True)
            for name, each in paired.items()
        }

    test = folds.folds[0] == 0
    test_set = {model: measures(cleaned.y[test], each[0, test]) for model, each in folds.predictions.items()}
    return Contest(
        pd.DataFrame({model: scores(model) for model in models}).T,
        pd.DataFrame({model: lead(model) for model in models if model != NETWORK}).T,
        pd.DataFrame(test_set).T.map(lambda estimate: estimate.value),
        int(test.sum()),
        repeats,
    )


def draws(records: Records, patients: int, cleaning: Cleaning, models: Models, times: int, seed: int) -> Draws:
    """Draw that many patients, clean them and cross-validate, again and again."""
    scores, leads = [], []
    for own in np.random.SeedSequence(seed).generate_state(times).tolist():
        sample = records.draw(patients, own).cleaned(cleaning)
        predictions = _cross_validate(sample, models, 1, own).predictions
        found = {model: measures(sample.y, each[0]) for model, each in predictions.items()}
        keys = [(model, name) for model in models for name in SCALES]
        scores.append({(model, name): found[model][name].value for model, name in keys})
        leads.append(
            {(model, name): LEADS[name](found[NETWORK][name], found[model][name]).value for model, name in keys}
        )

    def means(table: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({model: {name: rerun_mean(table[model, name]) for name in SCALES} for model in models}).T

    each_lead = pd.DataFrame(leads)
    return Draws(means(pd.DataFrame(scores)), means(each_lead).drop(NETWORK), times, each_lead)


def training_fit(
    records: Records, patients: int, cleaning: Cleaning, models: Models, times: int, seed: int
) -> TrainingFit:
    """The curves average groups of at least 25 patients, ordered by the time observed, so that none shows alone."""
    patients = min(patients, len(records))
    group = np.arange(patients) * int(np.clip(patients // 25, 1, 10)) // patients

    def once(own: int) -> tuple[pd.Series, pd.DataFrame]:
        sample = records.draw(patients, own).cleaned(cleaning)
        X, y, observed = sample.X, sample.y, pd.Series(sample.y[:, TIME])
        fitted = pd.DataFrame(
            {name: seeded(model, own).fit(X, y).predict(X)[:, TIME] for name, model in models.items()}
        )
        r2 = 1 - fitted.sub(observed, axis=0).pow(2).mean() / observed.var(ddof=0)
        return r2, fitted.assign(observed=observed).sort_values("observed", kind="stable").groupby(group).mean()

    scores, curves = zip(*rerun(once, times, seed), strict=True)
    r2 = pd.DataFrame(scores)
    return TrainingFit(
        patients,
        times,
        {model: rerun_mean(r2[model]) for model in models},
        {model: rerun_mean(r2[NETWORK] - r2[model]) for model in models if model != NETWORK},
        pd.concat(curves).groupby(level=0).mean().round(1).set_index("observed"),
    )


def _cross_validate(cleaned: Records, models: Models, repeats: int, seed: int) -> Comparison:
    if NETWORK not in models:
        raise InputError(f'The models lack "{NETWORK}", which is set against the others. Put it back.')
    as_it_is = FunctionTransformer()
    recipes = {name: Recipe(as_it_is, model) for name, model in models.items()}
    return cross_validate(TimeAndRecurrence(), recipes, cleaned.X, cleaned.y, np.arange(len(cleaned)), repeats, seed)
