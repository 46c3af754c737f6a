"""Inputs that alone give the outcome away. The limits lie above what honest predictors reach."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.cohort.columns import Column
from medbp.cohort.spec import Kind

Floats = NDArray[np.float64]
BY_VALUE = 0.97  # balanced accuracy of the best rule on a category
BY_ORDER = 0.995  # AUC of a measurement
BY_EMPTINESS = 0.85  # balanced accuracy of "this cell is empty"
NOTABLE_EMPTINESS = 0.7
SAME_QUANTITY = 0.995  # correlation with a time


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

    @cached_property
    def _label(self) -> NDArray[np.bool_]:
        return np.asarray((self.y[:, 1] if self.kind == "survival" else self.y) == 1)

    def __call__(self, column: Column) -> Finding | None:
        """The gravest finding about one input."""
        category = column.kind == "category"
        values = np.asarray(pd.Categorical(column.values).codes if category else column.values, dtype=float)
        present = values >= 0 if category else ~np.isnan(values)
        findings = []
        if self.kind != "diagnosis" and not category:
            findings.append(self._repeats_time(values, present))
        if self.kind != "pathway":
            findings += [
                self._by_emptiness(present),
                self._by_value(values[present], self._label[present], category),
            ]
        return max(filter(None, findings), key=lambda finding: finding.refuse, default=None)

    def _by_emptiness(self, present: NDArray[np.bool_]) -> Finding | None:
        accuracy = self._best_accuracy(present.astype(np.int64), self._label)
        if accuracy < NOTABLE_EMPTINESS:
            return None
        shares = [1 - present[self._label == side].mean() for side in (True, False)]
        found = f"is empty in {shares[0]:.0%} of rows with the outcome and {shares[1]:.0%} of the others"
        if accuracy < BY_EMPTINESS:
            return Finding(f"{found}, which a model can exploit", refuse=False)
        return Finding(f"{found}, so its empty cells give the outcome away")

    def _by_value(self, values: Floats, label: NDArray[np.bool_], category: bool) -> Finding | None:
        cases, controls = int(label.sum()), int((~label).sum())
        if not cases or not controls:
            return None
        _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        if category or len(counts) <= 10:
            accuracy = self._best_accuracy(codes, label)
            if accuracy >= BY_VALUE:
                return Finding(f"alone gives the outcome away (balanced accuracy {accuracy:.0%})")
        ranks = (np.cumsum(counts) - (counts - 1) / 2)[codes]
        auc = (ranks[label].sum() - cases * (cases + 1) / 2) / (cases * controls)
        if category or max(auc, 1 - auc) < BY_ORDER:
            return None
        # Real markers can separate a handful of controls, and some of many genes will.
        if min(cases, controls) * self.patients / len(self.y) < 20 or self.inputs > self.patients:
            return Finding("alone separates the classes, as can happen in a small or wide table", refuse=False)
        return Finding(f"alone gives the outcome away (AUC {max(auc, 1 - auc):.3f})")

    def _best_accuracy(self, codes: NDArray[np.int64], label: NDArray[np.bool_]) -> float:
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

    def _repeats_time(self, values: Floats, present: NDArray[np.bool_]) -> Finding | None:
        time, what = (self.y, "length of stay") if self.kind == "pathway" else (self.y[:, 0], "follow-up time")
        # A time of death, filled in or meaningful for the dead alone, is follow-up too.
        for rows in [present] if self.kind == "pathway" else [present, present & self._label]:
            x, y = values[rows], time[rows]
            if len(x) < 15 or np.ptp(x) == 0 or np.ptp(y) == 0:
                continue
            correlation = np.corrcoef(x, y)[0, 1]
            if abs(correlation) >= SAME_QUANTITY:
                return Finding(f"nearly equals the {what} (correlation {correlation:.3f})")
            # Counting both the first and the last day shifts a time by one.
            equal = max(np.mean(x == y + shift) for shift in (-1, 0, 1))
            if equal >= (0.75 if self.kind == "pathway" else 0.4) and len(np.unique(y)) >= 10 and correlation > 0.5:
                return Finding(f"nearly equals the {what} (they agree in {equal:.0%} of rows)")
        return None
