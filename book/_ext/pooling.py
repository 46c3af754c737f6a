"""Many cohorts' differences taken together: a random-effects mean, and which of them survive being one of many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats
from statsmodels.stats.multitest import multipletests

from medbp.metrics.intervals import TAIL, Interval
from medbp.report.charts import limits


@dataclass(frozen=True)
class Pooled:
    """`prediction` is where the true difference of one more such cohort should lie. `median` weighs all alike."""

    cohorts: int
    mean: Interval
    prediction: Interval
    between: float  # the standard deviation of the true differences
    median: float
    estimates: list[float]
    largest_share: float  # of the weight, held by one cohort


def pool(differences: Sequence[Interval]) -> Pooled:
    """Paule and Mandel's variance between cohorts, and Hartung and Knapp's interval, never narrowed by agreement."""
    # Where no input can bend, splines are straight lines. That exact zero would take all the weight.
    values, errors = _with_errors([each for each in differences if each.low < each.high])
    count = len(values)

    def excess(between: float) -> float:
        weights = 1 / (errors**2 + between**2)
        return float(weights @ (values - np.average(values, weights=weights)) ** 2) - (count - 1)

    between = optimize.brentq(excess, 0, np.ptp(values)) if excess(0) > 0 else 0.0
    weights = 1 / (errors**2 + between**2)
    mean, variance = float(np.average(values, weights=weights)), 1 / weights.sum()

    def around(spread: float, freedom: int) -> Interval:
        reach = float(stats.t.ppf(1 - TAIL, freedom) * np.sqrt(spread))
        return Interval(mean, mean - reach, mean + reach)

    prediction = around(variance + between**2, count - 2)
    median, share = float(np.median(values)), float(weights.max() * variance)
    return Pooled(count, around(variance, count - 1), prediction, between, median, values.tolist(), share)


def survive_holm(differences: Sequence[Interval]) -> list[bool]:
    """Which differ from zero, with a 5% chance that any does so falsely. The cohorts need not be independent."""
    values, errors = _with_errors(differences)
    z = np.divide(np.abs(values), errors, out=np.zeros(len(values)), where=errors > 0)
    return multipletests(2 * stats.norm.sf(z), 2 * TAIL, "holm")[0].tolist()


def _with_errors(differences: Sequence[Interval]) -> tuple[np.ndarray, np.ndarray]:
    """The estimates, and the standard errors that their 95% intervals imply."""
    values, low, high = limits(differences)
    return values, (high - low) / (2 * stats.norm.ppf(1 - TAIL))
