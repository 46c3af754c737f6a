"""Levenberg-Marquardt's system with one equation per row of J, for networks with more weights than that.

By Woodbury's identity the step is S (downhill - J'z) / mu, where (J S J' + mu) z = J S downhill.
S is diagonal: `share`, or mu / (mu + ridge), for a penalised weight, and 1 for a bias.
"""

import math

import numpy as np

from medbp.network.compiling import Array, kernel
from medbp.network.jacobian import System, solve_damped, wiring
from medbp.network.objective import Objective, Point
from medbp.network.products import weighted_sums

ROWS_AT_ONCE = 8


class DualSystem(System):
    def __init__(self, objective: Objective) -> None:
        super().__init__(objective)
        self.wiring = wiring(tuple(self.architecture.sizes))
        self.all_deltas = np.empty((self.deltas.shape[1], objective.residuals))
        self.all_units = np.empty((len(self.units), objective.residuals))
        self.scratch = np.empty((2, ROWS_AT_ONCE, objective.residuals))

    def move_to(self, point: Point) -> None:
        super().move_to(point)
        start = 0
        for rows in self.objective.fill_factors(point.weights, self.units, self.deltas):
            for deltas in self.deltas:
                self.all_deltas[:, start : start + rows] = deltas[:, :rows]
                self.all_units[:, start : start + rows] = self.units[:, :rows]
                start += rows
        self.share = math.nan

    def step(self, mu: float) -> Array:
        share = mu / (mu + self.ridge)
        if share != self.share:  # without a penalty, one matrix serves every mu
            self.share, self.shares = share, np.where(self.objective.penalised, share, 1.0)
            self.right = self._times(self.shares * self.downhill)
            self.matrix = self._matrix()
        solution = solve_damped(self.matrix, mu, self.right)
        return self.shares * (self.downhill - self._transposed_times(solution)) / mu

    def _times(self, vector: Array) -> Array:
        """J @ vector"""
        spread = np.zeros((len(self.all_deltas), len(self.all_units)))
        spread[self.wiring.delta, self.wiring.unit] = self.architecture.expand(vector)
        return np.asarray((self.all_deltas * spread.dot(self.all_units)).sum(axis=0))

    def _transposed_times(self, vector: Array) -> Array:
        """J' @ vector"""
        spread = (self.all_deltas * vector).dot(self.all_units.T)
        return self.architecture.contract(spread[self.wiring.delta, self.wiring.unit])

    def _matrix(self) -> Array:
        """The lower triangle of J S J', layer by layer."""
        terms = []
        for above, below in zip(self.wiring.layer_deltas, self.wiring.layer_units, strict=True):
            terms.append((self.all_deltas[above], self.all_units[below], 1.0))
        if self.architecture.basis is not None:
            # The output layer's matrix acts through the basis, and its biases do not.
            deltas, units, _ = terms.pop()
            terms += [(self.architecture.basis.T @ deltas, units, 0.0), (deltas, np.zeros_like(units[:1]), 1.0)]
        matrix = np.zeros((self.objective.residuals,) * 2)
        for deltas, units, bias in terms:
            _add_layer(deltas, units, self.share, bias, self.scratch, matrix)
        return np.asfortranarray(matrix)


@kernel
def _add_layer(deltas: Array, units: Array, share: float, bias: float, scratch: Array, matrix: Array) -> None:
    """matrix += (deltas' deltas) × (share units' units + bias), entry by entry, as far as the diagonal."""
    no_biases = scratch[0, 0, :0]
    for start in range(0, len(matrix), ROWS_AT_ONCE):
        end = min(start + ROWS_AT_ONCE, len(matrix))
        left, right = scratch[0, : end - start], scratch[1, : end - start]
        weighted_sums(deltas.T[start:end], no_biases, deltas, left, end)
        weighted_sums(units.T[start:end], no_biases, units, right, end)
        for j in range(end - start):
            for r in range(end):
                matrix[start + j, r] += left[j, r] * (share * right[j, r] + bias)
