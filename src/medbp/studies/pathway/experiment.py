"""The pathway paper's experiment: 60 rows split 42/18, and one network for each hidden size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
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

    def table(self, seed: int) -> tuple[Floats, Floats]:
        """The training rows, then the test rows, with the outcome last: as recorded, and normalised all together."""
        rows = np.random.default_rng(seed).choice(len(self.X), self.training_rows + self.test_rows, replace=False)
        recorded = np.column_stack([self.X[rows], self.y[rows]])
        filled = mean_imputer().fit_transform(recorded)
        return recorded, RangeScaling(filled).apply(filled)

    def trial(self, model: Estimator, seed: int) -> Trial:
        recorded, normalised = self.table(seed)
        training, y, model = np.arange(len(recorded)) < self.training_rows, recorded[:, -1], seeded(model, seed + 1)
        if isinstance(model, BPRegressor):
            model.set_params(scale=False)  # or it would normalise again, by the training rows alone
        outputs = model.fit(normalised[training, :-1], normalised[training, -1]).predict(normalised[:, :-1])
        predicted = y.min() + np.ptp(y) * (outputs + 1) / 2
        errors = (predicted / y - 1).round(9)  # so that an exact fit gives 0 on any machine
        return Trial(model, {"training": errors[training], "test": errors[~training]})

    def run(self, hidden: Sequence[int], seed: int) -> dict[int, Trial]:
        """A network of each size on one split. The network's own size is always among them."""
        sizes = sorted({*np.ravel(hidden).tolist(), *self.network.hidden})
        return {size: self.trial(clone(self.network).set_params(hidden=(size,)), seed) for size in sizes}

    def reruns(self, hidden: Sequence[int], times: int, seed: int) -> Reruns:
        """Each rerun draws new rows, a new split and new weights."""
        tables = rerun(lambda own: by_size(self.run(hidden, own)), times, seed)
        return summarise(pd.concat(dict(enumerate(tables)), names=["rerun"]), self.network.hidden[0])

    def closest_fits(self, fits: Mapping[str, Estimator], nursing: int | None, times: int, seed: int) -> pd.DataFrame:
        """The test errors of other fits; then, with the `nursing` column set to the outcome, of the network too."""
        cases = {name: (self, model) for name, model in fits.items()}
        if nursing is not None:
            X = self.X.copy()
            X[:, nursing] = self.y
            models = {"network": self.network, **fits}
            cases |= {f"simulated_{name}": (replace(self, X=X), model) for name, model in models.items()}

        def errors(experiment: Experiment, model: Estimator) -> dict[str, Any]:
            runs = pd.DataFrame(rerun(lambda own: experiment.trial(model, own).measures(), times, seed))
            return {
                "simulated": experiment is not self,
                "trainer": getattr(model, "trainer", None),
                "median": runs["median_test"].median(),
                "worst": runs["worst_test"].median(),
            }

        return pd.DataFrame.from_dict({name: errors(*case) for name, case in cases.items()}, orient="index")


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
