"""Inputs that alone give the outcome away. The limits lie above what honest predictors reach."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.cohort.outcomes import KINDS
from medbp.cohort.outcomes.base import LeakTargets
from medbp.cohort.spec import Kind
from medbp.tables.columns import Column
from medbp.tables.table import Floats, Mask

BY_VALUE = 0.97  # balanced accuracy of the best rule on a category
BY_ORDER = 0.995  # AUC of a measurement
BY_EMPTINESS = 0.85  # balanced accuracy of "this cell is empty"
NOTABLE_EMPTINESS = 0.7
ONE_SIDED, ELSEWHERE = 0.25, 0.02  # a share of one class, and the other's share as a part of that
SAME_QUANTITY = 0.995  # rank correlation with a time or an amount
SAME_ORDER = 0.99  # Goodman and Kruskal's gamma, which ignores ties and so finds bands too
FEWEST_APART = 20  # patients; fewer may be set apart by an honest input


@dataclass(frozen=True)
class Finding:
    reason: str  # completes "The column ..."
    refuse: bool = True  # if not, it is only reported


@dataclass(frozen=True, repr=False)
class LeakTest:
    kind: Kind
    y: NDArray[Any]
    patients: int
    inputs: int  # with many inputs, chance alone produces stronger ones
    horizon: float | None = None

    @cached_property
    def targets(self) -> LeakTargets:
        return KINDS[self.kind].leak_targets(self.y, self.horizon)

    def __call__(self, column: Column) -> Finding | None:
        """The gravest finding about one input."""
        category = column.kind == "category"
        values = np.asarray(pd.Categorical(column.values).codes if category else column.values, dtype=float)
        present = values >= 0 if category else ~np.isnan(values)
        findings, name = [], self.targets.amount_name
        for what, (known, label) in self.targets.statuses.items():
            rows = known & present
            findings.append(self._by_emptiness(present[known], label[known], what))
            findings.append(self._by_value(values[rows], label[rows], category, what))
        for rows, time in self.targets.amounts:
            findings.append(self._repeats_time(values[rows & present], time[rows & present], category))
            if not present[rows].all() and self._repeats_time(present[rows].astype(float), time[rows], category=True):
                findings.append(Finding(f"is filled or empty according to {name}, which gives it away"))
        return max(filter(None, findings), key=lambda finding: finding.refuse, default=None)

    def _enough(self, rows: int) -> bool:
        return rows * self.patients / len(self.y) >= FEWEST_APART

    def _by_emptiness(self, present: Mask, label: Mask, what: str) -> Finding | None:
        """The models are told which cells are empty, so a cause of death is a leak even if half of the dead lack it."""
        if present.all() or (accuracy := self._best_accuracy(present.astype(np.int64), label)) == 0.5:
            return None
        empty = np.array([1 - present[label == side].mean() for side in (True, False)])
        found = f"is empty in {empty[0]:.0%} of rows with {what} and {empty[1]:.0%} of the others"
        one_sided = any(
            shares.max() >= ONE_SIDED and shares.min() <= ELSEWHERE * shares.max() for shares in (empty, 1 - empty)
        )
        if accuracy >= BY_EMPTINESS or one_sided:
            return Finding(f"{found}, so its empty cells give the outcome away")
        return Finding(f"{found}, which a model can exploit", refuse=False) if accuracy >= NOTABLE_EMPTINESS else None

    def _by_value(self, values: Floats, label: Mask, category: bool, what: str) -> Finding | None:
        cases, controls = int(label.sum()), int((~label).sum())
        if not cases or not controls:
            return None
        _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        if category or len(counts) <= 10:
            accuracy = self._best_accuracy(codes, label)
            if accuracy >= BY_VALUE:
                return Finding(f"alone gives {what} away (balanced accuracy {accuracy:.0%})")
        auc = (_midranks(counts)[codes][label].sum() - cases * (cases + 1) / 2) / (cases * controls)
        if category or max(auc, 1 - auc) < BY_ORDER:
            return None
        # Real markers can separate a handful of controls, and some of many genes will.
        if not self._enough(min(cases, controls)) or self.inputs > self.patients:
            return Finding("alone separates the classes, as can happen in a small or wide table", refuse=False)
        return Finding(f"alone gives {what} away (AUC {max(auc, 1 - auc):.3f})")

    def _best_accuracy(self, codes: NDArray[np.int64], label: Mask) -> float:
        """Balanced accuracy of giving each value its likelier class; 0.5 if chance could explain it."""
        table = np.bincount(2 * codes + label, minlength=2 * (codes.max() + 1)).reshape(-1, 2)
        if not table.sum(axis=0).all():
            return 0.5
        independent = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(codes)
        seen = table > 0
        log_likelihood_ratio = (table[seen] * np.log(table[seen] / independent[seen])).sum()
        if log_likelihood_ratio * self.patients / len(self.y) < math.log(1000 * self.inputs) + len(table):
            return 0.5
        return float((table / table.sum(axis=0)).max(axis=1).sum() / 2)

    def _repeats_time(self, values: Floats, time: Floats, category: bool) -> Finding | None:
        """Ranks are compared, so that a logarithm, another unit or a set of bands is found as the time itself is."""
        if len(values) < 15 or np.ptp(values) == 0 or np.ptp(time) == 0:
            return None
        name = self.targets.amount_name
        _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        _, places, tied = np.unique(time, return_inverse=True, return_counts=True)
        time_ranks = _midranks(tied)[places]
        if category and len(counts) > len(values) / 5:
            return None  # so many categories can be put in any order
        ranks = np.bincount(codes, time_ranks) / counts if category else _midranks(counts)
        if np.ptp(ranks) == 0:
            return None
        correlation = np.corrcoef(ranks[codes], time_ranks)[0, 1]
        if abs(correlation) <= 0.3:
            return None
        if abs(correlation) >= SAME_QUANTITY:
            return Finding(f"nearly equals {name} (rank correlation {correlation:.3f})")
        # Counting both the first and the last day shifts a time by one.
        equal = 0 if category else max(np.mean(values == time + shift) for shift in (-1, 0, 1))
        if equal >= self.targets.equal_share and len(tied) >= 10 and correlation > 0.5:
            return Finding(f"nearly equals {name} (they agree in {equal:.0%} of rows)")
        varied = self._enough(len(values) - int(max(counts.max(), tied.max())))
        if varied and abs(_gamma(ranks[codes], places)) >= SAME_ORDER:
            return Finding(f"sorts the rows by {name}, as bands of it would")
        return None


def _midranks(counts: NDArray[np.intp]) -> Floats:
    """The rank of each distinct value, from how often each occurs."""
    return np.asarray(np.cumsum(counts) - (counts - 1) / 2)


def _gamma(first: Floats, second: NDArray[np.intp]) -> float:
    """Concordant minus discordant pairs, as a share of both. Each variable is first cut into 200 bands at most."""
    bands = []
    for values in (first, second):
        distinct, codes = np.unique(values, return_inverse=True)
        bands.append(codes * min(len(distinct), 200) // len(distinct))
    width = bands[1].max() + 1
    table = np.bincount(bands[0] * width + bands[1], minlength=(bands[0].max() + 1) * width).reshape(-1, width)
    agree, differ = ((t[1:, 1:] * t.cumsum(0).cumsum(1)[:-1, :-1]).sum() for t in (table, table[::-1]))
    return float((agree - differ) / max(agree + differ, 1))
