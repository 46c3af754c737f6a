"""The trainers by name, and the function that runs one."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from medbp.network.compiling import Array
from medbp.network.conjugate import traincgf, trainscg
from medbp.network.descent import traingd, traingdm, traingdx
from medbp.network.lbfgs import lbfgs
from medbp.network.marquardt import trainlm
from medbp.network.objective import Landscape, Objective
from medbp.network.stopping import MAX_FAILURES, Progress, Stop


@dataclass(frozen=True)
class Trainer:
    run: Callable[..., None]
    min_gradient: float
    takes_l1: bool = False  # methods that model the curvature stall at the corner of |w|
    defaults: dict[str, float] = field(default_factory=dict)  # of the options that it takes


TRAINERS = {
    "traingd": Trainer(traingd, 1e-5, takes_l1=True, defaults={"learning_rate": 0.01}),
    "traingdm": Trainer(traingdm, 1e-5, takes_l1=True, defaults={"learning_rate": 0.01, "momentum": 0.9}),
    "traingdx": Trainer(traingdx, 1e-5, takes_l1=True, defaults={"learning_rate": 0.01, "momentum": 0.9}),
    "traincgf": Trainer(traincgf, 1e-10),
    "trainscg": Trainer(trainscg, 1e-6),
    "trainlm": Trainer(trainlm, 1e-7),
    "lbfgs": Trainer(lbfgs, 1e-5, takes_l1=True),
}


@dataclass
class Training:
    weights: Array
    history: dict[str, Array]
    stop_reason: str


def train(
    trainer: Trainer,
    objective: Landscape,
    start: Array,
    *,
    max_epochs: int,
    goal: float = 0.0,
    validation: Objective | None = None,
    max_failures: int = MAX_FAILURES,
    **options: float | Array,
) -> Training:
    """Train from `start`. With validation rows, or after diverging, the best weights are returned."""
    progress = Progress(
        objective, validation, max_epochs, goal, trainer.min_gradient, start, start, max_failures=max_failures
    )
    # Overflow needs no warning: it makes a failed step or the stop reason "diverged".
    with np.errstate(all="ignore"):
        try:
            point = objective.at(start)
            progress.end_epoch(point)
            trainer.run(objective, point, progress.end_epoch, **(trainer.defaults | options))
        except Stop as stop:
            reason = str(stop)
    weights = progress.best if validation or reason == "diverged" else progress.latest
    return Training(weights, progress.history(), reason)
