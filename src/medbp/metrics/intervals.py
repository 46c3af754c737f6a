"""95% intervals: for cross-validated estimates, for counts, and the spread of reruns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from medbp.language import N_, _
from medbp.metrics.arrays import Ints
from medbp.metrics.estimate import Estimate

# What a metric can be: any number, above zero, below one, a share of patients, or a share of well-ranked pairs.
Scale = Literal["real", "positive", "below one", "share", "rank", "rank difference"]
TAIL = 0.025
NOT_ESTIMABLE = N_("not estimable")
MOST_EXTRA_DECIMALS = 4


@dataclass(frozen=True)
class Interval:
    """An estimate with its limits; NaN where it is undefined. `f"{interval:.1%}"` formats all three."""

    estimate: float
    low: float
    high: float

    def complement(self) -> Interval:
        return Interval(1 - self.estimate, 1 - self.high, 1 - self.low)

    def __format__(self, spec: str) -> str:
        if np.isnan(self.estimate):
            return _(NOT_ESTIMABLE)
        estimate, low, high = (number(value, spec) for value in (self.estimate, self.low, self.high))
        return _("{estimate} ({low} to {high})", estimate=estimate, low=low, high=high)


def number(value: float, spec: str) -> str:
    """`format`, with a real minus sign. A small value gets the decimals that tell it from zero, and zero no sign."""
    flags, _point, precision = spec.partition(".")
    for extra in range(MOST_EXTRA_DECIMALS + 1):
        text = format(value, f"{flags}.{int(precision[:-1]) + extra}{precision[-1]}" if precision else spec)
        if re.search("[1-9]", text):
            return text.replace("-", "−")
    return format(0.0, spec.removeprefix("+")) if np.isfinite(value) else _(NOT_ESTIMABLE)


UNDEFINED = Interval(np.nan, np.nan, np.nan)


def cross_validation_inflation(folds: int, repeats: int) -> float:
    """Nadeau and Bengio's correction for overlapping training sets, as a factor on one repeat's variance.

    Theirs is (1 / (folds * repeats) + 1 / (folds - 1)) times the variance of one fold, which is
    `folds` times that of one repeat. More repeats never take the factor below folds / (folds - 1).
    """
    return 1 / repeats + folds / (folds - 1)


def combine(repeats: Sequence[Estimate], groups: Ints, scale: Scale, inflation: float = 1.0, fits: int = 0) -> Interval:
    """The mean of one estimate per repeat of the cross-validation, with its 95% interval.

    A repeat averages several fitted models. Giving their number as `fits` adds how much one such model
    differs from the next, for a metric that hangs on the particular fit.
    """
    value = float(np.mean([estimate.value for estimate in repeats]))
    if not np.isfinite(value):
        return UNDEFINED
    variance = inflation * float(np.mean([estimate.variance(groups) for estimate in repeats]))
    if len(repeats) > 1:
        variance += fits * float(np.var([estimate.value for estimate in repeats], ddof=1))
    patients = min(estimate.patients(groups) for estimate in repeats)
    quantile = float(special.stdtrit(max(patients - 1, 1), 1 - TAIL))
    margin = quantile * float(np.sqrt(variance))
    # A sample without errors has no variance, yet this share of patients may be of a kind that it lacks.
    unseen = 1 - TAIL ** (1 / max(patients, 1))

    if scale in ("share", "rank"):
        low, high = _wilson(value, variance, quantile)
        if scale == "share":
            low, high = max(0, min(low, value - unseen)), min(1, max(high, value + unseen))
        else:  # patients of an unseen kind would be ranked by chance
            by_chance = value + unseen * (0.5 - value)
            low, high = min(low, by_chance), max(high, by_chance)
        return Interval(value, low, high)
    if scale == "positive" and value > 0:
        return Interval(value, value * float(np.exp(-margin / value)), value * float(np.exp(margin / value)))
    if scale == "below one" and value < 1:
        factor = float(np.exp(margin / (1 - value)))
        return Interval(value, 1 - (1 - value) * factor, 1 - (1 - value) / factor)
    if scale == "rank difference":
        margin = max(margin, unseen / 2)
    return Interval(value, value - margin, value + margin)


def _wilson(share: float, variance: float, quantile: float) -> tuple[float, float]:
    """Wilson's limits at the sample size for which a binomial share has this variance."""
    if variance < 1e-20 or not 0 < share < 1:
        return share, share
    ratio = quantile**2 * variance / (share * (1 - share))
    centre = (share + ratio / 2) / (1 + ratio)
    margin = float(np.sqrt(ratio * share * (1 - share) + ratio**2 / 4)) / (1 + ratio)
    return centre - margin, centre + margin


def exact(successes: int, trials: int) -> Interval:
    """A proportion with its Clopper-Pearson interval."""
    if trials == 0:
        return UNDEFINED
    failures = trials - successes
    low = special.betaincinv(successes, failures + 1, TAIL) if successes else 0.0
    high = special.betaincinv(successes + 1, failures, 1 - TAIL) if failures else 1.0
    return Interval(successes / trials, float(low), float(high))


def spread(reruns: ArrayLike) -> Interval:
    """The median and the middle 95% of reruns. It describes the protocol and is no confidence interval."""
    values = np.asarray(reruns, dtype=float).ravel()
    values = values[~np.isnan(values)]
    if len(values) == 0:
        return UNDEFINED
    return Interval(*(float(limit) for limit in np.quantile(values, [0.5, TAIL, 1 - TAIL])))


def rerun_mean(reruns: ArrayLike) -> Interval:
    """The mean over independent reruns with its Monte Carlo interval, which holds for this table alone."""
    values = np.asarray(reruns, dtype=float)
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return UNDEFINED
    margin = special.stdtrit(len(values) - 1, 1 - TAIL) * values.std(ddof=1) / np.sqrt(len(values))
    return Interval(float(values.mean()), float(values.mean() - margin), float(values.mean() + margin))
