"""The pathway paper's experiment: 60 stays split 42/18, and one network for each hidden size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from medbp.evaluation.models import mean_imputer, seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import exact, rerun_mean, spread
from medbp.network.scaling import RangeScaling

PARTS = ("training", "test")


@dataclass(frozen=True, repr=False)
class Trial:
    """One model on one split. `errors` holds (predicted - observed) / observed for each part's stays."""

    model: Estimator
    errors: dict[str, Floats]

    def measures(self) -> dict[str, float]:
        summaries: dict[str, Any] = {"mean": np.mean, "median": np.median, "worst": np.max}
        return {
            f"{name}_{part}": float(summary(np.abs(errors)))
            for name, summary in summaries.items()
            for part, errors in self.errors.items()
        }


@dataclass(frozen=True, repr=False)
class Experiment:
    X: Floats
    stay: Floats
    network: Estimator
    training_rows: int
    test_rows: int

    def fitted_to_table(self) -> Self:
        """A table with too few stays is split in the same proportions."""
        share = min(1, len(self.X) / (self.training_rows + self.test_rows))
        test_rows = round(share * self.test_rows)
        return replace(self, test_rows=test_rows, training_rows=min(self.training_rows, len(self.X) - test_rows))

    def split(self, seed: int) -> dict[str, Ints]:
        drawn = np.random.default_rng(seed).choice(len(self.X), self.training_rows + self.test_rows, replace=False)
        return dict(zip(PARTS, np.split(drawn, [self.training_rows]), strict=True))

    def training_table(self, seed: int) -> tuple[Floats, Floats]:
        """A split's training inputs with the stay as last column: as recorded, and as the network sees them."""
        rows = self.split(seed)["training"]
        recorded = np.column_stack([self.X[rows], self.stay[rows]])
        filled = mean_imputer().fit_transform(recorded)
        return recorded, RangeScaling(filled).apply(filled)

    def trial(self, model: Estimator, seed: int) -> Trial:
        rows = self.split(seed)
        imputer = mean_imputer().fit(self.X[rows["training"]])
        X = {part: imputer.transform(self.X[rows[part]]) for part in PARTS}
        fitted = seeded(model, seed + 1).fit(X["training"], self.stay[rows["training"]])
        errors = {part: fitted.predict(X[part]) / self.stay[rows[part]] - 1 for part in PARTS}
        return Trial(fitted, {part: errors[part].round(9) for part in PARTS})  # an exact fit gives 0 on any machine

    def run(self, hidden: Sequence[int], seed: int) -> dict[int, Trial]:
        """A network of each size on one split. The network's own size is always among them."""
        sizes = sorted({*np.ravel(hidden).tolist(), *self.network.hidden})
        return {size: self.trial(clone(self.network).set_params(hidden=(size,)), seed) for size in sizes}

    def reruns(self, hidden: Sequence[int], times: int, seed: int) -> pd.DataFrame:
        """A row for each rerun and hidden size. Each rerun draws new stays, a new split and new weights."""
        tables = rerun(lambda own: by_size(self.run(hidden, own)), times, seed)
        return pd.concat(dict(enumerate(tables)), names=["rerun"])


def by_size(run: Mapping[int, Trial]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            {"hidden": size, "iterations": trial.model.n_epochs_, "reached_goal": trial.model.stop_reason_ == "goal"}
            | trial.measures()
            for size, trial in run.items()
        ]
    ).set_index("hidden")


def against_paper(reruns: pd.DataFrame, chosen: int) -> dict[str, Any]:
    """The paper's findings over the reruns. `chosen` is the hidden size that it settles on."""
    own = reruns.xs(chosen, level="hidden")
    training, test = (reruns[f"mean_{part}"].unstack() for part in PARTS)
    sizes = {
        size: {
            **{measure: spread(runs[measure]) for measure in ("mean_training", "mean_test", "iterations")},
            "reached_goal": float(runs["reached_goal"].mean()),
            "lowest_training": float((training.idxmin(axis=1) == size).mean()),
        }
        for size, runs in reruns.groupby("hidden")
    }
    return {
        "times": len(own),
        "by_size": pd.DataFrame.from_dict(sizes, orient="index"),
        "worst": {part: spread(own[f"worst_{part}"]) for part in PARTS},
        "median": {part: spread(own[f"median_{part}"]) for part in PARTS},
        "test_below_training": exact(int((own["worst_test"] < own["worst_training"]).sum()), len(own)),
        "most_minus_fewest": rerun_mean(training.iloc[:, -1] - training.iloc[:, 0]),
        "chosen_minus_others": rerun_mean(test[chosen] - test.drop(columns=chosen).mean(axis=1)),
    }


class OnSample(BaseEstimator):
    """Fits `estimator` to at most `most_rows` random rows, as plain descent visits every row in every epoch."""

    def __init__(self, estimator: Estimator, most_rows: int, random_state: int | None = None) -> None:
        self.estimator, self.most_rows, self.random_state = estimator, most_rows, random_state

    def fit(self, X: Floats, y: Floats) -> Self:
        rows = np.sort(np.random.default_rng(self.random_state).permutation(len(X))[: self.most_rows])
        self.estimator_ = clone(self.estimator).fit(X[rows], y[rows])
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(self.estimator_.predict(X))
