"""Simulated patients whose true risk is known.

Each has ten independent, standard normal inputs, of which the last six never matter. The first two act in a
straight line. The shape says how the next two act, and they carry the other half of the variance of the signal.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from medbp.metrics.arrays import Floats

SHAPES = ("noise", "linear", "curved", "interaction")
INPUTS = 10
HORIZON = 5.0  # years
LONGEST_FOLLOW_UP = 15.0  # years; follow-up ends at a uniformly random time before it
TYPICAL_RISK = 0.3  # of a patient whose signal is 0
# Per standard deviation of the signal. Both put the best possible AUC near 0.8.
LOG_ODDS_RATIO, LOG_HAZARD_RATIO = 1.4, 1.1


@dataclass(frozen=True)
class Sample:
    """`y` is 0 or 1, or (n, 2): years followed, then 1 for an event. `truth` is the risk, by HORIZON for survival."""

    X: Floats
    y: Floats
    truth: Floats


def true_terms(shape: str, X: Floats) -> Floats:
    """What inputs 3 and 4 contribute, as uncorrelated columns of mean 0 whose variances sum to 2."""
    pair = X[:, 2:4]
    if shape == "linear":
        return pair
    if shape == "curved":  # too little is as bad as too much
        return np.asarray((pair**2 - 1) / np.sqrt(2))
    if shape == "interaction":  # the effect of each depends on the other
        return np.asarray(np.sqrt(2) * pair[:, :1] * pair[:, 1:])
    raise ValueError(f"shape must be one of {', '.join(SHAPES)}; found {shape!r}.")


def signal(shape: str, X: Floats) -> Floats:
    """Each patient's true score: mean 0 and variance 1, or all 0 for "noise"."""
    if shape == "noise":
        return np.zeros(len(X))
    return np.asarray((X[:, :2].sum(axis=1) + true_terms(shape, X).sum(axis=1)) / 2)


def diagnosis_risk(shape: str, X: Floats) -> Floats:
    return np.asarray(expit(np.log(TYPICAL_RISK / (1 - TYPICAL_RISK)) + LOG_ODDS_RATIO * signal(shape, X)))


def diagnosis(shape: str, rows: int, rng: np.random.Generator) -> Sample:
    """A yes/no outcome whose log odds follow the signal."""
    X = rng.standard_normal((rows, INPUTS))
    risk = diagnosis_risk(shape, X)
    return Sample(X, (rng.random(rows) < risk).astype(float), risk)


def survival(shape: str, rows: int, rng: np.random.Generator) -> Sample:
    """A constant hazard whose logarithm follows the signal, censored independently of it."""
    X = rng.standard_normal((rows, INPUTS))
    hazard = -np.log(1 - TYPICAL_RISK) / HORIZON * np.exp(LOG_HAZARD_RATIO * signal(shape, X))
    event_time, follow_up = rng.exponential(1 / hazard), rng.uniform(0, LONGEST_FOLLOW_UP, rows)
    y = np.column_stack([np.minimum(event_time, follow_up), event_time <= follow_up])
    return Sample(X, y, -np.expm1(-hazard * HORIZON))
