"""The breast paper's experiment: one split, and one network for each hidden size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from medbp.evaluation.models import mean_imputer
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import Interval, exact, rerun_mean, spread

POOR_GAP = 0.05  # the paper objects to outputs 0.02 apart, and accepts its own 0.06
TOOLBOX_TEST_SHARE = 0.2  # MATLAB sets these rows aside and never trains on them
MOST_UNUSED_ROWS = 1000


@dataclass(frozen=True)
class Run:
    """The fitted networks, and their outputs on the test rows followed by the unused rows."""

    networks: dict[int, Estimator]
    outputs: dict[int, Floats]
    positive: Ints
    test_rows: int

    def table(self) -> pd.DataFrame:
        """The paper's Table 6, with the same measures on the rows that it leaves unused."""
        return pd.DataFrame(self.measures()).set_index("hidden")

    def measures(self) -> list[dict[str, Any]]:
        measures = []
        for hidden, outputs in self.outputs.items():
            gap = outputs[:, 1] - outputs[:, 0]
            right, poor = (gap > 0) == self.positive, np.abs(gap) < POOR_GAP
            measures.append(
                {
                    "hidden": hidden,
                    "epochs": self.networks[hidden].n_epochs_,
                    "accuracy": right[: self.test_rows].mean(),
                    "poorly_separated": bool(poor[: self.test_rows].any()),
                    "unused_accuracy": right[self.test_rows :].mean(),
                    "unused_poorly_separated": poor[self.test_rows :].mean(),
                }
            )
        return measures


@dataclass(frozen=True, repr=False)
class Experiment:
    """`codes` is (n, 2): 0 1 for a positive row and 1 0 for a negative one."""

    X: Floats
    codes: Floats
    network: Estimator
    hidden: Sequence[int]
    training_rows: int
    test_rows: int

    def fitted_to_table(self) -> "Experiment":
        """A table too small for the paper's split gives a fifth at most to testing, and keeps a fifth unused."""
        test_rows = min(self.test_rows, len(self.X) // 5)
        return replace(
            self, test_rows=test_rows, training_rows=min(self.training_rows, len(self.X) * 4 // 5 - test_rows)
        )

    @property
    def unused_rows(self) -> int:
        return len(self.X) - self.training_rows - self.test_rows

    def run(self, seed: int) -> Run:
        rng = np.random.default_rng(seed)
        drawn = min(len(self.X), self.training_rows + self.test_rows + MOST_UNUSED_ROWS)
        train, held_out = np.split(rng.choice(len(self.X), drawn, replace=False), [self.training_rows])
        imputer = mean_imputer().fit(self.X[train])
        X, X_held_out, codes = (
            imputer.transform(self.X[train]),
            imputer.transform(self.X[held_out]),
            self.codes[train],
        )

        networks, settings = {}, self.network.get_params()
        for hidden in self.hidden:
            rows = rng.permutation(len(X))[round(TOOLBOX_TEST_SHARE * len(X)) :]
            own = {"hidden": (hidden,), "random_state": int(rng.integers(2**31))}
            networks[hidden] = type(self.network)(**settings | own).fit(X[rows], codes[rows])
        outputs = {hidden: network.predict(X_held_out) for hidden, network in networks.items()}
        return Run(networks, outputs, self.codes[held_out, 1].astype(np.int64), self.test_rows)

    def reruns(self, times: int, seed: int) -> pd.DataFrame:
        """A row for each rerun and hidden size. Each rerun draws a new split and new weights."""
        tables = rerun(lambda own: self.run(own).measures(), times, seed)
        return pd.DataFrame({"rerun": number} | row for number, table in enumerate(tables) for row in table)

    def epochs_by_trainer(
        self, trainers: Mapping[str, Mapping[str, Any]], paper: pd.DataFrame, times: int, seed: int
    ) -> pd.DataFrame:
        """For each set of options, the epochs that the network takes, and how often they are in the paper's range."""
        rows = {}
        for name, options in trainers.items():
            variant = replace(self, network=clone(self.network).set_params(**options), hidden=self.network.hidden)
            epochs = variant.reruns(times, seed)["epochs"]
            like_paper = float(epochs.between(paper["epochs"].min(), paper["epochs"].max()).mean())
            rows[name] = {"epochs": spread(epochs), "like_paper": like_paper}
        return pd.DataFrame.from_dict(rows, orient="index")


def by_size(reruns: pd.DataFrame) -> pd.DataFrame:
    """What each hidden size does over the reruns."""
    return pd.DataFrame.from_dict(
        {
            hidden: {
                "epochs": spread(runs["epochs"]),
                "accuracy": spread(runs["accuracy"]),
                "perfect": float((runs["accuracy"] == 1).mean()),
                "unused_accuracy": rerun_mean(runs["unused_accuracy"]),
                "poorly_separated": float(runs["poorly_separated"].mean()),
            }
            for hidden, runs in reruns.groupby("hidden")
        },
        orient="index",
    )


@dataclass(frozen=True)
class Reruns:
    times: int
    by_size: pd.DataFrame
    mean_accuracy: float
    perfect: float  # the share of networks without a test error
    table_accuracy: Interval
    as_good: Interval
    sizes_covering_accuracy: int
    sizes_covering_epochs: int
    advantage: Interval  # of the recommended sizes, on the unused rows
    eleven_gain: Interval
    extra_ambiguity: Interval
    best_on_test: float
    best_on_unused: float
    accuracies: Floats = field(repr=False)  # each rerun's mean


def against_paper(reruns: pd.DataFrame, paper: pd.DataFrame, recommended: Sequence[int]) -> Reruns:
    """Hold the reruns against the paper's Table 6, on the hidden sizes that both have."""
    wide, sizes = reruns.pivot(index="rerun", columns="hidden"), by_size(reruns)
    accuracy, unused = wide["accuracy"].astype(float), wide["unused_accuracy"].astype(float)
    shared = paper.index.intersection(sizes.index)
    # As good: with both tables sorted, no entry of ours is below the paper's.
    as_good = (np.sort(accuracy[shared].round(3)) >= np.sort(paper["accuracy"][shared])).all(axis=1)
    best = accuracy.eq(accuracy.max(axis=1), axis=0)

    def covering(measure: str) -> int:
        ours = sizes[measure]
        return sum(round(ours[h].low, 3) <= paper[measure][h] <= round(ours[h].high, 3) for h in shared)

    return Reruns(
        times=len(wide),
        by_size=sizes,
        mean_accuracy=float(accuracy.mean(axis=None)),
        perfect=float((accuracy == 1).mean(axis=None)),
        table_accuracy=spread(accuracy.mean(axis=1)),
        as_good=exact(int(as_good.sum()), len(wide) if len(shared) else 0),
        sizes_covering_accuracy=covering("accuracy"),
        sizes_covering_epochs=covering("epochs"),
        advantage=_gain(unused, recommended),
        eleven_gain=_gain(unused, [11]),
        extra_ambiguity=_gain(wide["unused_poorly_separated"], paper.index[paper["poorly_separated"]]),
        best_on_test=float(accuracy.max(axis=1).mean()),
        best_on_unused=float(unused[best].mean(axis=1).mean()),
        accuracies=accuracy.mean(axis=1).to_numpy(),
    )


def _gain(by_rerun_and_size: pd.DataFrame, sizes: Sequence[int]) -> Interval:
    """The mean over these sizes minus the mean over the others, paired within each rerun."""
    chosen, table = by_rerun_and_size.columns.isin(sizes), by_rerun_and_size.astype(float)
    return rerun_mean(table.loc[:, chosen].mean(axis=1) - table.loc[:, ~chosen].mean(axis=1))
