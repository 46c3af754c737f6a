"""The forward pass and the backward pass, for every trainer, loss and depth.

`sizes` counts the units of each layer, inputs first. `weights` is flat: for each layer its matrix
(units, units below), then its biases. `units` and `deltas` hold one tile's values for every unit above
the inputs. A unit's delta is the derivative of the loss in its weighted sum. The passes work in the precision of
`units`; the loss and the gradient are totalled in double precision.

Nothing here checks a shape. `Network` and `Objective`, the only callers, do.
"""

import numpy as np

from medbp.network.activations import activate, multiply_by_slope
from medbp.network.compiling import Array, Integers, helper, kernel
from medbp.network.losses import curvature_root, loss_and_deltas
from medbp.network.products import add_inner_products, weighted_sums
from medbp.network.tiles import TILE, VECTORS


@helper
def _parameters(weights: Array, sizes: Integers, layer: int) -> tuple[Array, Array]:
    """Views of the matrix and the biases that feed a layer."""
    start = 0
    for earlier in range(1, layer):
        start += sizes[earlier] * (sizes[earlier - 1] + 1)
    end = start + sizes[layer] * sizes[layer - 1]
    return weights[start:end].reshape(sizes[layer], sizes[layer - 1]), weights[end : end + sizes[layer]]


@helper
def _layer(units: Array, sizes: Integers, layer: int) -> Array:
    """A view of one layer's part of `units` or `deltas`."""
    start = 0
    for earlier in range(1, layer):
        start += sizes[earlier]
    return units[start : start + sizes[layer]]


@helper
def forward(weights: Array, sizes: Integers, activation: int, inputs: Array, units: Array, rows: int) -> Array:
    """Fill `units` from the inputs upwards, and return the output layer, which is linear."""
    below = inputs
    for layer in range(1, len(sizes)):
        matrix, biases = _parameters(weights, sizes, layer)
        above = _layer(units, sizes, layer)
        weighted_sums(matrix, biases, below, above, rows)
        if layer < len(sizes) - 1:
            activate(activation, above, rows)
        below = above
    return below


@helper
def backward(weights: Array, sizes: Integers, activation: int, units: Array, deltas: Array, rows: int) -> None:
    """Given the output layer's deltas, fill in the hidden layers' from the top downwards."""
    for layer in range(len(sizes) - 1, 1, -1):
        matrix, biases = _parameters(weights, sizes, layer)
        below = _layer(deltas, sizes, layer - 1)
        weighted_sums(matrix.T, biases[:0], _layer(deltas, sizes, layer), below, rows)
        multiply_by_slope(activation, _layer(units, sizes, layer - 1), below, rows)


@kernel
def fill_outputs(weights: Array, sizes: Integers, activation: int, inputs: Array, units: Array, result: Array) -> None:
    """Fill `result`, of shape (rows, outputs)."""
    for tile in range(len(inputs)):
        rows = min(TILE, len(result) - tile * TILE)
        outputs = forward(weights, sizes, activation, inputs[tile], units, rows)
        for k in range(len(outputs)):
            for r in range(rows):
                result[tile * TILE + r, k] = outputs[k, r]


@kernel
def mean_loss(
    weights: Array,
    sizes: Integers,
    activation: int,
    loss: int,
    inputs: Array,
    targets: Array,
    total_rows: int,
    terms: int,
    units: Array,
    deltas: Array,
    gradient: Array,
) -> float:
    """Return the summed loss over `terms`. Its gradient replaces the zeros in `gradient`, if there are any."""
    total, top = 0.0, _layer(deltas, sizes, len(sizes) - 1)
    rounded = np.empty(len(weights), units.dtype)
    for i in range(len(weights)):
        rounded[i] = weights[i]
    for tile in range(len(inputs)):
        # Loops are quickest over whole vectors. The rows that make those up get deltas of 0.
        filled = min(TILE, total_rows - tile * TILE)
        rows = filled + -filled % VECTORS
        outputs = forward(rounded, sizes, activation, inputs[tile], units, rows)
        total += loss_and_deltas(loss, outputs, targets[tile], top, filled)
        if len(gradient) == 0:
            continue
        for k in range(len(top)):
            for r in range(filled, rows):
                top[k, r] = 0
        backward(rounded, sizes, activation, units, deltas, rows)
        # A weight's derivative is the delta above it times the unit below it.
        below = inputs[tile]
        for layer in range(1, len(sizes)):
            matrix, biases = _parameters(gradient, sizes, layer)
            above = _layer(deltas, sizes, layer)
            add_inner_products(above, below, matrix, rows)
            for j in range(len(above)):
                delta = above.dtype.type(0)
                for r in range(rows):
                    delta += above[j, r]
                biases[j] += delta
            below = _layer(units, sizes, layer)
    for i in range(len(gradient)):
        gradient[i] /= terms
    return total / terms


@kernel
def fill_factors(
    weights: Array,
    sizes: Integers,
    activation: int,
    loss: int,
    inputs: Array,
    targets: Array,
    rows: int,
    units: Array,
    deltas: Array,
) -> None:
    """For one tile, one forward pass and a backward pass from each output: `deltas[output]` holds its result."""
    outputs = forward(weights, sizes, activation, inputs, units, rows)
    for output in range(len(outputs)):
        curvature_root(loss, outputs, targets, output, _layer(deltas[output], sizes, len(sizes) - 1), rows)
        backward(weights, sizes, activation, units, deltas[output], rows)
