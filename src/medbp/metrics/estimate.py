"""A statistic together with each row's influence on it, from which its variance follows.

Arithmetic on estimates applies the delta method, so a metric is written as its definition:
`mean(true_positive) / mean(case)` is the sensitivity and carries what its interval needs.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from medbp.metrics.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Estimate:
    """`influence[i]` is the change in `value` per unit of extra weight on row i.

    `rests_on` marks the rows that limit the precision (the cases, for a sensitivity); None means all.
    """

    value: float
    influence: Floats
    rests_on: Mask | None = None

    def __sub__(self, other: Estimate) -> Estimate:
        return replace(self, value=self.value - other.value, influence=self.influence - other.influence)

    def __truediv__(self, other: Estimate) -> Estimate:
        if other.value == 0:
            return undefined(len(self.influence))
        ratio = self.value / other.value
        return replace(self, value=ratio, influence=(self.influence - ratio * other.influence) / other.value)

    def complement(self) -> Estimate:
        """One minus the estimate."""
        return replace(self, value=1 - self.value, influence=-self.influence)

    def sqrt(self) -> Estimate:
        root = float(np.sqrt(self.value))
        return replace(self, value=root, influence=self.influence / (2 * root) if root else self.influence)

    def within(self, rows: Mask) -> Estimate:
        """An estimate made on these rows alone, as one on the whole table."""
        influence, rests_on = np.zeros(len(rows)), rows.copy()
        influence[rows], rests_on[rows] = self.influence, True if self.rests_on is None else self.rests_on
        return Estimate(self.value, influence, rests_on)

    def patients(self, groups: Ints) -> int:
        """How many patients the estimate rests on."""
        return int(np.count_nonzero(np.bincount(groups if self.rests_on is None else groups[self.rests_on])))

    def variance(self, groups: Ints) -> float:
        """The sandwich variance, with the rows of one patient counted as one observation."""
        patients = self.patients(groups)
        return float(np.sum(np.bincount(groups, self.influence) ** 2)) * patients / max(patients - 1, 1)


def undefined(rows: int) -> Estimate:
    return Estimate(np.nan, np.zeros(rows))


def mean(values: ArrayLike, weights: ArrayLike | None = None) -> Estimate:
    """The weighted mean. A mask as `weights` gives the mean among those rows."""
    value = np.asarray(values, dtype=float)
    weight = np.ones(len(value)) if weights is None else np.asarray(weights, dtype=float)
    total = weight.sum()
    if total == 0:
        return undefined(len(value))
    average = float(np.sum(weight * value) / total)
    return Estimate(average, weight * (value - average) / total, weight > 0)
