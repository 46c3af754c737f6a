"""Levenberg-Marquardt: solve (J'J + mu I) step = -J'e, raising mu until the step lowers the loss."""

import math
from collections.abc import Callable
from typing import NoReturn

import numpy as np
from scipy.linalg.lapack import dposv

from medbp.network.compiling import Array
from medbp.network.objective import Objective, Point
from medbp.network.stopping import EndEpoch, Stop
from medbp.network.tiles import TILE

FIRST_MU, MU_DOWN, MU_UP, MIN_MU, MAX_MU = 0.001, 0.1, 10.0, 1e-20, 1e10
MAX_ENTRIES = 25_000_000  # of one matrix: 200 MB

StepForMu = Callable[[float], Array]


def trainlm(objective: Objective, point: Point, end_epoch: EndEpoch) -> NoReturn:
    size = point.weights.size
    if size * min(size, objective.residuals) > MAX_ENTRIES:
        raise ValueError(
            f"{size:,} weights on {objective.rows:,} rows are too many for trainlm; use trainscg or lbfgs."
        )
    system = _dual_system if objective.residuals < size else _primal_system
    mu = FIRST_MU
    while True:
        step_for = system(objective, point)
        while not (trial := objective.at(point.weights + step_for(mu))).loss < point.loss:
            mu *= MU_UP
            if mu > MAX_MU:
                raise Stop("max_mu")
        point, mu = trial, max(mu * MU_DOWN, MIN_MU)
        end_epoch(point)


def _primal_system(objective: Objective, point: Point) -> StepForMu:
    """One equation per weight. J'J is summed over rows, so the mean's gradient is scaled to match."""
    objective.evaluations += 1
    matrix = 0
    for tile in range(math.ceil(objective.rows / TILE)):
        part = objective.jacobian(point.weights, tile, tile + 1)
        matrix = matrix + part @ part.T
    downhill = -objective.terms / 2 * point.gradient
    ridge = objective.terms * objective.l2 * objective.penalised
    return lambda mu: _solve(matrix, ridge + mu, downhill)


def _dual_system(objective: Objective, point: Point) -> StepForMu:
    objective.evaluations += 1
    transposed = objective.jacobian(point.weights, 0, objective.rows)
    downhill = -objective.terms / 2 * point.gradient
    ridge = objective.terms * objective.l2 * objective.penalised

    def step_for(mu: float) -> Array:
        share = mu / (ridge + mu)
        scaled = transposed * np.sqrt(share)[:, None]
        dual = _solve(scaled.T @ scaled, mu, (share * downhill) @ transposed)
        return share * (downhill - transposed @ dual) / mu

    return step_for


def _solve(matrix: Array, diagonal: Array | float, right: Array) -> Array:
    """Cholesky's solution of (matrix + diagonal) x = right; NaN, a failed step, if it is singular."""
    damped = matrix.copy()
    damped.ravel()[:: len(damped) + 1] += diagonal
    _, solution, failed = dposv(damped.T, right, lower=True, overwrite_a=True)
    return np.full_like(right, np.nan) if failed else np.asarray(solution)
