"""A cohort as the paper sees it: inputs, months of life, and whether the cancer came back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.base import clone

from medbp.cohort import Cohort
from medbp.cohort.spec import DAYS_IN, Outcome
from medbp.metrics.arrays import Floats
from medbp.network.intervals import rounded
from medbp.studies.colorectal.cleaning import Cleaning

# The columns of an outcome array. Without a record of recurrence, the last two repeat the first two.
TIME, DIED, RECURRED = 0, 1, 3
DEATH, RECURRENCE = slice(0, 2), slice(2, 4)


def outcomes(cohort: Cohort, rows: Cohort | None = None) -> Floats:
    """(n, 4): time and event of death, then of recurrence, each in the spec's own unit; NaN where it is unknown.

    The rows are the cohort's own, or those of another of its outcomes.
    """
    y, second = np.full((cohort.rows_read, 4), np.nan), cohort.recurrence or cohort
    y[cohort.row_numbers, DEATH], y[second.row_numbers, RECURRENCE] = cohort.y, second.y
    y[:, [DIED, RECURRED]] %= 2  # the paper knows no competing events
    return y[(rows or cohort).row_numbers]


def months_per_unit(keys: Outcome) -> float:
    return DAYS_IN[str(keys.unit)] / DAYS_IN["months"]


@dataclass(frozen=True, repr=False)
class Records:
    """One row a patient, with times in months. `event` is what the network's second output predicts."""

    X: Floats
    y: Floats
    event: str = "recurrence"

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        """Each patient's first row that has both outcomes."""
        death, recurrence = cohort.spec.outcome, cohort.spec.recurrence or cohort.spec.outcome
        y = outcomes(cohort) * [months_per_unit(death), 1, months_per_unit(recurrence), 1]
        known = np.flatnonzero(~np.isnan(y).any(axis=1))
        first = np.sort(known[np.unique(cohort.groups[known], return_index=True)[1]])
        return cls(cohort.X[first], y[first], "recurrence" if cohort.recurrence else "death")

    def __len__(self) -> int:
        return len(self.y)

    @property
    def limit(self) -> float:
        """Where a mean survival time is cut off: the 95th centile of follow-up, rounded."""
        return rounded(float(np.quantile(self.y[:, TIME], 0.95)))

    def draw(self, patients: int, seed: int) -> Self:
        """Up to that many, at random."""
        rows = np.sort(np.random.default_rng(seed).permutation(len(self))[:patients])
        return replace(self, X=self.X[rows], y=self.y[rows])

    def cleaned(self, cleaning: Cleaning) -> Self:
        """Cleaned as a whole, before any split, as in the paper."""
        return replace(self, X=clone(cleaning).fit_transform(self.X, self.y))
