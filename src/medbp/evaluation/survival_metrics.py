"""Metrics that respect censoring. `y` is (n, 2): the time, then 1 for an event or 0 for censoring."""

from collections.abc import Callable

import numpy as np

from medbp.evaluation.arrays import Floats, Ints
from medbp.evaluation.concordance import concordance
from medbp.evaluation.estimate import Estimate
from medbp.evaluation.risk_metrics import Events


def uncensored_until(y: Floats, times: Floats) -> Floats:
    """Kaplan-Meier's chance of not being censored before each time. At a tie, events come first."""
    distinct, index, leaving = np.unique(y[:, 0], return_inverse=True, return_counts=True)
    censored = np.bincount(index, 1 - y[:, 1])
    staying = len(y) - np.cumsum(leaving)
    curve = np.cumprod(1 - censored / np.maximum(staying + censored, 1))
    return np.asarray(np.concatenate([[1.0], curve])[np.searchsorted(distinct, times)])


def events_by(y: Floats, horizon: float) -> Events:
    """The event by the horizon, weighted so that those followed stand in for those censored earlier."""
    happened = (y[:, 1] == 1) & (y[:, 0] <= horizon)
    known = happened | (y[:, 0] >= horizon)
    uncensored = uncensored_until(y, np.minimum(y[:, 0], horizon))
    return Events(happened, np.divide(1, uncensored, out=np.zeros(len(y)), where=known))


def harrell_c(y: Floats, risk: Floats, folds: Ints) -> Estimate:
    """Among pairs whose order of events is known, the share where the earlier has the higher risk.

    A patient censored at the time of an event outlived it; two events at one time are not compared.
    """
    return concordance(_stage(y), risk, y[:, 1].copy(), np.ones(len(y)), folds)


def uno_c(y: Floats, risk: Floats, horizon: float, folds: Ints) -> Estimate:
    """Harrell's C up to the horizon, with pairs weighted so that it does not depend on the censoring."""
    events = events_by(y, horizon)
    return concordance(_stage(y), risk, events.happened * events.weight**2, np.ones(len(y)), folds)


def brier_over_time(y: Floats, times: Floats) -> Callable[[Floats], Floats]:
    """A function from survival curves, (n, len(times)), to each row's censoring-weighted squared error.

    Errors are averaged over the evenly spaced times, so their mean is the integrated Brier score.
    """
    events = [events_by(y, time) for time in times]
    survived = np.column_stack([~at.happened for at in events])
    weight = np.column_stack([at.weight for at in events])
    return lambda survival: np.mean(weight * (survival - survived) ** 2, axis=1)


def restricted_mean(survival: Floats, times: Floats) -> Floats:
    """The area under each survival curve from 0 to the last time."""
    return np.asarray(np.trapezoid(np.column_stack([np.ones(len(survival)), survival]), np.append(0, times)))


def _stage(y: Floats) -> Floats:
    return np.asarray(2 * np.unique(y[:, 0], return_inverse=True)[1] + 1 - y[:, 1])
