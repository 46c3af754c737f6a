"""Levenberg-Marquardt's system with one equation per row of J, for networks with more weights than that.

By Woodbury's identity the step is S (downhill - J'z) / mu, where (J S J' + mu) z = J S downhill.
S is diagonal: `share`, or mu / (mu + ridge), for a penalised weight, and 1 for a bias.
"""

import math
from functools import reduce
from operator import iadd

import numpy as np

from medbp.network.compiling import Array
from medbp.network.jacobian import System, solve_damped, wiring
from medbp.network.objective import Objective, Point


class DualSystem(System):
    def __init__(self, objective: Objective) -> None:
        super().__init__(objective)
        self.wiring = wiring(tuple(self.architecture.sizes))
        self.all_deltas = np.empty((self.deltas.shape[1], objective.residuals))
        self.all_units = np.empty((len(self.units), objective.residuals))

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
        """J S J'. Each layer adds (deltas' deltas) × (units' units), entry by entry."""
        terms = []
        for above, below in zip(self.wiring.layer_deltas, self.wiring.layer_units, strict=True):
            terms.append((self.all_deltas[above], self.all_units[below], self.all_units[-1:]))
        if self.architecture.basis is not None:
            # The output layer's matrix acts through the basis, and its biases do not.
            deltas, units, ones = terms.pop()
            terms += [(self.architecture.basis.T @ deltas, units, ones[:0]), (deltas, units[:0], ones)]
        products = (
            _gram(deltas) * _gram(np.concatenate([math.sqrt(self.share) * units, ones]))
            for deltas, units, ones in terms
        )
        return reduce(iadd, products)


def _gram(factors: Array) -> Array:
    return np.asarray(factors.T.dot(factors.copy()))  # without the copy NumPy takes a slower, symmetric route
