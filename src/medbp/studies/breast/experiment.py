"""The breast paper's experiment: one split, and one network for each hidden size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from medbp.evaluation.models import mean_imputer
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import Interval, exact, rerun_mean, spread

POOR_GAP = 0.05  # the paper objects to outputs 0.02 apart, and accepts its own 0.06
TOOLBOX_TEST_SHARE = 0.2  # MATLAB sets these rows aside and never trains on them
PAPER_INPUTS = 9


@dataclass(frozen=True)
class Run:
    """The fitted networks, and their outputs on the test rows."""

    networks: dict[int, Estimator]
    outputs: dict[int, Floats]
    positive: Ints

    def table(self) -> pd.DataFrame:
        """The paper's Table 6."""
        return pd.DataFrame(self.measures()).set_index("hidden")

    def measures(self) -> list[dict[str, Any]]:
        gaps = {hidden: outputs[:, 1] - outputs[:, 0] for hidden, outputs in self.outputs.items()}
        return [
            {
                "hidden": hidden,
                "epochs": self.networks[hidden].n_epochs_,
                "accuracy": np.mean((gap > 0) == self.positive),
                "poorly_separated": bool((np.abs(gap) < POOR_GAP).any()),
            }
            for hidden, gap in gaps.items()
        ]


@dataclass(frozen=True, repr=False)
class Experiment:
    """`codes` is (n, 2): 0 1 for a case and 1 0 for a control. `training` and `test` are (controls, cases)."""

    X: Floats
    codes: Floats
    network: Estimator
    hidden: Sequence[int]
    training: Sequence[int]
    test: Sequence[int]
    swapped: bool = False

    def fitted_to_table(self) -> Experiment:
        """With too few cases and more controls, the two training counts change places.

        A group that is still too small gives a fifth at most to testing, and the rest to training.
        """
        sizes = self.codes.sum(axis=0).astype(int)
        few_cases = sizes[1] < min(self.training[1] + self.test[1], sizes[0])
        test = np.minimum(self.test, np.maximum(sizes // 5, 1))
        training = np.minimum(self.training[::-1] if few_cases else self.training, sizes - test)
        swapped = bool(training[0] > self.training[0])
        return replace(self, training=training.tolist(), test=test.tolist(), swapped=swapped)

    @property
    def cost(self) -> float:
        """The work of a fit, relative to one with the paper's number of inputs."""
        return max(1.0, float(self.X.shape[1] / PAPER_INPUTS) ** 2)

    def split(self, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """The training and the test rows, each in random order."""
        drawn = [
            np.split(rng.choice(np.flatnonzero(member), trained + tested, replace=False), [trained])
            for member, trained, tested in zip(self.codes.T, self.training, self.test, strict=True)
        ]
        train, test = (rng.permutation(np.concatenate(part)) for part in zip(*drawn, strict=True))
        return train, test

    def run(self, seed: int) -> Run:
        rng = np.random.default_rng(seed)
        train, test = self.split(rng)
        imputer = mean_imputer()
        X, X_test, codes = imputer.fit_transform(self.X[train]), imputer.transform(self.X[test]), self.codes[train]

        networks, settings = {}, self.network.get_params()
        for hidden in self.hidden:
            rows = rng.permutation(len(X))[round(TOOLBOX_TEST_SHARE * len(X)) :]
            own = {"hidden": (hidden,), "random_state": int(rng.integers(2**31))}
            networks[hidden] = type(self.network)(**settings | own).fit(X[rows], codes[rows])
        outputs = {hidden: network.predict(X_test) for hidden, network in networks.items()}
        return Run(networks, outputs, self.codes[test, 1].astype(np.int64))

    def reruns(self, times: int, seed: int) -> pd.DataFrame:
        """A row for each rerun and hidden size. Each rerun draws a new split and new weights."""
        tables = rerun(lambda own: self.run(own).measures(), times, seed)
        return pd.DataFrame({"rerun": number} | row for number, table in enumerate(tables) for row in table)

    def epochs_by_trainer(
        self, networks: Mapping[str, Estimator], paper: pd.DataFrame, times: int, seed: int
    ) -> pd.DataFrame:
        """For each network, the epochs that it takes, and how often they are in the paper's range."""
        rows = {}
        for name, network in networks.items():
            epochs = replace(self, network=network, hidden=network.hidden).reruns(times, seed)["epochs"]
            like_paper = float(epochs.between(paper["epochs"].min(), paper["epochs"].max()).mean())
            rows[name] = {"epochs": spread(epochs), "like_paper": like_paper}
        return pd.DataFrame.from_dict(rows, orient="index")


@dataclass(frozen=True)
class Reruns:
    """`by_size` has a row for each hidden size, and one named "all"."""

    times: int
    by_size: pd.DataFrame
    as_good: Interval  # the share of reruns whose table is at least as good as the paper's
    accuracies: Floats = field(repr=False)  # each rerun's mean


def against_paper(reruns: pd.DataFrame, paper: pd.DataFrame) -> Reruns:
    """Hold the reruns against the paper's Table 6, on the hidden sizes that both have."""
    accuracy = reruns.pivot(index="rerun", columns="hidden", values="accuracy")
    shared = paper.index.intersection(accuracy.columns)
    # As good: with both tables sorted, no entry of ours is below the paper's.
    as_good = (np.sort(accuracy[shared].round(3)) >= np.sort(paper["accuracy"][shared])).all(axis=1)
    by_size = {
        hidden: {
            "epochs": rerun_mean(runs.groupby("rerun")["epochs"].mean()),
            "perfect": float((runs["accuracy"] == 1).mean()),
        }
        for hidden, runs in [*reruns.groupby("hidden"), ("all", reruns)]
    }
    return Reruns(
        times=len(accuracy),
        by_size=pd.DataFrame.from_dict(by_size, orient="index"),
        as_good=exact(int(as_good.sum()), len(accuracy) if len(shared) else 0),
        accuracies=accuracy.mean(axis=1).to_numpy(),
    )
