"""The shape of a network, and which of its weights are trained and penalised."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from medbp.network.compiling import Array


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
