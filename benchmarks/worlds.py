"""The simulated worlds in which the intervals are checked. All share the ten inputs of the lessons."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from medbp.evaluation.tasks import Continuous, Diagnosis, Survival, Task
from medbp.lessons import truths
from medbp.metrics.arrays import Floats

HAZARD = -np.log(1 - truths.TYPICAL_RISK) / truths.HORIZON


@dataclass(frozen=True)
class World:
    """`draw(X, rng)` gives the outcomes as recorded, and as they would be if nobody were lost to follow-up."""

    task: Task
    draw: Callable[[Floats, np.random.Generator], tuple[Floats, Floats]]
    additive: bool = True  # regression has the right form, so a win for the network is false


def diagnosis(shape: str, X: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    y = (rng.random(len(X)) < truths.diagnosis_risk(shape, X)).astype(float)
    return y, y


def stay(X: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    y = 10 + truths.signal("linear", X) + rng.standard_normal(len(X))
    return y, y


def survival(twist: str, X: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    signal = truths.signal("linear", X)
    # Weibull times. Where their shape follows an input, hazards cross.
    shape = np.exp(0.5 * X[:, 4]) if twist == "crossing" else 1
    scaled = rng.exponential(np.exp(-truths.LOG_HAZARD_RATIO * signal) / (HAZARD * truths.HORIZON))
    event = truths.HORIZON * scaled ** (1 / shape)
    competing = rng.exponential(np.exp(-0.5 * (X[:, 0] + X[:, 4])) / HAZARD) if twist == "competing" else np.inf
    first = np.column_stack([np.minimum(event, competing), 1 + (competing < event)])

    lost = rng.uniform(0, truths.LONGEST_FOLLOW_UP, len(X))
    if twist == "dependent":  # the sicker leave sooner
        lost = rng.exponential(np.exp(-0.7 * signal) / HAZARD)
    return np.column_stack([np.minimum(first[:, 0], lost), first[:, 1] * (first[:, 0] <= lost)]), first


SURVIVAL = Survival(truths.HORIZON)
WORLDS = {
    "Diagnosis, noise": World(Diagnosis(), partial(diagnosis, "noise")),
    "Diagnosis, linear": World(Diagnosis(), partial(diagnosis, "linear")),
    "Diagnosis, curved": World(Diagnosis(), partial(diagnosis, "curved")),
    "Diagnosis, interaction": World(Diagnosis(), partial(diagnosis, "interaction"), additive=False),
    "Length of stay, linear": World(Continuous(), stay),
    "Survival, linear": World(SURVIVAL, partial(survival, "none")),
    "Survival, competing risks": World(SURVIVAL, partial(survival, "competing")),
    "Survival, crossing hazards": World(SURVIVAL, partial(survival, "crossing"), additive=False),
    "Survival, the sicker leave sooner": World(SURVIVAL, partial(survival, "dependent")),
}
