"""Ridge regression at one penalty after another, each fit starting from the last one's coefficients."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from medbp.metrics.arrays import Floats
from medbp.network.architecture import Architecture
from medbp.network.losses import BINARY, SQUARED_ERROR
from medbp.network.objective import Landscape, Objective
from medbp.network.training import TRAINERS, train

MOST_ROTATED_COLUMNS = 300  # the cost of rotating grows faster than their number
MAX_EPOCHS = 1000
TO_THE_MINIMUM = replace(TRAINERS["lbfgs"], min_gradient=1e-6, defaults={"tolerance": 1e-12})

# Fits to one table: a penalty and the source of any random start in, a fitted estimator out.
Path = Callable[[float, np.random.Generator], Any]


class RidgePath:
    """Called with a penalty, it minimises the summed loss + penalty * sum(coefficients ** 2).

    A ridge penalty is the same after a rotation, so the work is done on principal components. They are uncorrelated,
    which makes the curvature nearly diagonal and lets L-BFGS finish in a few epochs.
    `curvature` is that of a typical row's loss in its linear predictor.
    """

    def __init__(self, objective_of: Callable[[Floats], Landscape], X: Floats, curvature: float) -> None:
        self._rows, self._columns = X.shape
        self._axes: Floats | None = None
        if self._columns <= MOST_ROTATED_COLUMNS:
            squares, self._axes = np.linalg.eigh(X.T @ X)
            X = (self._axes.T @ X.T).T
        else:
            squares = np.einsum("rc,rc->c", X, X)
        self._objective = objective_of(X)
        self._weights = np.zeros(len(self._objective.penalised))
        self._curvatures = np.full_like(self._weights, curvature)
        self._curvatures[: self._columns] *= squares / self._rows

    def __call__(self, penalty: float) -> tuple[Floats, float]:
        """The coefficients and the intercept, which is 0 if the objective has none."""
        objective = self._objective
        objective.l2 = penalty / self._rows
        scales = 1 / np.maximum(self._curvatures + 2 * objective.l2 * objective.penalised, 1e-8)
        self._weights = train(TO_THE_MINIMUM, objective, self._weights, max_epochs=MAX_EPOCHS, scales=scales).weights
        rotated, intercept = self._weights[: self._columns], float(self._weights[self._columns :].sum())
        return rotated if self._axes is None else self._axes @ rotated, intercept


@dataclass(frozen=True)
class Regression:
    """A fitted linear or logistic regression."""

    coef_: Floats
    intercept_: float
    logistic: bool

    def predict(self, X: Floats) -> Floats:
        linear = X @ self.coef_ + self.intercept_
        return np.asarray(special.expit(linear) if self.logistic else linear)


def regression_path(X: Floats, y: Floats, logistic: bool) -> Callable[[float, object], Regression]:
    """Regression is a network without a hidden layer."""
    architecture = Architecture([X.shape[1], 1], "tanh", BINARY if logistic else SQUARED_ERROR)
    curvature = max(float(y.var()), 1 / len(y)) if logistic else 2.0
    path = RidgePath(lambda inputs: Objective(architecture, inputs, y[:, np.newaxis]), X, curvature)
    return lambda penalty, _: Regression(*path(penalty), logistic)
