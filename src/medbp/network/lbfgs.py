"""Limited-memory BFGS: the latest steps, and how each changed the gradient, stand in for the curvature."""

import math
from typing import NoReturn

import numpy as np

from medbp.network.compiling import Array, helper, kernel
from medbp.network.objective import Landscape, Point
from medbp.network.stopping import EndEpoch, Stop

LEAST_MEMORY, MOST_MEMORY, ROWS_PER_MEMORY = 10, 30, 8  # steps; recalling them should cost less than a gradient
TOLERANCE = 1e-7  # converged when an epoch lowers the loss by less than this × max(loss, 1)
ENOUGH_FALL, ENOUGH_FLATTENING, MAX_TRIALS = 1e-4, 0.9, 30


def lbfgs(
    objective: Landscape, point: Point, end_epoch: EndEpoch, tolerance: float = TOLERANCE, scales: Array | None = None
) -> NoReturn:
    """`scales` is a guess at one over the curvature in each weight. Without it the first step has length 1."""
    if scales is None:
        scales = np.full_like(point.weights, 1 / math.sqrt(point.gradient.dot(point.gradient)))
    depth = min(max(objective.rows // ROWS_PER_MEMORY, LEAST_MEMORY), MOST_MEMORY)
    memory, count, previous = np.empty((2, depth, len(scales))), 0, point
    direction = np.empty_like(scales)
    while True:
        count, slope = _turn(
            memory, count, previous.weights, previous.gradient, point.weights, point.gradient, scales, direction
        )
        if objective.l1:  # a weight may leave 0 only downhill
            direction[(point.weights == 0) & (direction * point.gradient >= 0)] = 0
            slope = float(direction.dot(point.gradient))
        negligible = tolerance * max(point.loss, 1)
        previous, point = point, _search(objective, point, direction, slope, negligible)
        end_epoch(point)
        if previous.loss - point.loss <= negligible:
            raise Stop("converged")


def _search(objective: Landscape, point: Point, direction: Array, slope: float, negligible: float) -> Point:
    """Wolfe's conditions: a step so short that the loss falls as the slope promised, and so long that it flattens."""
    best, length, short, long = None, 1.0, 0.0, math.inf
    for _ in range(MAX_TRIALS):
        trial = objective.after(point, length * direction)
        fall, promised = point.loss - trial.loss, -slope * length
        if not fall > ENOUGH_FALL * max(promised, 0):
            if best is None and 0 < promised <= negligible:  # rounding hides so small a fall
                raise Stop("converged")
            long = length
        elif trial.gradient.dot(direction) < ENOUGH_FLATTENING * slope:
            best, short = trial, length
        else:
            return trial
        if short:
            length = min(4 * length, (short + long) / 2)
        else:  # back to the lowest point of a parabola
            length *= max(0.1, promised / (promised - fall) / 2) if promised > fall else 0.1
    if best is None:
        raise Stop("no_progress")
    return best


@kernel
def _turn(
    memory: Array,
    count: int,
    old_weights: Array,
    old_gradient: Array,
    weights: Array,
    gradient: Array,
    scales: Array,
    direction: Array,
) -> tuple[int, float]:
    """Remember the last step and fill `direction`. Return the count of steps remembered, and the slope along it."""
    steps, changes, depth, size = memory[0], memory[1], memory.shape[1], len(weights)
    curvature = scaled_square = 0.0
    for i in range(size):
        change = gradient[i] - old_gradient[i]
        curvature += (weights[i] - old_weights[i]) * change
        scaled_square += scales[i] * change * change
        direction[i] = -gradient[i]
    # Each pair is scaled so that step · change = 1. Where the loss does not curve upwards, all are forgotten.
    if curvature > 0:
        newest, factor = count % depth, 1 / math.sqrt(curvature)
        for i in range(size):
            steps[newest, i] = factor * (weights[i] - old_weights[i])
            changes[newest, i] = factor * (gradient[i] - old_gradient[i])
        count, stretch = count + 1, curvature / scaled_square
    else:
        count, stretch = 0, 1.0

    # Nocedal's two loops: from the newest pair to the oldest, and back.
    shares, newest, known = np.empty(depth), (count - 1) % depth, min(count, depth)
    for pair in range(newest, newest - known, -1):  # a negative index wraps round
        shares[pair] = _dot(steps[pair], direction)
        _add(-shares[pair], changes[pair], direction)
    for i in range(size):
        direction[i] *= stretch * scales[i]
    for pair in range(newest - known + 1, newest + 1):
        _add(shares[pair] - _dot(changes[pair], direction), steps[pair], direction)
    return count, _dot(gradient, direction)


@helper
def _dot(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@helper
def _add(factor: float, vector: Array, result: Array) -> None:
    for i in range(len(result)):
        result[i] += factor * vector[i]
