"""Mapping columns to [-1, 1], and folding that map into a trained network so that it needs no other part."""

import numpy as np

from medbp.network.compiling import Array
from medbp.network.layers import Layer


class RangeScaling:
    """Sends each column's minimum to -1 and its maximum to 1. A constant column is always sent to 0."""

    def __init__(self, table: Array) -> None:
        columns = np.asfortranarray(table)  # much quicker to reduce
        low, high = columns.min(axis=0) / 2, columns.max(axis=0) / 2
        self.centre, self.half_range = high + low, high - low
        self.gain = 1 / np.where(self.half_range > 0, self.half_range, np.inf)

    def apply(self, table: Array) -> Array:
        scaled: Array = table - self.centre
        scaled *= self.gain
        return scaled

    def before(self, layer: Layer) -> Layer:
        """One layer that scales its inputs and then does what `layer` does."""
        weights = layer.weights * self.gain
        return Layer(weights, layer.biases - weights @ self.centre)

    def undone_after(self, layer: Layer) -> Layer:
        """One layer that does what `layer` does and then returns to the columns' own units."""
        return Layer(layer.weights * self.half_range[:, None], layer.biases * self.half_range + self.centre)
