"""What a trainer minimises: mean loss + l2 sum(w²) + l1 sum|w|, as a function of one flat vector."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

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


class Landscape(ABC):
    """What gradient descent and L-BFGS need of an objective. `evaluations` counts passes over the table."""

    rows: int
    penalised: Array  # for each weight, 1 or 0
    l1 = l2 = 0.0
    evaluations = 0

    @abstractmethod
    def at(self, weights: Array) -> Point:
        """The objective and its gradient."""

    def after(self, point: Point, step: Array) -> Point:
        """The point after a step. Under an L1 penalty `step` may be changed, so that weights can settle at 0."""
        weights = point.weights + step
        if not self.l1:
            return self.at(weights)
        # A penalised weight halts at 0 instead of crossing it,
        crossed = self.penalised * weights * point.weights < 0
        weights[crossed] = step[crossed] = 0
        point = self.at(weights)
        # and stays there unless the data pull harder than the penalty.
        hold = self.l1 * self.penalised * (weights == 0)
        return Point(weights, point.loss, point.gradient - point.gradient.clip(-hold, hold))


class Objective(Landscape):
    """The penalised loss of an architecture on one table. `dtype` is that of the two passes alone."""

    def __init__(
        self,
        architecture: Architecture,
        inputs: Array,
        targets: Array,
        l1: float = 0.0,
        l2: float = 0.0,
        dtype: DTypeLike = np.float64,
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
        self._lowest = lowest_sum(loss, targets) / self.terms
        self._size = count_weights(sizes)
        self._network = (np.array(sizes), ACTIVATIONS[architecture.activation], loss)
        self._inputs, self._targets = to_tiles(inputs, dtype), to_tiles(targets)
        units, deltas = aligned_zeros(2, sum(sizes[1:]), self._inputs.shape[2], dtype=dtype)
        self._arguments = (*self._network, self._inputs, self._targets, self.rows, self.terms, units, deltas)

    def value(self, weights: Array) -> float:
        """The objective, by a forward pass alone."""
        loss = mean_loss(self._begin_pass(weights), *self._arguments, _NO_GRADIENT) - self._lowest
        return loss + _penalty(weights, self.penalised, self.l1, self.l2, _NO_GRADIENT)

    def at(self, weights: Array) -> Point:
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
            units[:width, :rows] = inputs[:, :rows]
            fill_factors(weights, *self._network, inputs, targets, rows, units[width:], deltas)
            yield rows

    def _begin_pass(self, weights: Array) -> Array:
        if len(weights) != len(self.penalised):
            raise ValueError(f"Expected {len(self.penalised)} weights; found {len(weights)}.")
        self.evaluations += 1
        return self.architecture.expand(weights)
