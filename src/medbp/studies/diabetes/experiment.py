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


@dataclass(frozen=True, repr=False)
class Experiment:
    """`X` is already coded and reduced. `groups` gives the sizes of the paper's groups, which serve as proportions."""

    X: Floats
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
        parts = dict(
            zip(self.groups, np.split(drawn, np.round(ends[:-1] / ends[-1] * self.rows).astype(int)), strict=True)
        )
        return {name: (np.setdiff1d(drawn, test), test) for name, test in reversed(parts.items())}

    def run(self, seed: int) -> dict[str, TwoByTwo]:
        tables = {}
        for start, (name, (train, test)) in enumerate(self.folds(seed).items(), seed):
            network = seeded(self.network, start).fit(self.X[train], self.y[train])
            tables[name] = TwoByTwo.of(self.y[test], network.predict(self.X[test]))
        return tables


def mean_rates(tests: Mapping[str, TwoByTwo]) -> dict[str, float]:
    """The plain mean over the tests, as the paper takes it. A test without cases has no say in the sensitivity."""
    return dict(pd.DataFrame(table.estimates() for table in tests.values())[RATES].mean())


@dataclass(frozen=True)
class Run:
    """The frames have a column for each reduction."""

    records: dict[str, int]  # by test group
    accuracy: pd.DataFrame  # by test group
    means: pd.DataFrame  # by rate


def run(experiments: Mapping[str, Experiment], seed: int) -> Run:
    runs = {name: each.run(seed) for name, each in experiments.items()}
    return Run(
        {group: test.cases + test.controls for group, test in next(iter(runs.values())).items()},
        pd.DataFrame(
            {name: {group: tests[group].rates()["accuracy"] for group in tests} for name, tests in runs.items()}
        ),
        pd.DataFrame({name: mean_rates(tests) for name, tests in runs.items()}),
    )


@dataclass(frozen=True)
class Reruns:
    times: int
    rows: int  # that each rerun draws
    majority: float  # the accuracy of always giving the commoner diagnosis
    rates: pd.DataFrame  # the spread of each rate, with a column for each reduction
    accuracies: dict[str, Floats] = field(repr=False)


def reruns(experiments: Mapping[str, Experiment], times: int, seed: int) -> Reruns:
    """Each rerun draws new groups and new weights."""
    means = rerun(lambda own: {name: mean_rates(each.run(own)) for name, each in experiments.items()}, times, seed)
    tables = {name: pd.DataFrame(each[name] for each in means) for name in experiments}
    first = next(iter(experiments.values()))
    return Reruns(
        times,
        first.rows,
        float(max(first.y.mean(), 1 - first.y.mean())),
        pd.DataFrame({name: {rate: spread(table[rate]) for rate in RATES} for name, table in tables.items()}),
        {name: table["accuracy"].to_numpy() for name, table in tables.items()},
    )
