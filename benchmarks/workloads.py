"""Noisy simulated data, squared error, float64, and one start for everyone.

An epoch is one update of the weights, with whatever rejected trials or line search it takes. trainscg and
traingdx also count a rejected step as one.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

SEED, START_RANGE = 0, 0.5


@dataclass(frozen=True)
class Workload:
    name: str
    group: str  # "papers": the studies' shapes. "untuned": never used in tuning. "large": 100,000 rows.
    trainer: str
    sizes: tuple[int, ...]
    activation: str
    rows: int
    epochs: int

    def data(self):
        rng = np.random.default_rng(1)
        inputs, outputs = self.sizes[0], self.sizes[-1]
        # Correlated inputs. On independent ones W2 fits its rows exactly, and stops, long before 100 epochs.
        factors = rng.normal(size=(self.rows, 3))
        X = np.tanh(factors @ rng.normal(0, 0.4, (3, inputs)) + rng.normal(0, 0.01, (self.rows, inputs)))
        signal = np.tanh(X @ rng.normal(0, 2 / inputs**0.5, (inputs, 5))) @ rng.normal(0, 0.4, (5, outputs))
        return X, signal + rng.normal(0, 0.3, signal.shape)

    def start(self):
        """The weights that medbp's uniform start draws from the same seed."""
        count = sum(units * (below + 1) for below, units in pairwise(self.sizes))
        return np.random.default_rng(SEED).uniform(-START_RANGE, START_RANGE, count)

    def multiply_adds(self):
        """In the matrix products of one gradient: forwards, for the weights' derivatives, and backwards."""
        products = [units * below for below, units in pairwise(self.sizes)]
        return self.rows * (2 * sum(products) + sum(products[1:]))

    def layers(self, weights):
        """(matrix, biases) for each layer of a flat vector."""
        layers, start = [], 0
        for below, units in pairwise(self.sizes):
            end = start + units * below
            layers.append((weights[start:end].reshape(units, below), weights[end : end + units]))
            start = end + units
        return layers

    def loss(self, weights):
        """The mean squared error by which every contender's result is judged."""
        units, y = self.data()
        *hidden, (matrix, biases) = self.layers(np.asarray(weights))
        for hidden_matrix, hidden_biases in hidden:
            sums = units @ hidden_matrix.T + hidden_biases
            units = np.tanh(sums) if self.activation == "tanh" else (1 + np.tanh(sums / 2)) / 2
        return float(np.mean((units @ matrix.T + biases - y) ** 2))


PAPERS = [
    Workload("W1", "papers", "trainlm", (9, 7, 2), "tanh", 500, 15),
    Workload("W2", "papers", "trainlm", (9, 15, 1), "logistic", 121, 100),
    Workload("W3", "papers", "traingdx", (15, 10, 2), "logistic", 740, 1000),
    Workload("W4", "papers", "trainscg", (26, 8, 4, 1), "tanh", 540, 200),
]
UNTUNED = [
    Workload("U1", "untuned", "trainlm", (5, 6, 5, 3), "tanh", 1300, 20),
    Workload("U2", "untuned", "traingdx", (41, 13, 1), "tanh", 333, 500),
    Workload("U3", "untuned", "trainscg", (100, 50, 5), "logistic", 2000, 50),
    Workload("U4", "untuned", "lbfgs", (18, 9, 1), "tanh", 900, 100),
    Workload("U5", "untuned", "lbfgs", (11, 8, 1), "tanh", 260, 200),
    Workload("U6", "untuned", "lbfgs", (24, 8, 1), "tanh", 4000, 100),
]
LARGE = [
    replace(workload, name=f"{workload.name} large", group="large", rows=100_000, epochs=epochs)
    for workload, epochs in zip(PAPERS, (3, 3, 10, 10), strict=True)
]
WORKLOADS = PAPERS + UNTUNED + LARGE
