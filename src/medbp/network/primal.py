"""Levenberg-Marquardt's system with one equation per weight: (J'J + damping) step = downhill.

An entry of J'J sums (delta × delta) × (unit × unit) over the rows. Many entries share a pair of deltas
or a pair of units, and many are equal, so each distinct pair and each distinct sum is computed once.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from medbp.network.compiling import Array, Integers, helper, kernel
from medbp.network.jacobian import System, solve_damped, wiring
from medbp.network.objective import Objective, Point
from medbp.network.products import add_inner_products
from medbp.network.tiles import TILE, aligned_zeros

PAIRS_AT_ONCE = 128


@dataclass
class Plan:
    blocks: list[tuple[Integers, Integers]]  # for each two layers, their pairs of deltas and of units
    index: Integers  # for each entry of J'J, its place among the blocks' sums


class PrimalSystem(System):
    def __init__(self, objective: Objective) -> None:
        super().__init__(objective)
        self.plan = _plan(tuple(self.architecture.sizes))
        self.scratch = aligned_zeros(2, PAIRS_AT_ONCE, TILE)

    def move_to(self, point: Point) -> None:
        super().move_to(point)
        sums = [np.zeros((len(deltas), len(units))) for deltas, units in self.plan.blocks]
        for rows in self.objective.fill_factors(point.weights, self.units, self.deltas):
            for (deltas, units), total in zip(self.plan.blocks, sums, strict=True):
                _add_sums(self.deltas, deltas, self.units[None], units, rows, self.scratch, total)
        matrix = np.concatenate(sums, axis=None).take(self.plan.index)
        self.matrix = self.architecture.contract(self.architecture.contract(matrix).T)

    def step(self, mu: float) -> Array:
        return solve_damped(self.matrix, mu + self.ridge * self.objective.penalised, self.downhill)


@lru_cache(maxsize=1)
def _plan(sizes: tuple[int, ...]) -> Plan:
    wires = wiring(sizes)
    plan, start = Plan([], np.empty((wires.delta.size, wires.delta.size), dtype=np.int64)), 0
    for first, second in combinations_with_replacement(wires.layer_weights, 2):
        delta_pairs, delta_places = _pairs(wires.delta[first], wires.delta[second])
        unit_pairs, unit_places = _pairs(wires.unit[first], wires.unit[second])
        plan.blocks.append((delta_pairs, unit_pairs))
        plan.index[first, second] = start + delta_places * len(unit_pairs) + unit_places
        plan.index[second, first] = plan.index[first, second].T
        start += len(delta_pairs) * len(unit_pairs)
    return plan


def _pairs(first: Integers, second: Integers) -> tuple[Integers, Integers]:
    """The distinct unordered pairs (first[p], second[q]), and for each [p, q] its place among them."""
    left, rows = np.unique(first, return_inverse=True)
    right, columns = np.unique(second, return_inverse=True)
    base = max(left[-1], right[-1]) + 1  # a pair is sorted fastest as one number of two digits
    every = np.minimum.outer(left, right) * base + np.maximum.outer(left, right)
    pairs, places = np.unique(every, return_inverse=True)
    return np.column_stack(np.divmod(pairs, base)), places.reshape(every.shape)[rows][:, columns]


@helper
def _multiply_pairs(values: Array, pairs: Integers, result: Array, rows: int) -> None:
    for p in range(len(pairs)):
        j, k = pairs[p, 0], pairs[p, 1]
        for r in range(rows):
            result[p, r] = values[0, j, r] * values[0, k, r]
        for output in range(1, len(values)):
            for r in range(rows):
                result[p, r] += values[output, j, r] * values[output, k, r]


@kernel
def _add_sums(
    deltas: Array,
    delta_pairs: Integers,
    units: Array,
    unit_pairs: Integers,
    rows: int,
    scratch: Array,
    result: Array,
) -> None:
    """result[p, q] += the sum, over outputs and rows, of pair p's two deltas times pair q's two units."""
    left, right, chunk = scratch[0], scratch[1], scratch.shape[1]
    for p in range(0, len(delta_pairs), chunk):
        _multiply_pairs(deltas, delta_pairs[p : p + chunk], left, rows)
        for q in range(0, len(unit_pairs), chunk):
            _multiply_pairs(units, unit_pairs[q : q + chunk], right, rows)
            part = result[p : p + chunk, q : q + chunk]
            add_inner_products(left[: part.shape[0]], right[: part.shape[1]], part, rows)
