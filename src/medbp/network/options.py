"""The parameters that every estimator shares, and which values of them are refused."""

import math
from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real

import numpy as np

from medbp.network.activations import ACTIVATIONS
from medbp.network.starts import SEARCHES
from medbp.network.stopping import MAX_FAILURES
from medbp.network.training import TRAINERS


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; found {value!r}.")


def check_number(name: str, value: object, *, positive: bool = False, below: float = math.inf) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < below or (positive and value == 0):
        limits = ("above 0" if positive else "of at least 0") + (f" and below {below}" * (below < math.inf))
        raise ValueError(f"{name} must be a number {limits}; found {value!r}.")


def check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}; found {value!r}.")


@dataclass(eq=False, repr=False)
class Options:
    """See the book's reference page on the estimators. An option that would be ignored is refused."""

    hidden: int | Sequence[int] = (7,)
    _: KW_ONLY
    activation: str = "tanh"
    trainer: str = "trainlm"
    max_epochs: int = 1000
    goal: float = 0.0
    validation_fraction: float = 0.15
    max_failures: int = MAX_FAILURES
    l1: float = 0.0
    l2: float = 0.0
    learning_rate: float | None = None
    momentum: float | None = None
    start: str = "nguyen_widrow"
    start_range: float | None = None
    search_evaluations: int | None = None
    scale: bool = True
    random_state: int | np.random.Generator | None = None

    def _hidden_sizes(self) -> list[int]:
        sizes = np.ravel(self.hidden).tolist()
        for size in sizes:
            check_count("Each size in hidden", size, 1)
        return list(sizes)

    def _trainer_options(self) -> dict[str, float]:
        given = {"learning_rate": self.learning_rate, "momentum": self.momentum}
        return {name: value for name, value in given.items() if value is not None}

    def _check_options(self) -> None:
        check_choice("activation", self.activation, ACTIVATIONS)
        check_choice("trainer", self.trainer, TRAINERS)
        check_choice("start", self.start, ["nguyen_widrow", "uniform", *SEARCHES])
        check_count("max_epochs", self.max_epochs, 0)
        check_count("max_failures", self.max_failures, 1)
        check_number("validation_fraction", self.validation_fraction, below=1)
        for name in ("goal", "l1", "l2"):
            check_number(name, getattr(self, name))

        trainer = TRAINERS[self.trainer]
        for name in self._trainer_options():
            if name not in trainer.defaults:
                raise ValueError(f"{self.trainer} takes no {name}; leave it as None.")
        if self.learning_rate is not None:
            check_number("learning_rate", self.learning_rate, positive=True)
        if self.momentum is not None:
            check_number("momentum", self.momentum, below=1)
        if self.l1 and not trainer.takes_l1:
            able = ", ".join(name for name, other in TRAINERS.items() if other.takes_l1)
            raise ValueError(f"{self.trainer} cannot minimise an l1 penalty; use one of {able}.")

        if self.start_range is not None:
            check_number("start_range", self.start_range, positive=True)
            if self.start == "nguyen_widrow":
                raise ValueError("The nguyen_widrow start takes no start_range; leave it as None.")
        if self.search_evaluations is not None:
            check_count("search_evaluations", self.search_evaluations, 1)
            if self.start not in SEARCHES:
                raise ValueError(f"The {self.start} start takes no search_evaluations; leave it as None.")
