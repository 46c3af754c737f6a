"""SciPy's L-BFGS-B, with each of its iterations reported as an epoch."""

from typing import NoReturn

import numpy as np
from scipy.optimize import Bounds, minimize

from medbp.network.compiling import Array
from medbp.network.objective import Objective, Point
from medbp.network.stopping import EndEpoch, Stop

# Converged when an iteration lowers the loss by less than ftol × max(loss, 1). The other limits are ours.
OPTIONS = {"ftol": 1e-8, "gtol": 0.0, "maxiter": np.inf, "maxfun": np.inf}


def lbfgs(objective: Objective, point: Point, end_epoch: EndEpoch) -> NoReturn:
    def smooth(weights: Array) -> tuple[float, Array]:
        nonlocal point
        point = objective.at(weights)
        return point.loss, point.gradient

    def split(parts: Array) -> tuple[float, Array]:
        """|w| has a corner at 0. With w = plus - minus, both at least 0, it becomes plus + minus."""
        plus, minus = np.split(parts, 2)
        weights, price = plus - minus, objective.l1 * objective.penalised
        loss, gradient = smooth(weights)
        gradient = gradient - price * np.sign(weights)
        loss += price.dot(plus + minus - np.abs(weights))
        return loss, np.concatenate([price + gradient, price - gradient])

    function, start, bounds = smooth, point.weights, None
    if objective.l1:
        function, start, bounds = split, np.concatenate([start, -start]).clip(min=0), Bounds(0, np.inf)
    result = minimize(
        function,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        callback=lambda _: end_epoch(point),  # an iteration ends at the point last evaluated
        options=OPTIONS,
    )
    raise Stop("converged" if result.success else "no_progress")
