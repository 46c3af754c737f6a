"""Metrics of a predicted risk against a yes/no event.

Survival at a horizon is the same problem with censoring weights, so both use these.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from medbp.metrics.arrays import Floats, Ints, Mask
from medbp.metrics.concordance import concordance
from medbp.metrics.estimate import Estimate, mean, undefined

CUT_OFF = 0.5
TABLE_THRESHOLDS = (10, 25, 50)  # per cent
LEAST_LOGIT_SPREAD = 0.05  # below it, risks differ more by fold than by patient
SUREST_RISK = 1e-4  # a linear output unit can leave (0, 1), where it has no logit


@dataclass(frozen=True)
class Events:
    """Who had the event, and each row's weight: 1, or the inverse probability of being uncensored."""

    happened: Mask
    weight: Floats

    @classmethod
    def observed(cls, y: Floats | Ints | Mask) -> Events:
        return cls(np.asarray(y) == 1, np.ones(len(y)))


def auc(events: Events, risk: Floats, folds: Ints) -> Estimate:
    """The chance that a case has a higher risk than a control of the same fold; ties count a half."""
    cases, controls = events.weight * events.happened, events.weight * ~events.happened
    return concordance((~events.happened).astype(float), risk, cases, controls, folds)


def brier(events: Events, risk: Floats) -> Estimate:
    """The mean squared error of the risk; lower is better."""
    return mean((np.clip(risk, 0, 1) - events.happened) ** 2, events.weight)


def classification(events: Events, risk: Floats, cut_off: float | Floats = CUT_OFF) -> dict[str, Estimate]:
    """The two-by-two table's rates, calling a risk above the cut-off positive."""
    case, called, weight = events.happened, risk > cut_off, events.weight
    return {
        "accuracy": mean(case == called, weight),
        "sensitivity": mean(called, weight * case),
        "specificity": mean(~called, weight * ~case),
        "ppv": mean(case, weight * called),
        "npv": mean(~case, weight * ~called),
        "f1": mean(case & called, weight * (1.0 * case + called)),
    }


def net_benefit(events: Events, risk: Floats, threshold: float) -> Estimate:
    """True positives per patient, less false positives weighted by the odds of the threshold."""
    gain = np.where(events.happened, 1.0, -threshold / (1 - threshold))
    return mean(gain * (risk >= threshold), events.weight)


def calibration_intercept(events: Events, risk: Floats) -> Estimate:
    """The shift in log-odds that makes the mean risk right; above 0, risks are too low."""
    logit, weight = _logit(risk), events.weight
    if len(np.unique(events.happened[weight > 0])) < 2:
        return undefined(len(risk))
    shift = optimize.brentq(lambda by: weight @ (events.happened - special.expit(logit + by)), -50, 50)
    fitted = special.expit(logit + shift)
    return Estimate(shift, weight * (events.happened - fitted) / (weight @ (fitted * (1 - fitted))))


def calibration_slope(events: Events, risk: Floats) -> Estimate:
    """The logistic slope of the event on the predicted log-odds; below 1, risks are too extreme.

    Undefined when the risks hardly vary, or separate the classes completely.
    """
    logit, weight, case = _logit(risk), events.weight, events.happened
    cases, controls = logit[case & (weight > 0)], logit[~case & (weight > 0)]
    if logit.std() < LEAST_LOGIT_SPREAD or not (len(cases) and len(controls)):
        return undefined(len(risk))
    if not (cases.min() < controls.max() and controls.min() < cases.max()):
        return undefined(len(risk))
    design = np.column_stack([np.ones(len(logit)), (logit - logit.mean()) / logit.std()])
    coefficients = np.zeros(2)
    for _ in range(100):  # Newton's method
        fitted = special.expit(design @ coefficients)
        information = design.T @ (design * (weight * fitted * (1 - fitted))[:, None])
        influence = (design * (weight * (case - fitted))[:, None]) @ np.linalg.pinv(information)
        step = influence.sum(axis=0)
        coefficients += step
        if np.abs(step).max() < 1e-8:
            return Estimate(float(coefficients[1] / logit.std()), influence[:, 1] / logit.std())
    return undefined(len(risk))


def calibration_and_benefit(events: Events, risk: Floats) -> dict[str, Estimate]:
    return {
        "brier": brier(events, risk),
        "calibration_slope": calibration_slope(events, risk),
        "calibration_intercept": calibration_intercept(events, risk),
        **{f"net_benefit_{percent}": net_benefit(events, risk, percent / 100) for percent in TABLE_THRESHOLDS},
    }


def _logit(risk: Floats) -> Floats:
    return np.asarray(special.logit(np.clip(risk, SUREST_RISK, 1 - SUREST_RISK)))
