"""Starting weights: Nguyen and Widrow's rule, and two searches with a budget of loss evaluations."""

import numpy as np

from medbp.network.architecture import Architecture
from medbp.network.compiling import Array
from medbp.network.layers import count_weights, unflatten
from medbp.network.objective import Objective

POPULATION = 20
INERTIA, PULL = 0.729, 1.494  # the usual constriction values
MUTATION_RATE, MUTATION_SIZE = 0.1, 0.2  # share of weights; standard deviation as a share of the range


def nguyen_widrow(architecture: Architecture, inputs: Array, rng: np.random.Generator) -> Array:
    """Spread the hidden units' steep regions evenly over the range of the layer below.

    The output layer is uniform on [-1, 1].
    """
    weights = rng.uniform(-1, 1, architecture.penalised().size)
    sizes = architecture.sizes[:-1]
    steep, lowest_activation = (2.0, -1.0) if architecture.activation == "tanh" else (4.0, 0.0)
    low, high = inputs.min(axis=0), inputs.max(axis=0)
    for layer in unflatten(weights[: count_weights(sizes)], sizes):
        units, below = layer.weights.shape
        # For inputs in [-1, 1]: random directions of one length, and evenly spaced biases.
        length = steep * 0.7 * units ** (1 / below)
        layer.weights *= length / np.linalg.norm(layer.weights, axis=1, keepdims=True)
        spacing = (2 * np.arange(units) - (units - 1)) / max(units - 1, 1)
        layer.biases[:] = length * spacing * np.sign(layer.weights[:, 0])
        # Move to the range that the layer below really has.
        layer.weights *= 2 / np.where(high > low, high - low, np.inf)
        layer.biases -= layer.weights @ ((low + high) / 2)
        low, high = np.full(units, lowest_activation), np.ones(units)
    return weights


def restarts(objective: Objective, limit: float, budget: int, rng: np.random.Generator) -> Array:
    """The best of `budget` uniform draws."""
    draws = (rng.uniform(-limit, limit, objective.penalised.size) for _ in range(budget))
    return min(draws, key=objective.value)


def ga_pso(objective: Objective, limit: float, budget: int, rng: np.random.Generator) -> Array:
    """A hybrid search: in each generation the better half swarms, and its children replace the rest."""
    count, size = min(POPULATION, budget), objective.penalised.size
    positions = rng.uniform(-limit, limit, (count, size))
    velocities = np.zeros_like(positions)
    bests, best_losses = positions.copy(), np.full(count, np.inf)
    for spent in range(0, budget, count):
        # Each member remembers the best place that it has been.
        for member in range(min(count, budget - spent)):
            loss = objective.value(positions[member])
            if loss < best_losses[member]:
                bests[member], best_losses[member] = positions[member], loss
        better, worse = np.array_split(np.argsort(best_losses, kind="stable"), 2)
        leader = bests[better[0]].copy()

        # Particle swarm: accelerate towards one's own best place and the leader's.
        own, shared = PULL * rng.random((2, len(better), size))
        velocities[better] *= INERTIA
        velocities[better] += own * (bests[better] - positions[better]) + shared * (leader - positions[better])
        positions[better] += velocities[better]

        # Genetic algorithm: parents win tournaments of two; a child mixes their weights, and mutates.
        mothers, fathers = bests[better[rng.integers(len(better), size=(2, 2, len(worse))).min(axis=0)]]
        children = np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)
        mutations = rng.normal(0, MUTATION_SIZE * limit, children.shape)
        positions[worse] = children + mutations * (rng.random(children.shape) < MUTATION_RATE)
        velocities[worse] = 0
        positions = positions.clip(-limit, limit)
    return np.asarray(leader)


SEARCHES = {"ga_pso": ga_pso, "restarts": restarts}
