"""Simulated patients whose inputs are random numbers and whose outcome is the toss of a fair coin."""

from dataclasses import dataclass

import numpy as np

from medbp.lessons.truths import HORIZON
from medbp.metrics.arrays import Floats, Ints, Mask

INPUTS = 9
VISIT_NOISE = 0.2  # the spread between one patient's visits, as a share of that between patients


@dataclass(frozen=True)
class Patients:
    X: Floats
    y: Floats
    groups: Ints


@dataclass(frozen=True)
class FollowUp:
    """`years` and `died` are what a registry records; `dies` is what truly happens by the horizon."""

    X: Floats
    years: Floats
    died: Mask
    dies: Mask

    @property
    def seen_to_die(self) -> Mask:
        return self.died & self.dies


def patients(rows: int, rng: np.random.Generator, inputs: int = INPUTS) -> Patients:
    return Patients(rng.standard_normal((rows, inputs)), rng.integers(2, size=rows).astype(float), np.arange(rows))


def with_visits(people: int, visits: int, rng: np.random.Generator) -> Patients:
    """A row per visit. A patient's visits have similar inputs and the same outcome."""
    first, groups = patients(people, rng), np.repeat(np.arange(people), visits)
    return Patients(rng.normal(first.X[groups], VISIT_NOISE), first.y[groups], groups)


def with_treatment(rows: int, agreement: float, rng: np.random.Generator) -> Patients:
    """The last input says who was treated, which follows the diagnosis in a share `agreement` of patients."""
    before = patients(rows, rng)
    treated = np.where(rng.random(rows) < agreement, before.y, 1 - before.y)
    return Patients(np.column_stack([before.X, treated]), before.y, before.groups)


def followed_up(rows: int, mean_follow_up: float, rng: np.random.Generator) -> FollowUp:
    """Half die by the horizon. Contact is lost at a random time, after `mean_follow_up` years on average."""
    death, lost = rng.exponential(HORIZON / np.log(2), rows), rng.exponential(mean_follow_up, rows)
    return FollowUp(rng.standard_normal((rows, INPUTS)), np.minimum(death, lost), death <= lost, death <= HORIZON)
