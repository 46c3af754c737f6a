"""The paper's experiment: three groups of records, each tested once by a network trained on the other two."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from medbp.evaluation.models import seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.two_by_two import TwoByTwo

MOST_ROWS = 2500
GOAL_SLACK = 1.01  # a rival need not match the last digit of an error that has stopped falling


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

    def reruns(self, times: int, seed: int) -> pd.DataFrame:
        """A row for each rerun: the means over its three tests."""
        return pd.DataFrame(rerun(lambda own: mean_rates(self.run(own)), times, seed))

    def race(self, epochs: Mapping[str, int], seed: int) -> pd.DataFrame:
        """A row for each fold and trainer, which has these epochs to match the error that the network's own reaches.

        All start from the same weights. `seconds` is processor time, and the only result that varies between runs.
        """
        rows = []
        for trainer in epochs:  # so that loading its compiled code is not timed
            seeded(self.network, seed).set_params(trainer=trainer, max_epochs=1).fit(self.X[:10], self.y[:10])
        for start, (train, test) in enumerate(self.folds(seed).values(), seed):
            X, y = self.X[train], self.y[train]
            goal = GOAL_SLACK * seeded(self.network, start).fit(X, y).history_["loss"][-1]
            for trainer, most in epochs.items():
                network = seeded(self.network, start).set_params(trainer=trainer, max_epochs=most, goal=goal)
                started = time.process_time()
                network.fit(X, y)
                rows.append(
                    {
                        "trainer": trainer,
                        "seconds": time.process_time() - started,
                        "reached": network.stop_reason_ == "goal",
                        "epochs": network.n_epochs_,
                        "evaluations": int(network.history_["evaluations"][-1]),
                        "accuracy": TwoByTwo.of(self.y[test], network.predict(self.X[test])).estimates()["accuracy"],
                    }
                )
        return pd.DataFrame(rows)


def mean_rates(tests: Mapping[str, TwoByTwo]) -> dict[str, float]:
    """The plain mean over the tests, as the paper takes it. A test without cases has no say in the sensitivity."""
    return dict(pd.DataFrame(table.estimates() for table in tests.values()).mean())


def hidden_formulas(inputs: int) -> dict[str, Any]:
    """The hidden sizes that the paper's rules allow, for a from 0 to 10. Extraction may have lost a square root."""
    both = inputs + 1  # the network has one output
    return {"as_printed": [both, both + 10], "with_root": [both**0.5, both**0.5 + 10], "log2": math.log2(inputs)}
