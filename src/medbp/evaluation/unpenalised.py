"""Logistic, Cox and linear regression without a penalty, with the covariance of their coefficients.

Multiple imputation needs hundreds of such fits, too many for lifelines. The tests hold them to it, statsmodels and R.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from medbp.evaluation.risk_sets import RiskSets, relative_hazard
from medbp.metrics.arrays import Floats, Ints

ROWS_AT_ONCE = 5000
MOST_STEPS = 25  # under separation a coefficient grows by about one a step, for ever


@dataclass(frozen=True)
class Fit:
    """Without the intercept. `model_errors` trust the model, and explode under separation as robust ones do not."""

    coefficients: Floats
    covariance: Floats
    model_errors: Floats
    degrees_of_freedom: float = np.inf
    hazards_test: Floats = field(default_factory=lambda: np.empty(0))  # Cox: each column's P for proportional hazards


def logistic(X: Floats, y: Floats, groups: Ints) -> Fit:
    design = np.column_stack([X, np.ones(len(y))])

    def at(coefficients: Floats) -> tuple[float, Floats, Floats]:
        linear = design @ coefficients
        risk = special.expit(linear)
        return y @ linear - np.logaddexp(0, linear).sum(), (y - risk) @ design, _products(design, risk * (1 - risk))

    coefficients, inverse = _newton(at, design.shape[1])
    covariance = inverse
    if groups.max() + 1 < len(groups):
        covariance = _clustered(design * (y - special.expit(design @ coefficients))[:, None] @ inverse, groups)
    return Fit(coefficients[:-1], covariance[:-1, :-1], np.sqrt(np.diag(inverse))[:-1])


def linear(X: Floats, y: Floats, groups: Ints) -> Fit:
    """Stays vary more among the sicker, so the errors are robust: HC3, or by patient if some have several rows."""
    design = np.column_stack([X, np.ones(len(y))])
    weights = design @ _inverse(design.T @ design)
    coefficients, spare = y @ weights, len(y) - design.shape[1]
    residuals, slack = y - design @ coefficients, 1 - np.einsum("ij,ij->i", design, weights)
    if (patients := groups.max() + 1) < len(groups):
        covariance, spare = _clustered(weights * residuals[:, None], groups), patients - 1
    else:  # a row with a coefficient to itself has no residual to go by
        variances = np.where(slack > 1e-8, (residuals / np.maximum(slack, 1e-8)) ** 2, residuals @ residuals / spare)
        covariance = _products(weights, variances)
    return Fit(coefficients[:-1], covariance[:-1, :-1], np.zeros(X.shape[1]), spare)


def cox(X: Floats, y: Floats, groups: Ints) -> Fit:
    """With Efron's ties. A competing event censors."""
    risk_sets = RiskSets(y)
    failed, ties = risk_sets.failed, risk_sets.time_index

    def means_at_risk(relative: Floats) -> Floats:
        return risk_sets.totals(X * relative[:, None]) / risk_sets.totals(relative)[:, None]

    def at(coefficients: Floats) -> tuple[float, Floats, Floats]:
        relative = relative_hazard(X @ coefficients)
        (loss, expected), means = risk_sets.loss_and_expected(relative), means_at_risk(relative)
        return -loss, (risk_sets.event - expected) @ X, _products(X, expected) - means.T @ means

    coefficients, covariance = _newton(at, X.shape[1])
    # Grambsch and Therneau's test: do the scaled Schoenfeld residuals follow the Kaplan-Meier estimate?
    last_tie = np.searchsorted(ties, ties, side="right") - 1
    elapsed = 1 - np.cumprod(1 - 1 / risk_sets.totals(np.ones(len(X))))[last_tie]
    elapsed -= elapsed.mean()
    trend = elapsed @ (X[failed] - means_at_risk(relative_hazard(X @ coefficients))) @ covariance
    statistic = len(failed) * trend**2 / np.maximum(np.diag(covariance) * (elapsed @ elapsed), 1e-300)
    return Fit(coefficients, covariance, np.sqrt(np.diag(covariance)), hazards_test=special.chdtrc(1, statistic))


def _newton(at: Callable[[Floats], tuple[float, Floats, Floats]], size: int) -> tuple[Floats, Floats]:
    """The maximum, and the inverse of the information there. `at` gives the log likelihood, score and information."""
    coefficients = np.zeros(size)
    height, score, information = at(coefficients)
    for _ in range(MOST_STEPS):
        step = _inverse(information) @ score
        if np.abs(step).max() < 1e-9:
            break
        while not (found := at(coefficients + step))[0] >= height - 1e-9 * abs(height):
            step /= 2
        coefficients, (height, score, information) = coefficients + step, found
    return coefficients, _inverse(information)


def _products(X: Floats, weights: Floats) -> Floats:
    """X' diag(weights) X, without a weighted copy of the whole table."""
    parts = (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(X), ROWS_AT_ONCE))
    return np.asarray(sum(X[rows].T * weights[rows] @ X[rows] for rows in parts))


def _inverse(information: Floats) -> Floats:
    """A direction without information gets an enormous variance."""
    sizes, directions = np.linalg.eigh(information)
    return np.asarray(directions / np.maximum(sizes, 1e-10) @ directions.T)


def _clustered(influence: Floats, groups: Ints) -> Floats:
    """The sandwich covariance by patient, with Stata's small-sample factor."""
    rows, columns = influence.shape
    totals = np.column_stack([np.bincount(groups, column) for column in influence.T])
    return np.asarray(totals.T @ totals * len(totals) / (len(totals) - 1) * (rows - 1) / (rows - columns))
