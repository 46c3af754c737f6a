"""The bladder paper's experiment: one split within each group, and one network trained to a tiny error."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from medbp.cohort import Cohort
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import rerun_mean, spread
from medbp.metrics.two_by_two import TwoByTwo

LEAST_REFERENCE, MOST_REFERENCE = 100, 4000  # rows of each group in the larger test
STARTS = 5
PILOT_RUNS = 5
USUAL_WORK = 5000  # epochs times training rows, in a rerun that can be afforded 1,000 times
VALUES_PER_WORK = 100  # preparing this many values takes as long as one row for one epoch
MOST_WORK = 1_000_000  # epochs times rows, in one fit of the validated arm
LEAST_EPOCHS = 30


@dataclass(frozen=True, repr=False)
class Sample:
    X: Floats
    y: Ints

    def judge(self, network: Estimator) -> TwoByTwo:
        return TwoByTwo.of(self.y, network.predict(self.X))


@dataclass(frozen=True, repr=False)
class Split:
    """Prepared rows. `reference` is a much larger test set, where there is one."""

    training: Sample
    test: Sample
    reference: Sample | None


@dataclass(frozen=True, repr=False)
class Run:
    network: Estimator
    training: TwoByTwo
    test: TwoByTwo
    reference: TwoByTwo | None

    def measures(self) -> dict[str, Any]:
        reference = self.reference.estimates() if self.reference else {}
        return {
            **self.test.estimates(),
            **{f"reference_{name}": value for name, value in reference.items()},
            "training_accuracy": self.training.estimates()["accuracy"],
            "epochs": self.network.n_epochs_,
            "reached_goal": self.network.stop_reason_ == "goal",
        }


@dataclass(frozen=True, repr=False)
class Experiment:
    """`training` and `test` are (controls, cases). A group with fewer rows is split in the same proportion."""

    cohort: Cohort
    preparation: Estimator
    network: Estimator
    training: tuple[int, int]
    test: tuple[int, int]

    @cached_property
    def external(self) -> Cohort | None:
        """The external table, if it has every input and is large enough to stand for the truth."""
        external = self.cohort.external
        if external is None or external.schema.names != self.cohort.schema.names:
            return None
        return external if np.bincount(external.y).min() >= LEAST_REFERENCE else None

    def split(self, rng: np.random.Generator, y: Ints) -> Split:
        """Rows are drawn without regard to patients, as in the paper. The reference shares no patient with training."""
        cohort = self.cohort
        parts = zip(*(self._draw(y, group, rng) for group in (0, 1)), strict=True)
        train, test, unused = map(np.concatenate, parts)
        preparation = clone(self.preparation)
        training = Sample(preparation.fit_transform(cohort.X[train], y[train]), y[train])

        reference = None
        unused = unused[~np.isin(cohort.groups[unused], cohort.groups[train])]
        if self.external:
            rows = rng.choice(len(self.external), min(len(self.external), 2 * MOST_REFERENCE), replace=False)
            reference = Sample(preparation.transform(self.external.X[rows]), self.external.y[rows])
        elif np.bincount(y[unused], minlength=2).min() >= LEAST_REFERENCE:
            reference = Sample(preparation.transform(cohort.X[unused]), y[unused])
        return Split(training, Sample(preparation.transform(cohort.X[test]), y[test]), reference)

    def train(self, split: Split, start: int, **changes: Any) -> Run:
        network = type(self.network)(**self.network.get_params() | changes | {"random_state": start})
        network.fit(split.training.X, split.training.y)
        reference = split.reference.judge(network) if split.reference else None
        return Run(network, split.training.judge(network), split.test.judge(network), reference)

    def run(self, seed: int, **changes: Any) -> Run:
        """The same seed gives the same split and starting weights, whatever the `changes` to the trainer."""
        rng = np.random.default_rng(seed)
        return self.train(self.split(rng, self.cohort.y), int(rng.integers(2**31)), **changes)

    def cost(self, seed: int) -> int:
        """The work of a rerun relative to a usual one, from a few trial runs."""
        runs = rerun(self.run, PILOT_RUNS, seed)
        epochs = float(np.mean([run.network.n_epochs_ for run in runs]))
        work = epochs * (runs[0].training.cases + runs[0].training.controls)
        reference = runs[0].reference
        prepared = (reference.cases + reference.controls) * self.cohort.X.shape[1] if reference else 0
        return math.ceil((work + prepared / VALUES_PER_WORK) / USUAL_WORK)

    def reruns(self, times: int, seed: int) -> pd.DataFrame:
        """A row for each rerun, with a new split and new weights."""
        return _tabulate(self.run, times, seed)

    def shuffled_reruns(self, times: int, seed: int) -> pd.DataFrame:
        """Reruns in which the diagnoses are dealt out at random, before any input is chosen."""

        def shuffled(own: int) -> Run:
            rng = np.random.default_rng(own)
            split = self.split(rng, rng.permutation(self.cohort.y))
            return self.train(replace(split, reference=None), int(rng.integers(2**31)))

        return _tabulate(shuffled, times, seed)

    def remedies(self, changes: Mapping[str, Mapping[str, Any]], times: int, seed: int) -> pd.DataFrame:
        """What the best of several starts, and each change, gains over the paper's network on the same splits."""

        def on_one_split(own: int) -> list[dict[str, Any]]:
            rng = np.random.default_rng(own)
            split, starts = self.split(rng, self.cohort.y), rng.integers(2**31, size=STARTS).tolist()
            tries = [self.train(split, start) for start in starts]
            runs = {"paper": tries[0], "best_start": min(tries, key=lambda run: run.network.history_["loss"][-1])}
            runs |= {name: self.train(split, starts[0], **change) for name, change in changes.items()}
            held_out = {name: (run.reference or run.test).estimates()["accuracy"] for name, run in runs.items()}
            return [
                run.measures() | {"name": name, "held_out": held_out[name], "gain": held_out[name] - held_out["paper"]}
                for name, run in runs.items()
            ]

        table = pd.DataFrame(row for rows in rerun(on_one_split, times, seed) for row in rows)
        by_name = table.groupby("name", sort=False)
        return (
            by_name[["reached_goal", "training_accuracy", "held_out"]]
            .mean()
            .assign(gain=by_name["gain"].apply(rerun_mean))
        )

    def _draw(self, y: Ints, group: int, rng: np.random.Generator) -> list[Ints]:
        """One group's training, test and unused rows."""
        rows, wanted = np.flatnonzero(y == group), self.training[group] + self.test[group]
        size = min(len(rows), wanted)
        tested = max(1, round(size * self.test[group] / wanted))
        drawn = rng.choice(rows, min(len(rows), size + MOST_REFERENCE), replace=False)
        return np.split(drawn, [size - tested, size])


