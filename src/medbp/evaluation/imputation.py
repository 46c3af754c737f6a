"""Multiple imputation by chained equations with predictive mean matching, and Rubin's rules.

A gap takes the value of a similar patient, so a category stays a category and a skewed measurement stays skewed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import spatial, special

from medbp.evaluation.parallel import rerun
from medbp.evaluation.unpenalised import Fit
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import TAIL

IMPUTATIONS, LARGE_TABLE_IMPUTATIONS = 20, 5
LARGE_TABLE = 10_000  # rows
SWEEPS, DONORS = 5, 5
MATCHED_DIRECTIONS = 3  # of a category's predictions; a search in more is slow


def impute(X: Floats, outcome: Floats, inputs: Sequence[Ints]) -> list[Floats]:
    """Completed copies of a standardised X, or X alone if it has no gaps. `inputs` holds each input's columns.

    Without the `outcome` among the predictors of a gap, every association would shrink.
    """
    if not np.isnan(X).any():
        return [X]
    outcome = (outcome - outcome.mean(axis=0)) / np.maximum(outcome.std(axis=0), 1e-12)
    times = IMPUTATIONS if len(X) <= LARGE_TABLE else LARGE_TABLE_IMPUTATIONS
    return rerun(partial(_complete, X, outcome, inputs), times, seed=0)


def _complete(X: Floats, outcome: Floats, inputs: Sequence[Ints], seed: int) -> Floats:
    rng, table = np.random.default_rng(seed), np.column_stack([X, outcome, np.ones(len(X))])
    gaps = [(own, empty, np.flatnonzero(~empty)) for own in inputs if (empty := np.isnan(X[:, own[0]])).any()]
    for own, empty, known in gaps:
        table[np.ix_(empty, own)] = table[np.ix_(rng.choice(known, empty.sum()), own)]
    for own, empty, known in gaps * (SWEEPS if len(gaps) > 1 else 1):
        others, values = np.delete(table, own, axis=1), table[np.ix_(known, own)]
        observed = others[known]
        inverse = np.linalg.inv(observed.T @ observed + 1e-3 * np.eye(others.shape[1]))
        fitted = inverse @ (observed.T @ values)
        predicted = observed @ fitted
        # Each imputation draws its own coefficients, or the copies would agree more than we know.
        spread = np.sqrt(((values - predicted) ** 2).sum(axis=0) / rng.chisquare(max(len(known) - len(fitted), 1)))
        drawn = fitted + np.linalg.cholesky(inverse) @ rng.normal(size=fitted.shape) * spread
        directions = np.linalg.eigh(predicted.T @ predicted)[1][:, -MATCHED_DIRECTIONS:]
        donors, takers = predicted @ directions, others[empty] @ drawn @ directions
        table[np.ix_(empty, own)] = values[_match(donors, takers, rng)]
    return table[:, : X.shape[1]]


def _match(donors: Floats, takers: Floats, rng: np.random.Generator) -> Ints:
    """For each taker, one of its nearest donors. The noise spreads takers over donors that tie."""
    noise = 0.05 * donors.std(axis=0).max() + 1e-9
    donors, takers = (points + rng.normal(0, noise, points.shape) for points in (donors, takers))
    nearest = spatial.KDTree(donors, balanced_tree=False).query(takers, range(1, min(DONORS, len(donors)) + 1))[1]
    return np.asarray(nearest[np.arange(len(takers)), rng.integers(nearest.shape[1], size=len(takers))])


@dataclass(frozen=True)
class Pooled:
    """One regression fitted to each completed table."""

    fits: list[Fit]

    def estimates(self, contrasts: Floats) -> Floats:
        """For each row of weights on the coefficients: the estimate, its 95% limits and P. Shape (4, rows)."""
        count, complete = len(self.fits), self.fits[0].degrees_of_freedom
        each = np.array([contrasts @ fit.coefficients for fit in self.fits])
        within = np.mean([np.einsum("ij,ij->i", contrasts @ fit.covariance, contrasts) for fit in self.fits], axis=0)
        between = (1 + 1 / count) * each.var(axis=0, ddof=min(1, count - 1))
        variance, freedom = np.maximum(within + between, 1e-300), np.full(len(within), complete)
        if count > 1:  # Barnard and Rubin's degrees of freedom
            lost = np.clip(between / variance, 1e-9, 1 - 1e-9)
            freedom = 1 / (lost**2 / (count - 1) + (1 + 2 / (complete + 1)) / (complete * (1 - lost)))
        estimate, error = each.mean(axis=0), np.sqrt(variance)
        reach = special.stdtrit(freedom, 1 - TAIL) * error
        return np.array(
            [estimate, estimate - reach, estimate + reach, 2 * special.stdtr(freedom, -abs(estimate) / error)]
        )

    def joint_p(self, columns: Ints) -> float:
        """Wald's test that these coefficients are all zero, with the covariance within and between imputations."""
        each = np.array([fit.coefficients[columns] for fit in self.fits])
        estimate, count = each.mean(axis=0), len(each)
        covariance = np.mean([fit.covariance[np.ix_(columns, columns)] for fit in self.fits], axis=0)
        covariance += (1 + 1 / count) * (each - estimate).T @ (each - estimate) / max(count - 1, 1)
        return float(special.chdtrc(len(columns), estimate @ np.linalg.pinv(covariance) @ estimate))
