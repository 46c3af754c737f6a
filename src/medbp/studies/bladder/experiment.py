"""The bladder paper's experiment: one split within each group, and one network trained to a tiny error."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from medbp.cohort import Cohort
from medbp.evaluation.models import seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import Interval, rerun_mean
from medbp.metrics.two_by_two import TwoByTwo

LEAST_REFERENCE, MOST_REFERENCE = 100, 4000  # rows of each group in the larger test
PAPER_ROWS = 153
LEAST_EPOCHS = 30
RATES = ("sensitivity", "specificity")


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


@dataclass(frozen=True)
class Run:
    network: Estimator = field(repr=False)
    training: TwoByTwo
    test: TwoByTwo
    reference: TwoByTwo | None = field(repr=False)

    def measures(self) -> dict[str, Any]:
        test, reference = self.test.estimates(), self.reference.estimates() if self.reference else {}
        return {
            **{name: test[name] for name in ("accuracy", *RATES)},
            **{f"{rate}_miss": abs(test[rate] - reference.get(rate, np.nan)) for rate in RATES},
            "reference_accuracy": reference.get("accuracy", np.nan),
            "training_accuracy": self.training.estimates()["accuracy"],
            "reached_goal": self.network.stop_reason_ == "goal",
        }


@dataclass(frozen=True, repr=False)
class Experiment:
    """`training` and `test` are (controls, cases). A group with fewer rows is split in the same proportion."""

    cohort: Cohort
    preparation: Estimator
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

    def run(self, networks: Mapping[str, Estimator], seed: int, shuffle: bool = False) -> dict[str, Run]:
        """Train each network on one split, from one seed. `shuffle` first deals the diagnoses out at random."""
        rng = np.random.default_rng(seed)
        if shuffle:
            split = replace(self.split(rng, rng.permutation(self.cohort.y)), reference=None)
        else:
            split = self.split(rng, self.cohort.y)
        start, runs = int(rng.integers(2**31)), {}
        for name, unfitted in networks.items():
            network = seeded(unfitted, start).fit(split.training.X, split.training.y)
            reference = split.reference.judge(network) if split.reference else None
            runs[name] = Run(network, split.training.judge(network), split.test.judge(network), reference)
        return runs

    def reruns(
        self, networks: Mapping[str, Estimator], times: int, seed: int, shuffle: bool = False
    ) -> dict[str, pd.DataFrame]:
        """For each network, a row for each rerun. Each rerun draws a new split and new weights."""

        def measures(own: int) -> dict[str, dict[str, Any]]:
            return {name: run.measures() for name, run in self.run(networks, own, shuffle).items()}

        found = rerun(measures, times, seed)
        return {name: pd.DataFrame(each[name] for each in found) for name in networks}

    def _draw(self, y: Ints, group: int, rng: np.random.Generator) -> list[Ints]:
        """One group's training, test and unused rows."""
        rows, wanted = np.flatnonzero(y == group), self.training[group] + self.test[group]
        size = min(len(rows), wanted)
        tested = max(1, round(size * self.test[group] / wanted))
        drawn = rng.choice(rows, min(len(rows), size + MOST_REFERENCE), replace=False)
        return np.split(drawn, [size - tested, size])


@dataclass(frozen=True)
class Reruns:
    """`means` has a row for each network, and a column for each of `Run.measures`."""

    times: int
    means: pd.DataFrame
    gain: dict[str, Interval]  # in held-out accuracy, over the first network on the same splits
    as_good: dict[str, float]  # the share of reruns that reach both the paper's sensitivity and its specificity


def against_paper(reruns: Mapping[str, pd.DataFrame], paper: TwoByTwo) -> Reruns:
    """Held-out accuracy is that of the larger test, where there is one."""
    held_out = {name: runs["reference_accuracy"].fillna(runs["accuracy"]) for name, runs in reruns.items()}
    first, theirs = next(iter(held_out.values())), pd.Series(paper.estimates())[list(RATES)]
    return Reruns(
        times=len(first),
        means=pd.DataFrame({name: runs.apply(_mean_share) for name, runs in reruns.items()}).T,
        gain={name: _mean_share(accuracy - first, lowest=-1) for name, accuracy in held_out.items()},
        as_good={name: float(runs[list(RATES)].ge(theirs).all(axis=1).mean()) for name, runs in reruns.items()},
    )


def _mean_share(shares: pd.Series, lowest: float = 0) -> Interval:
    """Rounded, so that a mean such as 2.75% prints alike from here and from results.json."""
    return Interval(*np.clip(astuple(rerun_mean(shares)), lowest, 1).round(6).tolist())


def affordable_epochs(epochs: int, rows: int) -> int:
    """The paper's limit, lowered for a larger table than its own, on which training would use it all and take hours."""
    return min(epochs, max(LEAST_EPOCHS, round(epochs * (PAPER_ROWS / rows) ** 2)))
