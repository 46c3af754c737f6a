"""What a trainer minimises: mean loss + l2 sum(w²) + l1 sum|w|, as a function of one flat vector."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from medbp.network.activations import ACTIVATIONS
from medbp.network.architecture import Architecture
from medbp.network.compiling import Array, kernel
from medbp.network.layers import count_weights
from medbp.network.losses import POISSON, SQUARED_ERROR, lowest_sum
from medbp.network.propagation import fill_factors, mean_loss
from medbp.network.tiles import TILE, aligned_zeros, to_tiles

_NO_GRADIENT = np.empty(0)


@dataclass(slots=True)
class Point:
    """Weights, with the objective's value and gradient there. The arrays are never changed in place."""

    weights: Array
    loss: float
    gradient: Array


@kernel
def _penalty(weights: Array, penalised: Array, l1: float, l2: float, gradient: Array) -> float:
    """Return the penalty, and add its gradient unless `gradient` is empty. The slope of |w| at 0 is 0."""
    total = 0.0
    for i in range(len(weights)):
        total += penalised[i] * (l2 * weights[i] ** 2 + l1 * abs(weights[i]))
    for i in range(len(gradient)):
        gradient[i] += penalised[i] * (2 * l2 * weights[i] + l1 * np.sign(weights[i]))
    return total


class Objective:
    """The penalised loss of an architecture on one table. `evaluations` counts passes over the table."""

    def __init__(
        self, architecture: Architecture, inputs: Array, targets: Array, l1: float = 0.0, l2: float = 0.0
    ) -> None:
        sizes, loss = architecture.sizes, architecture.loss
        self.rows = len(inputs)
        columns = sizes[-1] * (2 if loss == POISSON else 1)
        if inputs.shape != (self.rows, sizes[0]) or targets.shape != (self.rows, columns):
            raise ValueError(f"Inputs {inputs.shape} and targets {targets.shape} do not fit layers {sizes}.")
        self.architecture, self.l1, self.l2 = architecture, float(l1), float(l2)
        self.penalised = architecture.penalised()
        self.residuals = self.rows * sizes[-1]
        self.terms = self.residuals if loss == SQUARED_ERROR else self.rows  # what the mean divides by
        self.evaluations = 0
        self._lowest = lowest_sum(loss, targets) / self.terms
        self._size = count_weights(sizes)
        self._network = (np.array(sizes), ACTIVATIONS[architecture.activation], loss)
        self._inputs, self._targets = to_tiles(inputs), to_tiles(targets)
        units, deltas = aligned_zeros(2, sum(sizes[1:]), TILE)
        self._arguments = (*self._network, self._inputs, self._targets, self.rows, self.terms, units, deltas)

    def value(self, weights: Array) -> float:
        """The objective, by a forward pass alone."""
        loss = mean_loss(self._begin_pass(weights), *self._arguments, _NO_GRADIENT) - self._lowest
        return loss + _penalty(weights, self.penalised, self.l1, self.l2, _NO_GRADIENT)

    def at(self, weights: Array) -> Point:
        """The objective and its gradient."""
        gradient = np.zeros(self._size)
        loss = mean_loss(self._begin_pass(weights), *self._arguments, gradient) - self._lowest
        gradient = self.architecture.contract(gradient)
        if self.l1 or self.l2:
            loss += _penalty(weights, self.penalised, self.l1, self.l2, gradient)
        return Point(weights, loss, gradient)

    def fill_factors(self, weights: Array, units: Array, deltas: Array) -> Iterator[int]:
        """Tile by tile, fill in the Jacobian's factors (see jacobian.py) and yield the number of rows."""
        weights, width = self._begin_pass(weights), self.architecture.sizes[0]
        for start, inputs, targets in zip(range(0, self.rows, TILE), self._inputs, self._targets, strict=True):
            rows = min(TILE, self.rows - start)
            units[:width] = inputs
            fill_factors(weights, *self._network, inputs, targets, rows, units[width:], deltas)
            yield rows

    def _begin_pass(self, weights: Array) -> Array:
        if len(weights) != len(self.penalised):
            raise ValueError(f"Expected {len(self.penalised)} weights; found {len(weights)}.")
        self.evaluations += 1
        return self.architecture.expand(weights)
