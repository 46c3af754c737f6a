"""Gradient descent: plain, with momentum, and with an adaptive learning rate."""

from typing import NoReturn

import numpy as np

from medbp.network.compiling import Array
from medbp.network.objective import Objective, Point
from medbp.network.stopping import EndEpoch

RATE_UP, RATE_DOWN, MAX_INCREASE = 1.05, 0.7, 1.04


def traingd(objective: Objective, point: Point, end_epoch: EndEpoch, learning_rate: float) -> NoReturn:
    traingdm(objective, point, end_epoch, learning_rate, momentum=0.0)


def traingdm(
    objective: Objective, point: Point, end_epoch: EndEpoch, learning_rate: float, momentum: float
) -> NoReturn:
    step = np.zeros_like(point.weights)
    while True:
        step = momentum * step - learning_rate * (1 - momentum) * point.gradient
        point = _take(step, objective, point)
        end_epoch(point)


def traingdx(
    objective: Objective, point: Point, end_epoch: EndEpoch, learning_rate: float, momentum: float
) -> NoReturn:
    step = np.zeros_like(point.weights)
    while True:
        step = momentum * step - learning_rate * (1 - momentum) * point.gradient
        trial = _take(step, objective, point)
        if trial.loss <= point.loss * MAX_INCREASE:
            # Keep the step, and be bolder if it helped.
            if trial.loss < point.loss:
                learning_rate *= RATE_UP
            point = trial
        else:
            # Undo the step, slow down and forget the momentum.
            learning_rate *= RATE_DOWN
            step = np.zeros_like(step)
        end_epoch(point)


def _take(step: Array, objective: Objective, point: Point) -> Point:
    """The point after a step. Under an L1 penalty `step` may be changed, so that weights can settle at 0."""
    weights = point.weights + step
    if not objective.l1:
        return objective.at(weights)
    # A penalised weight halts at 0 instead of crossing it,
    crossed = objective.penalised * weights * point.weights < 0
    weights[crossed] = step[crossed] = 0
    point = objective.at(weights)
    # and stays there unless the data pull harder than the penalty.
    hold = objective.l1 * objective.penalised * (weights == 0)
    return Point(weights, point.loss, point.gradient - point.gradient.clip(-hold, hold))
