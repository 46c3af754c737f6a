"""What a trainer minimises: mean loss + l2 sum(w²) + l1 sum|w|, as a function of one flat vector."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from medbp.network.activations import ACTIVATIONS
from medbp.network.compiling import Array
from medbp.network.layers import count_weights
from medbp.network.losses import POISSON, SQUARED_ERROR
from medbp.network.propagation import fill_jacobian, summed_loss
from medbp.network.tiles import TILE, aligned_zeros, to_tiles

_NO_GRADIENT = np.empty(0)


@dataclass(slots=True)
class Point:
    """Weights, with the objective's value and gradient there. The arrays are never changed in place."""

    weights: Array
    loss: float
    gradient: Array


@dataclass
class Architecture:
    """A network without its weights.

    With a `basis` of shape (outputs, terms), the output layer's matrix is basis @ a smaller matrix, and
    the smaller one is what is trained. Every output keeps its own bias.
    """

    sizes: list[int]
    activation: str
    loss: int
    basis: Array | None = None

    def penalised(self) -> Array:
        """For each trained weight, 0 if it is a bias and otherwise 1."""
        *lower, outputs = self.sizes
        terms = outputs if self.basis is None else self.basis.shape[1]
        shapes = [(units * below, units) for below, units in pairwise(lower)] + [(terms * lower[-1], outputs)]
        return np.array([1.0, 0.0] * len(shapes)).repeat([count for shape in shapes for count in shape])

    def expand(self, weights: Array) -> Array:
        """From the trained weights to the network's."""
        return weights if self.basis is None else self._map_output_matrix(self.basis, weights)

    def contract(self, derivatives: Array) -> Array:
        """From derivatives in the network's weights, along the first axis, to those in the trained ones."""
        return derivatives if self.basis is None else self._map_output_matrix(self.basis.T, derivatives)

    def _map_output_matrix(self, mapping: Array, values: Array) -> Array:
        end = len(values) - self.sizes[-1]
        start = end - mapping.shape[1] * self.sizes[-2]
        mapped = mapping @ values[start:end].reshape(mapping.shape[1], -1)
        return np.concatenate([values[:start], mapped.reshape(-1, *values.shape[1:]), values[end:]])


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
        self.architecture, self.l1, self.l2 = architecture, l1, l2
        self.penalised = architecture.penalised()
        self.residuals = self.rows * sizes[-1]
        self.terms = self.residuals if loss == SQUARED_ERROR else self.rows  # what the mean divides by
        self.evaluations = 0
        self._size = count_weights(sizes)
        self._network = (np.array(sizes), ACTIVATIONS[architecture.activation], loss)
        self._inputs, self._targets = to_tiles(inputs), to_tiles(targets)
        self._scratch = tuple(aligned_zeros(2, sum(sizes[1:]), TILE))
        self._arguments = (*self._network, self._inputs, self._targets, self.rows, *self._scratch)

    def value(self, weights: Array) -> float:
        """The objective, by a forward pass alone."""
        return self._value(weights, _NO_GRADIENT)

    def at(self, weights: Array) -> Point:
        """The objective and its gradient. The slope of |w| at 0 is taken as 0."""
        gradient = np.zeros(self._size)
        loss = self._value(weights, gradient)
        gradient = self.architecture.contract(gradient) / self.terms
        if self.l2:
            gradient += 2 * self.l2 * self.penalised * weights
        if self.l1:
            gradient += self.l1 * self.penalised * np.sign(weights)
        return Point(weights, loss, gradient)

    def jacobian(self, weights: Array, start: int, stop: int) -> Array:
        """J' for tiles start to stop, of shape (weights, residuals)."""
        rows = min(self.rows, stop * TILE) - start * TILE
        result = np.empty((self._size, rows * self.architecture.sizes[-1]))
        table = (self._inputs[start:stop], self._targets[start:stop], rows)
        fill_jacobian(self._expand(weights), *self._network, *table, *self._scratch, result)
        return self.architecture.contract(result)

    def _expand(self, weights: Array) -> Array:
        if weights.shape != self.penalised.shape:
            raise ValueError(f"Expected {self.penalised.size} weights; found shape {weights.shape}.")
        return self.architecture.expand(weights)

    def _value(self, weights: Array, gradient: Array) -> float:
        self.evaluations += 1
        loss = summed_loss(self._expand(weights), *self._arguments, gradient) / self.terms
        if self.l2:
            loss += self.l2 * float(self.penalised.dot(weights * weights))
        if self.l1:
            loss += self.l1 * float(self.penalised.dot(np.abs(weights)))
        return loss
