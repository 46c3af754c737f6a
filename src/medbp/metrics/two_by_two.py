"""The two-by-two table of a diagnostic test, and what follows from its rates."""

from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import Interval, exact
from medbp.metrics.risk_metrics import CUT_OFF

MARGIN = 0.05


@dataclass(frozen=True)
class TwoByTwo:
    true_positive: int
    false_negative: int
    false_positive: int
    true_negative: int

    @classmethod
    def of(cls, y: Ints, outputs: Floats) -> Self:
        """An output above the cut-off is positive."""
        case, called = y == 1, outputs > CUT_OFF
        return cls(*(int(np.sum(truth & call)) for truth in (case, ~case) for call in (called, ~called)))

    @property
    def cases(self) -> int:
        return self.true_positive + self.false_negative

    @property
    def controls(self) -> int:
        return self.false_positive + self.true_negative

    def rates(self) -> dict[str, Interval]:
        """Each with its exact interval."""
        return {
            "accuracy": exact(self.true_positive + self.true_negative, self.cases + self.controls),
            "sensitivity": exact(self.true_positive, self.cases),
            "specificity": exact(self.true_negative, self.controls),
            "ppv": exact(self.true_positive, self.true_positive + self.false_positive),
            "npv": exact(self.true_negative, self.true_negative + self.false_negative),
        }

    def estimates(self) -> dict[str, float]:
        return {name: rate.estimate for name, rate in self.rates().items()}


def ppv_at(prevalence: ArrayLike, sensitivity: float, specificity: float) -> Floats:
    """Bayes' rule; NaN for a test that is never positive."""
    share = np.asarray(prevalence, dtype=float)
    true, false = sensitivity * share, (1 - specificity) * (1 - share)
    return np.asarray(true / np.where(true + false > 0, true + false, np.nan))


def patients_needed(rate: float) -> int:
    """The fewest patients for whom the exact interval around this rate is at most twice MARGIN wide."""
    intervals = ((patients, exact(round(rate * patients), patients)) for patients in count(1))
    return next(patients for patients, interval in intervals if interval.high - interval.low <= 2 * MARGIN)
