"""The paper's five folds and its measures, on one sample or on many drawn at the paper's sizes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from medbp.cohort.checks.enough import FOLDS
from medbp.evaluation.folds import assign_folds
from medbp.evaluation.models import seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats
from medbp.metrics.estimate import Estimate, mean, undefined
from medbp.metrics.intervals import Interval, Scale, combine, cross_validation_inflation, spread
from medbp.metrics.risk_metrics import Events, classification
from medbp.studies.colorectal.records import RECURRED, TIME, Records

Models = Mapping[str, Estimator]
SCALES: dict[str, Scale] = {"accuracy": "share", "recall": "share", "f1": "share", "mse": "positive", "r2": "below one"}
RIVALS = ("cox", "logistic")


def measures(y: Floats, prediction: Floats) -> dict[str, Estimate]:
    """As in the paper, the time observed counts as the time lived, whether or not the patient died."""
    calls = classification(Events.observed(y[:, RECURRED]), prediction[:, 1])
    mse = mean((y[:, TIME] - prediction[:, 0]) ** 2)
    variance = mean((y[:, TIME] - y[:, TIME].mean()) ** 2)
    return {
        "accuracy": calls["accuracy"],
        "recall": calls["sensitivity"],
        "f1": calls["f1"],
        "mse": mse,
        "r2": (mse / variance).complement() if np.ptp(y[:, TIME]) else undefined(len(y)),
    }


@dataclass(frozen=True, repr=False)
class Scored:
    """One model in one pass of five folds. `training` holds means over the folds' own training rows."""

    held_out: dict[str, Estimate]
    training: dict[str, float]

    def values(self) -> dict[str, float]:
        return {name: estimate.value for name, estimate in self.held_out.items()} | self.training


def five_folds(records: Records, models: Models, seed: int) -> dict[str, Scored]:
    """The seed alone fixes the folds and the starting weights, so calls with one seed are paired."""
    rng, X, y = np.random.default_rng(seed), records.X, records.y
    folds = assign_folds(y[:, RECURRED], records.groups, FOLDS, rng)
    splits = [(folds != fold, int(rng.integers(2**31))) for fold in np.unique(folds)]
    scored = {}
    for name, model in models.items():
        held_out, training = np.empty((len(y), 2)), []
        for train, own in splits:
            predicted = seeded(model, own).fit(X[train], y[train]).predict(X)
            held_out[~train] = predicted[~train]
            fit = measures(y[train], predicted[train])
            training.append([fit["accuracy"].value, fit["r2"].value])
        accuracy, r2 = np.mean(training, axis=0).tolist()
        scored[name] = Scored(measures(y, held_out), {"training_accuracy": accuracy, "training_r2": r2})
    return scored


@dataclass(frozen=True, repr=False)
class Repeated:
    """Several passes over the same rows. The intervals cover the sampling of patients and the luck of one pass."""

    records: Records
    passes: list[dict[str, Scored]]

    @classmethod
    def run(cls, records: Records, models: Models, times: int, seed: int) -> "Repeated":
        return cls(records, rerun(partial(five_folds, records, models), times, seed))

    def beside(self, other: "Repeated") -> "Repeated":
        """With the models of another run on the same rows and seed. The shorter run's passes are the first ones."""
        pairs = zip_longest(self.passes, other.passes, fillvalue=dict[str, Scored]())
        return Repeated(self.records, [ours | theirs for ours, theirs in pairs])

    def having(self, *models: str) -> list[dict[str, Scored]]:
        return [each for each in self.passes if each.keys() >= set(models)]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each model."""
        rows: dict[str, dict[str, Any]] = {}
        for model in self.passes[0]:
            scored = [each[model] for each in self.having(model)]
            rows[model] = {
                name: self._interval([each.held_out[name] for each in scored], scale) for name, scale in SCALES.items()
            } | dict(pd.DataFrame(each.training for each in scored).mean())
        return pd.DataFrame.from_dict(rows, orient="index")

    def difference(self, model: str, minus: str, measure: str) -> Interval:
        paired = [each[model].held_out[measure] - each[minus].held_out[measure] for each in self.having(model, minus)]
        return self._interval(paired, "real")

    def _interval(self, repeats: list[Estimate], scale: Scale) -> Interval:
        return combine(repeats, self.records.groups, scale, cross_validation_inflation(FOLDS, len(repeats)), fits=1)


def draws(records: Records, rows: int, cleaning: Estimator, models: Models, times: int, seed: int) -> pd.DataFrame:
    """Draw, clean and cross-validate again and again. A row for each draw; columns are (model, measure)."""

    def once(own: int) -> dict[tuple[str, str], float]:
        scored = five_folds(records.draw(rows, own).cleaned(cleaning), models, own)
        return {(model, name): value for model, each in scored.items() for name, value in each.values().items()}

    table = pd.DataFrame(rerun(once, times, seed))
    return table.set_axis(pd.MultiIndex.from_tuples(table.columns), axis=1)


def over_draws(table: pd.DataFrame) -> dict[str, Any]:
    """The median and middle 95% of each measure, and of the network's lead over each rival."""

    def spreads(frame: pd.DataFrame) -> dict[str, Interval]:
        return {name: spread(column) for name, column in frame.items()}

    network, rivals = table["network"], [rival for rival in RIVALS if rival in table]
    return {
        "times": len(table),
        "models": {model: spreads(table[model]) for model in ("network", *rivals)},
        "lead": {rival: spreads(network - table[rival]) for rival in rivals},
        "mse_ratio": {rival: spread(network["mse"] / table[rival]["mse"]) for rival in rivals},
    }
