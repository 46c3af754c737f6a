"""The two matrix products of back-propagation, on one tile.

At these sizes plain loops beat BLAS. Each innermost loop runs along the table's rows, so it vectorises,
and handles several units at once, so that a value fetched from memory is used more than once.
"""

from medbp.network.compiling import Array, helper


@helper
def add_product(matrix: Array, source: Array, result: Array, rows: int) -> None:
    """result += matrix @ source"""
    last = len(source) - 1
    for i in range(0, len(source), 4):
        # Past the last unit, read it again and give it no weight.
        i1, i2, i3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        for j in range(len(result)):
            w0 = matrix[j, i]
            w1 = matrix[j, i1] if i1 > i else 0.0
            w2 = matrix[j, i2] if i2 > i1 else 0.0
            w3 = matrix[j, i3] if i3 > i2 else 0.0
            for r in range(rows):
                result[j, r] += (
                    w0 * source[i, r] + w1 * source[i1, r] + w2 * source[i2, r] + w3 * source[i3, r]
                )


@helper
def add_inner_products(left: Array, right: Array, result: Array, rows: int) -> None:
    """result += left @ right.T"""
    last = len(right) - 1
    for i in range(0, len(right), 4):
        i1, i2, i3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        for j in range(len(left)):
            s0 = s1 = s2 = s3 = 0.0
            for r in range(rows):
                s0 += left[j, r] * right[i, r]
                s1 += left[j, r] * right[i1, r]
                s2 += left[j, r] * right[i2, r]
                s3 += left[j, r] * right[i3, r]
            for step, total in enumerate((s0, s1, s2, s3)):
                if i + step <= last:
                    result[j, i + step] += total
