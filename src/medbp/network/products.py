"""The two matrix products of back-propagation, on one tile.

At these sizes plain loops beat BLAS. Each innermost loop runs along the table's rows, so it vectorises,
and takes two units of one layer with four of the other, so a value fetched from memory is used repeatedly.
"""

from medbp.network.compiling import Array, helper

Four = tuple[float, float, float, float]


@helper
def _four_units(units: Array, i: int, r: int) -> Four:
    """Units i to i + 3 in row r. Where the layer ends sooner, its last unit is repeated."""
    last = len(units) - 1
    return units[i, r], units[min(i + 1, last), r], units[min(i + 2, last), r], units[min(i + 3, last), r]


@helper
def _four_weights(matrix: Array, j: int, i: int) -> Four:
    """Unit j's weights on units i to i + 3. Repeated units get no weight."""
    left, zero = matrix.shape[1] - i, matrix.dtype.type(0)
    return (
        matrix[j, i],
        matrix[j, i + 1] if left > 1 else zero,
        matrix[j, i + 2] if left > 2 else zero,
        matrix[j, i + 3] if left > 3 else zero,
    )


@helper
def _dot(w: Four, x: Four) -> float:
    return w[0] * x[0] + w[1] * x[1] + w[2] * x[2] + w[3] * x[3]


@helper
def _add_multiple(sums: Four, factor: float, x: Four) -> Four:
    return sums[0] + factor * x[0], sums[1] + factor * x[1], sums[2] + factor * x[2], sums[3] + factor * x[3]


@helper
def weighted_sums(matrix: Array, biases: Array, source: Array, result: Array, rows: int) -> None:
    """result = matrix @ source + biases. Empty biases count as zeros."""
    count, biased, zero = len(result), len(biases) > 0, result.dtype.type(0)
    for i in range(0, len(source), 4):
        for j in range(0, count, 2):
            first, first_bias = _four_weights(matrix, j, i), biases[j] if biased else zero
            if j + 1 == count:
                for r in range(rows):
                    result[j, r] = (result[j, r] if i else first_bias) + _dot(first, _four_units(source, i, r))
                break
            second, second_bias = _four_weights(matrix, j + 1, i), biases[j + 1] if biased else zero
            for r in range(rows):
                x = _four_units(source, i, r)
                result[j, r] = (result[j, r] if i else first_bias) + _dot(first, x)
                result[j + 1, r] = (result[j + 1, r] if i else second_bias) + _dot(second, x)


@helper
def add_inner_products(left: Array, right: Array, result: Array, rows: int) -> None:
    """result += left @ right.T"""
    zero: float = left.dtype.type(0)
    for i in range(0, len(right), 4):
        for j in range(0, len(left), 2):
            partner = min(j + 1, len(left) - 1)
            first = second = (zero, zero, zero, zero)
            for r in range(rows):
                x = _four_units(right, i, r)
                first = _add_multiple(first, left[j, r], x)
                second = _add_multiple(second, left[partner, r], x)
            for step in range(min(4, len(right) - i)):
                result[j, i + step] += first[step]
                if partner > j:
                    result[partner, i + step] += second[step]
