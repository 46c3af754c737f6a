"""The paper's comparisons of its network with other models: in five folds, and at each of its sample sizes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from operator import sub, truediv

import numpy as np
import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.models import Recipe, seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Diagnosis, Estimator
from medbp.metrics.arrays import Floats
from medbp.metrics.estimate import Estimate, mean
from medbp.metrics.intervals import Interval, rerun_mean
from medbp.metrics.risk_metrics import Events, classification
from medbp.studies.colorectal.cleaning import Cleaning
from medbp.studies.colorectal.records import RECURRED, TIME, Records

Models = Mapping[str, Estimator]
NETWORK = "network"  # the model that is set against all others
SHARES = {"accuracy": "accuracy", "precision": "ppv", "recall": "sensitivity", "f1": "f1"}  # the paper's name: ours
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
    """The network's lead in samples of one size, with a column for each measure."""

    lead: pd.DataFrame  # the mean, with a row for each rival
    times: int
    each_lead: pd.DataFrame = field(repr=False)  # with a row for each sample and rival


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


@dataclass(frozen=True, repr=False)
class NetworkInFolds:
    """The network is cross-validated once. Every rival then gets the same folds and starting weights."""

    cleaned: Records
    network: Estimator
    repeats: int
    seed: int

    def against(self, rivals: Models) -> Contest:
        folds, y = self._folds, self.cleaned.y
        predictions = folds.predictions | self._cross_validate(rivals).predictions
        found = {model: pd.DataFrame([measures(y, repeat) for repeat in each]) for model, each in predictions.items()}

        def score(model: str, name: str) -> Interval:
            return folds.interval(found[model][name], "share" if name in SHARES else "positive")

        def lead(rival: str, name: str) -> Interval:
            paired = map(LEADS[name], found[NETWORK][name], found[rival][name], strict=True)
            return folds.interval(paired, "real" if name in SHARES else "positive", hangs_on_fit=True)

        test = folds.folds[0] == 0
        test_set = {model: measures(y[test], each[0, test]) for model, each in predictions.items()}
        return Contest(
            pd.DataFrame({name: {model: score(model, name) for model in predictions} for name in LEADS}),
            pd.DataFrame({name: {rival: lead(rival, name) for rival in rivals} for name in LEADS}),
            pd.DataFrame(test_set).T.map(lambda estimate: estimate.value),
            int(test.sum()),
            self.repeats,
        )

    @cached_property
    def _folds(self) -> Comparison:
        return self._cross_validate({NETWORK: self.network})

    def _cross_validate(self, models: Models) -> Comparison:
        X, y, as_it_is = self.cleaned.X, self.cleaned.y, FunctionTransformer()
        recipes = {name: Recipe(as_it_is, model) for name, model in models.items()}
        return cross_validate(TimeAndRecurrence(), recipes, X, y, np.arange(len(y)), self.repeats, self.seed)


def draws(
    records: Records, patients: int, cleaning: Cleaning, network: Estimator, rivals: Models, times: int, seed: int
) -> Draws:
    """Draw that many patients, clean them and cross-validate, again and again."""

    def leads(own: int) -> pd.DataFrame:
        sample = records.draw(patients, own).cleaned(cleaning)
        return NetworkInFolds(sample, network, 1, own).against(rivals).lead.map(lambda lead: lead.estimate)

    each_lead = pd.concat(rerun(leads, times, seed))
    return Draws(each_lead.groupby(level=0, sort=False).agg(rerun_mean), times, each_lead)


def training_fit(
    records: Records, patients: int, cleaning: Cleaning, network: Estimator, rivals: Models, times: int, seed: int
) -> TrainingFit:
    """The curves average groups of at least 25 patients, ordered by the time observed, so that none shows alone."""
    patients, models = min(patients, len(records)), {NETWORK: network, **rivals}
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
        {rival: rerun_mean(r2[NETWORK] - r2[rival]) for rival in rivals},
        pd.concat(curves).groupby(level=0).mean().round(1).set_index("observed"),
    )
