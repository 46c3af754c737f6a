"""The paper's experiment: three groups of records, each tested once by a network trained on the other two."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from medbp.evaluation.models import seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import spread
from medbp.metrics.two_by_two import TwoByTwo

MOST_ROWS = 2500
RATES = ["accuracy", "sensitivity", "specificity"]


@dataclass(frozen=True)
class Run:
    """The frames have a column for each reduction."""

    records: dict[str, int]  # by test group
    accuracy: pd.DataFrame  # by test group
    means: pd.DataFrame  # by rate


@dataclass(frozen=True)
class Reruns:
    times: int
    rows: int  # that each rerun draws
    majority: float  # the accuracy of always giving the commoner diagnosis
    rates: pd.DataFrame  # the spread of each rate, with a column for each reduction
    accuracies: pd.DataFrame = field(repr=False)  # with a row for each rerun


@dataclass(frozen=True, repr=False)
class Experiment:
    """`reductions` has the inputs as each way of reducing leaves them. The sizes of `groups` serve as proportions."""

    reductions: Mapping[str, Floats]
    y: Ints
    network: Estimator
    groups: Mapping[str, int]

    @property
    def rows(self) -> int:
        return min(len(self.y), MOST_ROWS)

    def folds(self, seed: int) -> dict[str, tuple[Ints, Ints]]:
        """The training and test rows for each group, the last group first as in the paper."""
        drawn = np.random.default_rng(seed).choice(len(self.y), self.rows, replace=False)
        ends = np.cumsum(list(self.groups.values()))
        cuts = np.round(ends[:-1] / ends[-1] * self.rows).astype(int)
        parts = dict(zip(self.groups, np.split(drawn, cuts), strict=True))
        return {name: (np.setdiff1d(drawn, test), test) for name, test in reversed(parts.items())}

    def run(self, seed: int) -> Run:
        """The means are plain ones, as the paper takes them. A test without cases has no say in the sensitivity."""
        folds, accuracy, means = self.folds(seed), {}, {}
        for name, X in self.reductions.items():
            tests = {}
            for start, (group, (train, test)) in enumerate(folds.items(), seed):
                network = seeded(self.network, start).fit(X[train], self.y[train])
                tests[group] = TwoByTwo.of(self.y[test], network.predict(X[test]))
            accuracy[name] = {group: table.rates()["accuracy"] for group, table in tests.items()}
            means[name] = pd.DataFrame(table.estimates() for table in tests.values())[RATES].mean()
        records = {group: len(test) for group, (_, test) in folds.items()}
        return Run(records, pd.DataFrame(accuracy), pd.DataFrame(means))

    def reruns(self, times: int, seed: int) -> Reruns:
        """Each rerun draws new groups and new weights."""
        means = pd.concat(run.means for run in rerun(self.run, times, seed))
        rates = means.groupby(level=0, sort=False).agg(spread)
        return Reruns(times, self.rows, float(max(self.y.mean(), 1 - self.y.mean())), rates, means.loc[["accuracy"]])
