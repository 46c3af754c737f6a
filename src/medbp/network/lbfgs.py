"""SciPy's L-BFGS-B, with each of its iterations reported as an epoch."""

from typing import NoReturn

import numpy as np
from scipy.optimize import Bounds, minimize

from medbp.network.compiling import Array
from medbp.network.objective import Objective, Point
from medbp.network.stopping import EndEpoch, Stop

# Converged when an iteration lowers the loss by less than ftol × max(loss, 1). The other limits are ours.
OPTIONS = {"ftol": 1e-7, "gtol": 0.0, "maxiter": np.inf, "maxfun": np.inf}


def lbfgs(objective: Objective, point: Point, end_epoch: EndEpoch) -> NoReturn:
    """SciPy asks for a value, then for the gradient there, and ends an iteration where it last asked."""

    def value(weights: Array) -> float:
        nonlocal point
        point = objective.at(weights)
        return point.loss

    # |w| has a corner at 0. Written as w = plus - minus, both at least 0, it is the smooth plus + minus.
    price = objective.l1 * objective.penalised

    def split_value(parts: Array) -> float:
        plus, minus = parts.reshape(2, -1)
        return value(plus - minus) + float(price.dot(plus + minus - np.abs(plus - minus)))

    def split_gradient(_: Array) -> Array:
        smooth = point.gradient - price * np.sign(point.weights)
        return np.concatenate([price + smooth, price - smooth])

    problem = {"fun": value, "jac": lambda _: point.gradient, "x0": point.weights}
    if objective.l1:
        parts = np.concatenate([point.weights, -point.weights]).clip(min=0)
        problem = {"fun": split_value, "jac": split_gradient, "x0": parts, "bounds": Bounds(0, np.inf)}
    result = minimize(**problem, method="L-BFGS-B", callback=lambda _: end_epoch(point), options=OPTIONS)
    raise Stop("converged" if result.success else "no_progress")
