"""The one owner of stopping and history. A trainer only takes steps and calls `end_epoch` after each."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from medbp.network.compiling import Array
from medbp.network.objective import Landscape, Objective, Point

MAX_FAILURES = 6
DIVERGED = 1e12  # times the starting loss, or 1 if that is larger

EndEpoch = Callable[[Point], None]


class Stop(Exception):
    """Ends training. Its argument is the reason."""


@dataclass
class Progress:
    objective: Landscape
    validation: Objective | None
    max_epochs: int
    goal: float
    min_gradient: float
    latest: Array  # weights at the last epoch
    best: Array  # weights at the lowest validation loss or, without validation, the lowest loss
    lowest: float = math.inf
    max_failures: int = MAX_FAILURES
    failures: int = 0
    losses: list[float] = field(default_factory=list)
    validation_losses: list[float] = field(default_factory=list)
    evaluations: list[int] = field(default_factory=list)

    def end_epoch(self, point: Point) -> None:
        """Record a point, the start being epoch 0, and raise Stop if training is over."""
        if self.losses and not point.loss < DIVERGED * max(self.losses[0], 1.0):
            raise Stop("diverged")
        self.latest = point.weights
        self.losses.append(point.loss)
        self.evaluations.append(self.objective.evaluations)

        watched = point.loss
        if self.validation:
            watched = self.validation.value(point.weights)
            self.validation_losses.append(watched)
        if watched < self.lowest:
            self.best, self.lowest, self.failures = point.weights, watched, 0
        elif self.validation and watched > self.lowest:
            self.failures += 1

        steepness = math.sqrt(point.gradient.dot(point.gradient))
        if not math.isfinite(point.loss + steepness):
            raise Stop("diverged")
        if point.loss <= self.goal:
            raise Stop("goal")
        if steepness < self.min_gradient:
            raise Stop("min_gradient")
        if self.failures >= self.max_failures:
            raise Stop("validation")
        if len(self.losses) > self.max_epochs:
            raise Stop("max_epochs")

    def history(self) -> dict[str, Array]:
        history = {"loss": np.array(self.losses), "evaluations": np.array(self.evaluations)}
        if self.validation:
            history["validation_loss"] = np.array(self.validation_losses)
        return history
