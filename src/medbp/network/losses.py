"""The losses, summed over one tile, with their first and second derivatives in the linear outputs z.

SQUARED_ERROR  (z - target)² for each output
BINARY         cross-entropy of one output, the log odds, against a 0/1 target
SOFTMAX        cross-entropy of one output per class against 0/1 targets
POISSON        exposure exp(z) - event z for each output; the targets are the events, then the exposures
"""

import math

import numpy as np

from medbp.network.activations import exp, logistic
from medbp.network.compiling import Array, helper

SQUARED_ERROR, BINARY, SOFTMAX, POISSON = range(4)


def lowest_sum(loss: int, targets: Array) -> float:
    """The summed loss of perfect outputs. Goals and ratios of losses make sense once it is subtracted."""
    if loss != POISSON:
        return 0.0
    events, exposures = np.hsplit(targets, 2)
    return float(np.sum(1 + np.log(exposures[events == 1])))


@helper
def _log_sum_exp(outputs: Array, r: int) -> float:
    largest = outputs[0, r]
    for k in range(len(outputs)):
        largest = outputs[k, r] if outputs[k, r] > largest else largest
    total = 0.0
    for k in range(len(outputs)):
        total += exp(outputs[k, r] - largest)
    return float(largest) + math.log(total)


@helper
def loss_and_deltas(loss: int, outputs: Array, targets: Array, deltas: Array, rows: int) -> float:
    """Return the summed loss, and write its derivative in each output to `deltas`."""
    count = len(outputs)
    total = 0.0
    if loss == SQUARED_ERROR:
        for k in range(count):
            for r in range(rows):
                error = outputs[k, r] - targets[k, r]
                total += error * error
                deltas[k, r] = 2 * error
    elif loss == BINARY:
        # One logarithm serves the tile: each factor is at least 1/2, so the product cannot underflow.
        product = 1.0
        for r in range(rows):
            z = outputs[0, r]
            likelier = logistic(abs(z))
            product *= likelier
            total += (z if z > 0 else 0.0) - targets[0, r] * z
            deltas[0, r] = (likelier if z > 0 else 1 - likelier) - targets[0, r]
        total -= math.log(product)
    elif loss == SOFTMAX:
        for r in range(rows):
            normaliser = _log_sum_exp(outputs, r)
            for k in range(count):
                total += targets[k, r] * (normaliser - outputs[k, r])
                deltas[k, r] = exp(outputs[k, r] - normaliser) - targets[k, r]
    else:
        for k in range(count):
            for r in range(rows):
                expected = targets[count + k, r] * exp(outputs[k, r])
                total += expected - targets[k, r] * outputs[k, r]
                deltas[k, r] = expected - targets[k, r]
    return total


@helper
def curvature_root(loss: int, outputs: Array, targets: Array, column: int, deltas: Array, rows: int) -> None:
    """Write one column of S to `deltas`, where 2 S S' is a row's second derivative in the outputs.

    S is the identity for squared error. It lets Levenberg-Marquardt treat any loss as a sum of squares.
    """
    for k in range(len(outputs)):
        for r in range(rows):
            deltas[k, r] = 1.0 if k == column else 0.0
    if loss == BINARY:
        for r in range(rows):
            p = logistic(-abs(outputs[0, r]))
            deltas[0, r] = math.sqrt(p * (1 - p) / 2)
    elif loss == SOFTMAX:
        for r in range(rows):
            normaliser = _log_sum_exp(outputs, r)
            root = math.sqrt(exp(outputs[column, r] - normaliser) / 2)
            for k in range(len(outputs)):
                deltas[k, r] = root * (deltas[k, r] - exp(outputs[k, r] - normaliser))
    elif loss == POISSON:
        for r in range(rows):
            deltas[column, r] = math.sqrt(targets[len(outputs) + column, r] * exp(outputs[column, r]) / 2)
