"""The pathway paper's experiment: 60 rows split 42/18, and one network for each hidden size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from medbp.evaluation.models import mean_imputer, seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.saved_network import Unpacked
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import Interval, rerun_mean, spread
from medbp.network import BPRegressor
from medbp.network.scaling import RangeScaling
from medbp.papers.settings import varied

PARTS = ("training", "test")


@dataclass(frozen=True, repr=False)
class Trial:
    """One model on one split. `errors` holds (predicted - observed) / observed for each part's rows."""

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
    y: Floats
    network: Estimator
    training_rows: int
    test_rows: int

    def fitted_to_table(self) -> Self:
        """A table with too few rows is split in the same proportions."""
        share = min(1, len(self.X) / (self.training_rows + self.test_rows))
        test_rows = round(share * self.test_rows)
        return replace(self, test_rows=test_rows, training_rows=min(self.training_rows, len(self.X) - test_rows))

    def table(self, seed: int) -> Floats:
        """The training rows, then the test rows, with the outcome last."""
        rows = np.random.default_rng(seed).choice(len(self.X), self.training_rows + self.test_rows, replace=False)
        return np.column_stack([self.X[rows], self.y[rows]])

    def trials[Name](self, models: Mapping[Name, Estimator], seed: int) -> dict[Name, Trial]:
        """Each model on one split. As in the paper, the training and test rows are normalised together."""
        table = mean_imputer().fit_transform(self.table(seed))
        normalised, observed = RangeScaling(table).apply(table), table[:, -1]
        X, y, training = normalised[:, :-1], normalised[:, -1], np.arange(len(table)) < self.training_rows

        def trial(model: Estimator) -> Trial:
            if isinstance(model, BPRegressor):
                model.set_params(scale=False)  # or it would normalise again, by the training rows alone
            outputs = model.fit(X[training], y[training]).predict(X)
            predicted = observed.min() + np.ptp(observed) * (outputs + 1) / 2
            errors = (predicted / observed - 1).round(9)  # so that an exact fit gives 0 on any machine
            return Trial(model, {"training": errors[training], "test": errors[~training]})

        return {name: trial(seeded(model, seed + 1)) for name, model in models.items()}

    def with_sizes(self, hidden: Sequence[int]) -> dict[int, Estimator]:
        """A network of each size. The network's own size is always among them."""
        return {size: varied(self.network, hidden=size) for size in sorted({*hidden, *self.network.hidden})}

    def reruns(self, networks: Mapping[int, Estimator], times: int, seed: int) -> Reruns:
        """Each rerun draws new rows, a new split and new weights."""
        tables = rerun(lambda own: by_size(self.trials(networks, own)), times, seed)
        return summarise(pd.concat(dict(enumerate(tables)), names=["rerun"]), self.network.hidden[0])

    def closest_fits(self, fits: Mapping[str, Estimator], nursing: int | None, times: int, seed: int) -> pd.DataFrame:
        """The test errors of other fits; then, with the `nursing` column set to the outcome, of the network too."""
        found = self._test_errors(fits, times, seed).assign(simulated=False)
        if nursing is None:
            return found
        X = self.X.copy()
        X[:, nursing] = self.y
        simulated = replace(self, X=X)._test_errors({"network": self.network, **fits}, times, seed)
        return pd.concat([found, simulated.assign(simulated=True).add_prefix("simulated_", axis=0)])

    def _test_errors(self, models: Mapping[str, Estimator], times: int, seed: int) -> pd.DataFrame:
        """A row for each model: its median and its worst error, each as the median of reruns."""
        runs, rows = rerun(partial(self.trials, models), times, seed), {}
        for name, model in models.items():
            medians = pd.DataFrame(run[name].measures() for run in runs).median()
            rows[name] = getattr(model, "trainer", None), medians["median_test"], medians["worst_test"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=["trainer", "median", "worst"])


def by_size(run: Mapping[int, Trial]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            {"hidden": size, "iterations": trial.model.n_epochs_, "reached_goal": trial.model.stop_reason_ == "goal"}
            | trial.measures()
            for size, trial in run.items()
        ]
    ).set_index("hidden")


@dataclass(frozen=True)
class Reruns:
    """The intervals are of means over the reruns. `chosen` is the hidden size that the paper settles on."""

    times: int
    chosen: int
    by_size: pd.DataFrame
    worst_training: Interval
    worst_test: Interval
    test_minus_training: Interval  # in the worst error
    most_minus_fewest: Interval  # nodes, in the mean training error
    chosen_minus_others: Interval  # in the mean test error


def summarise(reruns: pd.DataFrame, chosen: int) -> Reruns:
    """`reruns` has a row for each rerun and hidden size."""
    own = reruns.xs(chosen, level="hidden")
    training, test = (reruns[f"mean_{part}"].unstack() for part in PARTS)
    sizes = {
        size: {measure: spread(runs[measure]) for measure in ("mean_training", "mean_test", "iterations")}
        | {"reached_goal": runs["reached_goal"].mean()}
        for size, runs in reruns.groupby("hidden")
    }
    return Reruns(
        times=len(own),
        chosen=chosen,
        by_size=pd.DataFrame.from_dict(sizes, orient="index"),
        worst_training=rerun_mean(own["worst_training"]),
        worst_test=rerun_mean(own["worst_test"]),
        test_minus_training=rerun_mean(own["worst_test"] - own["worst_training"]),
        most_minus_fewest=rerun_mean(training.iloc[:, -1] - training.iloc[:, 0]),
        chosen_minus_others=rerun_mean(test[chosen] - test.drop(columns=chosen).mean(axis=1)),
    )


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

    def unpacked(self) -> Unpacked:
        """For model.json."""
        return Unpacked(self.estimator_)
