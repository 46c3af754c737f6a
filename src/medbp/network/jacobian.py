"""What Levenberg-Marquardt's two linear systems share: the Jacobian J, which is never formed.

2 J'J is the Gauss-Newton matrix of the summed loss. J has a row for each output of each table row, and a
column for each weight. An entry has two factors: the delta above the weight, in a backward pass from that
output alone, and the unit below it. Units are numbered from the first input, and end with one that is
always 1 and lies below every bias.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from scipy.linalg.blas import dtrsv
from scipy.linalg.lapack import dpotrf

from medbp.network.compiling import Array, Integers
from medbp.network.objective import Objective, Point
from medbp.network.tiles import TILE, aligned_zeros


@dataclass
class Wiring:
    delta: Integers  # for each weight, the number of the delta above it
    unit: Integers  # and of the unit below it
    layer_deltas: list[slice]
    layer_units: list[slice]  # the units below each layer
    layer_weights: list[slice]


def wiring(sizes: tuple[int, ...]) -> Wiring:
    deltas = list(pairwise(accumulate(sizes[1:], initial=0)))
    units = list(pairwise(accumulate(sizes[:-1], initial=0)))
    delta: list[int] = []
    unit: list[int] = []
    weights = []
    for above, below in zip(deltas, units, strict=True):
        start = len(delta)
        delta += [j for j in range(*above) for _ in range(*below)] + list(range(*above))
        unit += [i for _ in range(*above) for i in range(*below)] + [sum(sizes) for _ in range(*above)]
        weights.append(slice(start, len(delta)))
    return Wiring(
        np.array(delta), np.array(unit), [slice(*ends) for ends in deltas], [slice(*ends) for ends in units], weights
    )


class System(ABC):
    """(J'J + ridge on the penalised weights + mu) step = downhill.

    J'J is a sum over rows, so the gradient and the L2 penalty, which belong to the mean, are scaled to match.
    """

    def __init__(self, objective: Objective) -> None:
        self.objective, self.architecture = objective, objective.architecture
        self.ridge = objective.terms * objective.l2
        sizes = self.architecture.sizes
        self.deltas = aligned_zeros(sizes[-1], sum(sizes[1:]), TILE)
        self.units = aligned_zeros(sum(sizes) + 1, TILE)
        self.units[-1] = 1

    def move_to(self, point: Point) -> None:
        """Do the work that does not depend on mu."""
        self.downhill = -self.objective.terms / 2 * point.gradient

    @abstractmethod
    def step(self, mu: float) -> Array: ...


def solve_damped(matrix: Array, diagonal: Array | float, right: Array) -> Array:
    """Solve by Cholesky's method from the lower triangle. A singular matrix gives NaN: a failed step.

    LAPACK is fastest on the lower triangle of a matrix in Fortran order.
    """
    damped = matrix.copy(order="F")
    damped.ravel(order="F")[:: len(damped) + 1] += diagonal
    root, failed = dpotrf(damped, lower=True, clean=False, overwrite_a=True)
    if failed:
        return np.full_like(right, np.nan)
    return np.asarray(dtrsv(root, dtrsv(root, right, lower=True), lower=True, trans=True))