def _tabulate(run: Callable[[int], Run], times: int, seed: int) -> pd.DataFrame:
    return pd.DataFrame(rerun(lambda own: run(own).measures(), times, seed))


def summarise(reruns: pd.DataFrame) -> dict[str, Any]:
    return {
        "times": len(reruns),
        **{name: spread(reruns[name]) for name in reruns if name != "reached_goal"},
        "reached_goal": float(reruns["reached_goal"].mean()),
    }


def as_good_as(reruns: pd.DataFrame, paper: TwoByTwo) -> float:
    """The share of reruns that match or beat both the paper's sensitivity and its specificity."""
    rates = paper.estimates()
    return float(
        ((reruns["sensitivity"] >= rates["sensitivity"]) & (reruns["specificity"] >= rates["specificity"])).mean()
    )


def misses(reruns: pd.DataFrame) -> pd.DataFrame:
    """Each rerun's test result minus the same network's result on the reference; no rows if there is none."""
    rates = ["sensitivity", "specificity"]
    reference = reruns.reindex(columns=[f"reference_{rate}" for rate in rates]).set_axis(rates, axis=1)
    return (reruns[rates] - reference).dropna()


def affordable_epochs(epochs: int, rows: int, quick: bool) -> int:
    """The paper's limit, lowered for tables on which Levenberg-Marquardt would use it all and take hours."""
    return min(epochs, max(LEAST_EPOCHS, MOST_WORK // rows // (5 if quick else 1)))
