"""A cohort as the paper sees it: inputs, months of life, and whether the cancer came back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from medbp.cohort import Cohort
from medbp.cohort.spec import DAYS_IN, Outcome
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats, Ints, Mask
from medbp.network.intervals import rounded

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
    """Times are in months. `names` and `sources` give each column of X and the input behind it."""

    X: Floats
    y: Floats
    groups: Ints
    names: NDArray[np.str_]
    sources: NDArray[np.str_]

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        """Every row with both outcomes, but for duplicates."""
        death, recurrence = cohort.spec.outcome, cohort.spec.recurrence or cohort.spec.outcome
        y = outcomes(cohort) * [months_per_unit(death), 1, months_per_unit(recurrence), 1]
        names, sources = np.array(cohort.schema.names), np.array(cohort.schema.sources)
        kept = ~cohort.repeated & ~np.isnan(y).any(axis=1)
        return cls(cohort.X, y, cohort.groups, names, sources).rows(kept)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def limit(self) -> float:
        """Where a mean survival time is cut off: the 95th centile of follow-up, rounded."""
        return rounded(float(np.quantile(self.y[:, TIME], 0.95)))

    def rows(self, rows: Mask | Ints) -> Self:
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        return replace(self, X=self.X[rows], y=self.y[rows], groups=groups)

    def draw(self, rows: int, seed: int) -> Self:
        """Up to that many rows, taken patient by patient at random."""
        turn = np.random.default_rng(seed).permutation(self.groups.max() + 1)[self.groups]
        return self.rows(np.sort(np.argsort(turn, kind="stable")[:rows]))

    def cleaned(self, cleaning: Estimator) -> Self:
        """Cleaned as a whole, before any split, as in the paper."""
        fitted = clone(cleaning).fit(self.X, self.y)
        kept = kept_columns(fitted)
        return replace(self, X=fitted.transform(self.X), names=self.names[kept], sources=self.sources[kept])


def kept_columns(cleaning: Estimator) -> Ints:
    return np.asarray(cleaning["repair"].columns_[cleaning["informationgain"].columns_])


def cleaning_table(records: Records, cleaning: Estimator) -> pd.DataFrame:
    """What the cleaning does to each column, by falling information gain. A dropped column has no gain."""
    fitted = clone(cleaning).fit(records.X, records.y)
    repair, gain = fitted["repair"], np.full(len(records.names), np.nan)
    gain[repair.columns_] = fitted["informationgain"].scores(repair.transform(records.X), records.y)
    columns = {
        "missing": np.isnan(records.X).mean(axis=0),
        "winsorised": repair.outliers(records.X).sum(axis=0) * ~np.isnan(gain),
        "gain": gain,
        "kept": np.isin(np.arange(len(gain)), kept_columns(fitted)),
    }
    return pd.DataFrame(columns, index=records.names).sort_values("gain", ascending=False, kind="stable")
