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
from medbp.language import N_, _, joined, speaking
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
    """What is wrong with a column. It is put in words late, as a note is translated and a refusal is not."""

    sentence: str  # which begins with {column}
    target: str = ""  # what it gives away
    figures: tuple[float, ...] = ()
    refuse: bool = True  # if not, it is only reported
    of_recurrence: bool = False

    def about(self, column: str) -> str:
        figures = dict(zip(("first", "second"), self.figures, strict=False))
        found = _(self.sentence, column=column, target=_(self.target), **figures)
        return joined(found, _("This is with recurrence as the outcome.") if self.of_recurrence else "")

    @property
    def reason(self) -> str:
        """In English, to complete "The column ..."."""
        with speaking("en"):
            return self.about("").strip(" .")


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
                findings.append(
                    Finding(N_("{column} is filled or empty according to {target}, which gives it away."), name)
                )
        return max(filter(None, findings), key=lambda finding: finding.refuse, default=None)

    def _enough(self, rows: int) -> bool:
        return rows * self.patients / len(self.y) >= FEWEST_APART

    def _by_emptiness(self, present: Mask, label: Mask, what: str) -> Finding | None:
        """The models are told which cells are empty, so a cause of death is a leak even if half of the dead lack it."""
        if present.all() or (accuracy := self._best_accuracy(present.astype(np.int64), label)) == 0.5:
            return None
        empty = np.array([1 - present[label == side].mean() for side in (True, False)])
        one_sided = any(
            shares.max() >= ONE_SIDED and shares.min() <= ELSEWHERE * shares.max() for shares in (empty, 1 - empty)
        )
        if accuracy >= BY_EMPTINESS or one_sided:
            sentence = N_(
                "{column} is empty in {first:.0%} of rows with {target} and {second:.0%} of the others, so its empty "
                "cells give the outcome away."
            )
            return Finding(sentence, what, tuple(empty))
        sentence = N_(
            "{column} is empty in {first:.0%} of rows with {target} and {second:.0%} of the others, which a model can "
            "exploit."
        )
        return Finding(sentence, what, tuple(empty), refuse=False) if accuracy >= NOTABLE_EMPTINESS else None

    def _by_value(self, values: Floats, label: Mask, category: bool, what: str) -> Finding | None:
        cases, controls = int(label.sum()), int((~label).sum())
        if not cases or not controls:
            return None
        codes, counts = np.unique(values, return_inverse=True, return_counts=True)[1:]
        if category or len(counts) <= 10:
            accuracy = self._best_accuracy(codes, label)
            if accuracy >= BY_VALUE:
                return Finding(
                    N_("{column} alone gives {target} away (balanced accuracy {first:.0%})."), what, (accuracy,)
                )
        auc = (_midranks(counts)[codes][label].sum() - cases * (cases + 1) / 2) / (cases * controls)
        if category or max(auc, 1 - auc) < BY_ORDER:
            return None
        # Real markers can separate a handful of controls, and some of many genes will.
        if not self._enough(min(cases, controls)) or self.inputs > self.patients:
            return Finding(
                N_("{column} alone separates the two outcomes, as can happen with few patients or many inputs."),
                refuse=False,
            )
        return Finding(N_("{column} alone gives {target} away (AUC {first:.3f})."), what, (max(auc, 1 - auc),))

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
        codes, counts = np.unique(values, return_inverse=True, return_counts=True)[1:]
        places, tied = np.unique(time, return_inverse=True, return_counts=True)[1:]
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
            return Finding(N_("{column} nearly equals {target} (rank correlation {first:.3f})."), name, (correlation,))
        # Counting both the first and the last day shifts a time by one.
        equal = 0 if category else max(np.mean(values == time + shift) for shift in (-1, 0, 1))
        if equal >= self.targets.equal_share and len(tied) >= 10 and correlation > 0.5:
            return Finding(N_("{column} nearly equals {target} (they agree in {first:.0%} of rows)."), name, (equal,))
        varied = self._enough(len(values) - int(max(counts.max(), tied.max())))
        if varied and abs(_gamma(ranks[codes], places)) >= SAME_ORDER:
            return Finding(N_("{column} sorts the rows by {target}, as bands of it would."), name)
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
