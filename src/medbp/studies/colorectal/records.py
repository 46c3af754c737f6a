"""A cohort as the paper sees it: inputs, months of life, and whether the cancer came back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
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
    """One row a patient, with times in months. `names` and `sources` give each column of X and the input behind it.

    `event` is what the network's second output predicts.
    """

    X: Floats
    y: Floats
    names: NDArray[np.str_]
    sources: NDArray[np.str_]
    event: str = "recurrence"

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        """Each patient's first row that has both outcomes."""
        death, recurrence = cohort.spec.outcome, cohort.spec.recurrence or cohort.spec.outcome
        y = outcomes(cohort) * [months_per_unit(death), 1, months_per_unit(recurrence), 1]
        known = np.flatnonzero(~np.isnan(y).any(axis=1))
        first = np.sort(known[np.unique(cohort.groups[known], return_index=True)[1]])
        names, sources = np.array(cohort.schema.names), np.array(cohort.schema.sources)
        return cls(cohort.X[first], y[first], names, sources, "recurrence" if cohort.recurrence else "death")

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
        fitted = clone(cleaning).fit(self.X, self.y)
        kept = fitted.columns_
        return replace(self, X=fitted.transform(self.X), names=self.names[kept], sources=self.sources[kept])

    def cleaning_table(self, cleaning: Cleaning) -> pd.DataFrame:
        """What the cleaning does to each column, by falling information gain."""
        fitted = clone(cleaning).fit(self.X, self.y)
        columns = {
            "missing": np.isnan(self.X).mean(axis=0),
            "winsorised": ((fitted.low_ > self.X) | (fitted.high_ < self.X)).sum(axis=0),
            "gain": fitted.gain_,
            "kept": np.isin(np.arange(len(self.names)), fitted.columns_),
        }
        return pd.DataFrame(columns, index=self.names).sort_values("gain", ascending=False, kind="stable")
