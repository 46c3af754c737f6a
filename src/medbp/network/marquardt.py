"""Levenberg-Marquardt: solve (J'J + mu I) step = -J'e, raising mu until the step lowers the loss."""

from typing import NoReturn

from medbp.network.dual import DualSystem
from medbp.network.objective import Objective, Point
from medbp.network.primal import PrimalSystem
from medbp.network.stopping import EndEpoch, Stop

FIRST_MU, MU_DOWN, MU_UP, MIN_MU, MAX_MU = 0.001, 0.1, 10.0, 1e-20, 1e10
MAX_EQUATIONS = 4000  # each copy of the matrix then takes 128 MB


def trainlm(objective: Objective, point: Point, end_epoch: EndEpoch) -> NoReturn:
    size = point.weights.size
    if min(size, objective.residuals) > MAX_EQUATIONS:
        raise ValueError(
            f"{size:,} weights on {objective.rows:,} rows are too many for trainlm; use trainscg or lbfgs."
        )
    system = DualSystem(objective) if objective.residuals < size else PrimalSystem(objective)
    mu = FIRST_MU
    while True:
        system.move_to(point)
        while not (trial := objective.at(point.weights + system.step(mu))).loss < point.loss:
            mu *= MU_UP
            if mu > MAX_MU:
                raise Stop("max_mu")
        point, mu = trial, max(mu * MU_DOWN, MIN_MU)
        end_epoch(point)
