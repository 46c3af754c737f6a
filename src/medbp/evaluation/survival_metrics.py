"""Metrics that respect censoring and competing events. None looks beyond the horizon."""

from collections.abc import Callable

import numpy as np

from medbp.evaluation.censoring import FollowUp
from medbp.evaluation.hazards import COMPETING, EVENT, STEPS
from medbp.metrics.arrays import Floats, Ints, Mask
from medbp.metrics.concordance import concordance, count_pairs, share_of_pairs
from medbp.metrics.estimate import Estimate


def harrell_c(y: Floats, risk: Floats, horizon: float, folds: Ints) -> Estimate:
    """Among pairs where one is known to have had the event first, and by the horizon, the share ranked so by risk.

    A patient censored at the time of an event outlived it; two events at one time are not compared.
    After a competing event the event never comes (Wolbers and others, 2009).
    """
    happened = (y[:, 1] == EVENT) & (y[:, 0] <= horizon)
    stage = _stage(np.where(y[:, 1] == COMPETING, np.inf, y[:, 0]), happened)
    return concordance(stage, risk, happened.astype(float), np.ones(len(y)), folds)


def uno_c(follow_up: FollowUp, risk: Floats, folds: Ints) -> Estimate:
    """Harrell's C with pairs weighted so that it does not depend on the censoring."""
    happened, relative = follow_up.happened(), follow_up.relative
    stage, cases = _stage(follow_up.time, happened), follow_up.ended * happened
    # A case meets those still at risk, at their weights of its own step, and those who had a competing event before.
    in_step = follow_up.step == np.arange(STEPS)[:, np.newaxis]
    pairs = count_pairs(stage, risk, in_step * cases**2 / relative, relative, folds)
    if (competing := follow_up.ended * (follow_up.status == COMPETING)).any():
        pairs += count_pairs(-stage, risk, cases[np.newaxis], competing[np.newaxis], folds)
    return share_of_pairs(pairs, happened)


def brier_over_time(follow_up: FollowUp) -> Callable[[Floats], Floats]:
    """A function from predicted incidences, (n, STEPS), to each row's censoring-weighted squared error.

    Errors are averaged over the evenly spaced times, so their mean is the integrated Brier score.
    """
    happened = np.column_stack([follow_up.happened(step) for step in range(STEPS)])
    weight = np.column_stack([follow_up.weights(step) for step in range(STEPS)])
    return lambda incidence: np.mean(weight * (incidence - happened) ** 2, axis=1)


def restricted_mean(survival: Floats, times: Floats) -> Floats:
    """The area under each survival curve from 0 to the last time."""
    return np.asarray(np.trapezoid(np.column_stack([np.ones(len(survival)), survival]), np.append(0, times)))


def _stage(time: Floats, happened: Mask) -> Floats:
    return np.asarray(2 * np.unique(time, return_inverse=True)[1] + 1 - happened)
