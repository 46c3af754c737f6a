"""The package's answers for one patient and one small network, to hold a calculation by hand against."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from medbp.metrics.arrays import Floats
from medbp.network.architecture import Architecture
from medbp.network.layers import Layer, Network, flatten, unflatten
from medbp.network.losses import BINARY
from medbp.network.objective import Objective
from medbp.network.training import TRAINERS, train

NUDGE = 1e-6


@dataclass(frozen=True)
class Step:
    """Arrays are flat, in the order of `flatten`. `nudged` is the gradient by central differences."""

    weights: Floats
    gradient: Floats
    nudged: Floats
    new_weights: Floats
    loss: float
    new_loss: float
    new_risk: float


def package_step(layers: Sequence[Layer], x: Floats, y: float, learning_rate: float) -> Step:
    """One epoch of `traingd` on the log loss of a single patient, for tanh hidden units."""
    architecture = Architecture(Network(list(layers), "tanh").sizes(), "tanh", BINARY)
    objective, weights = Objective(architecture, x[None], np.array([[y]], dtype=float)), flatten(layers)
    nudges = NUDGE * np.eye(len(weights))
    nudged = np.array([objective.value(weights + by) - objective.value(weights - by) for by in nudges]) / (2 * NUDGE)
    training = train(TRAINERS["traingd"], objective, weights, max_epochs=1, learning_rate=learning_rate)
    loss, new_loss = training.history["loss"].tolist()
    new_risk = expit(Network(unflatten(training.weights, architecture.sizes), "tanh").outputs(x[None]).item())
    return Step(weights, objective.at(weights).gradient, nudged, training.weights, loss, new_loss, new_risk)
