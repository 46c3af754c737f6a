"""A network as a list of layers, and as the flat vector of weights that a trainer sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from medbp.network.activations import ACTIVATIONS
from medbp.network.compiling import Array
from medbp.network.propagation import fill_outputs
from medbp.network.tiles import aligned_zeros, to_tiles


@dataclass
class Layer:
    weights: Array  # (units, units below)
    biases: Array  # (units,)


def count_weights(sizes: Sequence[int]) -> int:
    return sum(units * (below + 1) for below, units in pairwise(sizes))


def flatten(layers: Sequence[Layer]) -> Array:
    return np.concatenate([part for layer in layers for part in (layer.weights.ravel(), layer.biases)])


def unflatten(weights: Array, sizes: Sequence[int]) -> list[Layer]:
    """Views of a flat vector: writing to a layer writes to the vector."""
    layers, start = [], 0
    for below, units in pairwise(sizes):
        end = start + units * below
        layers.append(Layer(weights[start:end].reshape(units, below), weights[end : end + units]))
        start = end + units
    return layers


@dataclass
class Network:
    """Hidden layers that share one activation, then a linear output layer."""

    layers: list[Layer]
    activation: str

    def sizes(self) -> list[int]:
        """Units in each layer, inputs first. Raises ValueError unless the layers fit together."""
        if not self.layers or self.layers[0].weights.ndim != 2:
            raise ValueError("A network needs at least one layer, with a matrix of weights.")
        sizes = [self.layers[0].weights.shape[1], *(layer.biases.size for layer in self.layers)]
        for layer, (below, units) in zip(self.layers, pairwise(sizes), strict=True):
            if layer.weights.shape != (units, below) or layer.biases.ndim != 1 or layer.weights.size == 0:
                raise ValueError(
                    f"Weights of shape {layer.weights.shape} and biases of shape {layer.biases.shape} "
                    f"do not make a layer above {below} units."
                )
        return sizes

    def outputs(self, inputs: Array) -> Array:
        sizes = self.sizes()
        if inputs.shape[1] != sizes[0]:
            raise ValueError(f"The network takes {sizes[0]} inputs; found {inputs.shape[1]}.")
        tiles = to_tiles(inputs)
        units = aligned_zeros(sum(sizes[1:]), tiles.shape[2])
        result = np.empty((len(inputs), sizes[-1]))
        fill_outputs(flatten(self.layers), np.array(sizes), ACTIVATIONS[self.activation], tiles, units, result)
        return result
