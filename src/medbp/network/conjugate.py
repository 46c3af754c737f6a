"""Conjugate gradients: Fletcher-Reeves with a line search, and Møller's scaled method without one."""

import math
import warnings
from itertools import count

from scipy.optimize import line_search

from medbp.network.compiling import Array
from medbp.network.objective import Objective, Point
from medbp.network.stopping import EndEpoch, Stop

SIGMA, FIRST_LAMBDA, MIN_LAMBDA, MAX_LAMBDA = 5e-5, 5e-7, 1e-20, 1e100


def traincgf(objective: Objective, point: Point, end_epoch: EndEpoch) -> None:
    direction = -point.gradient
    for epoch in count(1):
        trial = _wolfe_step(objective, point, direction)
        if trial is None:
            # Start again downhill.
            direction = -point.gradient
            trial = _wolfe_step(objective, point, direction)
        if trial is None:
            raise Stop("no_progress")
        end_epoch(trial)
        # Fletcher and Reeves's direction, restarted after as many epochs as there are weights.
        beta = trial.gradient.dot(trial.gradient) / point.gradient.dot(point.gradient)
        direction = -trial.gradient + (beta if epoch % direction.size else 0.0) * direction
        point = trial


def _wolfe_step(objective: Objective, point: Point, direction: Array) -> Point | None:
    """A point along `direction` that meets the strong Wolfe conditions, if one is found."""
    latest = point

    def at(weights: Array) -> Point:
        nonlocal latest
        if (weights != latest.weights).any():
            latest = objective.at(weights)
        return latest

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # failure is returned as well
        length, *_, slope = line_search(
            lambda weights: at(weights).loss,
            lambda weights: at(weights).gradient,
            point.weights,
            direction,
            c1=0.001,
            c2=0.1,
            maxiter=40,
        )
    return None if slope is None else at(point.weights + length * direction)


def trainscg(objective: Objective, point: Point, end_epoch: EndEpoch) -> None:
    """Møller (1993), Neural Networks 6:525-533. `damping` is the paper's lambda."""
    direction, damping, moved = -point.gradient, FIRST_LAMBDA, True
    for epoch in count(1):
        if moved:
            # Measure the curvature along the direction from a second, nearby gradient.
            descent, square = -float(direction.dot(point.gradient)), float(direction.dot(direction))
            sigma = SIGMA / math.sqrt(square)
            nearby = objective.at(point.weights + sigma * direction)
            curvature = (float(direction.dot(nearby.gradient)) + descent) / sigma
        # Damp the curvature, enough to make it positive.
        delta = curvature + damping * square
        if delta <= 0:
            damping = 2 * (damping - delta / square)
            delta = curvature + damping * square
        # Step to the minimum of that parabola, and compare the real fall with the predicted one.
        trial = objective.at(point.weights + descent / delta * direction)
        agreement = 2 * delta * (point.loss - trial.loss) / descent**2
        moved = agreement >= 0
        if moved:
            beta = trial.gradient.dot(trial.gradient - point.gradient) / descent
            direction = (beta if epoch % direction.size else 0.0) * direction - trial.gradient
            point = trial
        # Trust the parabola more if it predicted well, and less if it did not.
        if agreement >= 0.75:
            damping = max(damping / 4, MIN_LAMBDA)
        elif not agreement >= 0.25:
            damping += delta * (1 - max(-1e6, agreement)) / square  # the floor catches an overflowed loss
        end_epoch(point)
        if not damping < MAX_LAMBDA:
            raise Stop("no_progress")
