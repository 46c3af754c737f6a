"""Gradient descent: plain, with momentum, and with an adaptive learning rate."""

from typing import NoReturn

import numpy as np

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
        point = objective.after(point, step)
        end_epoch(point)


def traingdx(
    objective: Objective, point: Point, end_epoch: EndEpoch, learning_rate: float, momentum: float
) -> NoReturn:
    step = np.zeros_like(point.weights)
    while True:
        step = momentum * step - learning_rate * (1 - momentum) * point.gradient
        trial = objective.after(point, step)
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
