"""A race of the trainers from the same starting weights, clocked in passes over the table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Diagnosis
from medbp.lessons.truths import Sample
from medbp.metrics.arrays import Floats
from medbp.network import BPClassifier
from medbp.network.architecture import Architecture
from medbp.network.losses import BINARY
from medbp.network.objective import Objective, Point
from medbp.network.starts import nguyen_widrow
from medbp.network.stopping import Stop
from medbp.network.training import TRAINERS, train


@dataclass(frozen=True)
class Runs:
    """One trainer from every start. `losses[start, k]` is the training loss of the weights held after k + 1 passes."""

    losses: Floats
    fresh_losses: Floats  # of the last weights, on new patients
    stopped_losses: Floats  # the same for a fit that holds out validation rows and stops by them

    def passes_to(self, loss: float) -> Floats:
        """The passes that each start needed to get down to a loss; infinite if it never did."""
        reached = self.losses <= loss
        return np.where(reached.any(axis=1), reached.argmax(axis=1) + 1, np.inf)


@dataclass(frozen=True)
class Race:
    """Every trainer gets the same patients, the same network and `passes` passes over the table."""

    patients: Sample
    fresh: Sample
    hidden: int
    passes: int

    @property
    def finish(self) -> float:
        """The loss of the true risks on the training patients. Anything lower is fitted to their luck."""
        return log_loss(self.patients, self.patients.truth)

    def run(self, trainer: str, starts: int, seed: int, **options: float) -> Runs:
        losses, fresh_losses = zip(*rerun(partial(self._from_start, trainer, options), starts, seed), strict=True)
        stopped_losses = rerun(partial(self._stopped_early, trainer, options), starts, seed)
        return Runs(np.array(losses), np.array(fresh_losses), np.array(stopped_losses))

    def _from_start(self, trainer: str, options: Mapping[str, Any], seed: int) -> tuple[Floats, float]:
        X, y = self.patients.X, self.patients.y
        architecture = Architecture([X.shape[1], self.hidden, 1], "tanh", BINARY)
        start = nguyen_widrow(architecture, X, np.random.default_rng(seed))
        objective = _Rationed(architecture, X, y[:, None], self.passes)
        training = train(
            TRAINERS[trainer], objective, start, max_epochs=self.passes, goal=0.0, validation=None, **options
        )
        epochs = np.searchsorted(training.history["evaluations"], np.arange(self.passes) + 1, side="right") - 1
        fresh = Objective(architecture, self.fresh.X, self.fresh.y[:, None])
        return training.history["loss"][epochs], fresh.value(training.weights)

    def _stopped_early(self, trainer: str, options: Mapping[str, Any], seed: int) -> float:
        network = BPClassifier(self.hidden, trainer=trainer, max_epochs=self.passes, scale=False, random_state=seed)
        network.set_params(**options).fit(self.patients.X, self.patients.y)
        return log_loss(self.fresh, network.predict_proba(self.fresh.X)[:, 1])


def log_loss(patients: Sample, risk: Floats) -> float:
    return float(Diagnosis().loss_of(patients.y)(risk).mean())


class _Rationed(Objective):
    """Stops the trainer that asks for a pass too many, even in the middle of an epoch."""

    def __init__(self, architecture: Architecture, inputs: Floats, targets: Floats, passes: int) -> None:
        super().__init__(architecture, inputs, targets)
        self.passes = passes

    def at(self, weights: Floats) -> Point:
        if self.evaluations >= self.passes:
            raise Stop("passes")
        return super().at(weights)


@dataclass(frozen=True)
class Standings:
    rows: int
    hidden: int
    passes: int
    starts: int
    trainers: pd.DataFrame  # medians over the starts
    true_loss: float  # on new patients, of their true risks
    flat_loss: float  # and of one risk for everybody


def standings(race: Race, runs: Mapping[str, Runs]) -> Standings:
    table = pd.DataFrame(
        {
            "passes": np.median(each.passes_to(race.finish)),
            "training_loss": np.median(each.losses[:, -1]),
            "fresh_loss": np.median(each.fresh_losses),
            "stopped_loss": np.median(each.stopped_losses),
        }
        for each in runs.values()
    ).set_axis(pd.Index(runs, name="Trainer"))
    flat = np.full(len(race.fresh.y), race.patients.y.mean())
    losses = log_loss(race.fresh, race.fresh.truth), log_loss(race.fresh, flat)
    return Standings(
        len(race.patients.y), race.hidden, race.passes, len(next(iter(runs.values())).losses), table, *losses
    )
