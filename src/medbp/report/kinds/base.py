"""Where a kind of outcome adds to the report."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from medbp.evaluation.equation import Equation
from medbp.evaluation.findings import Contest
from medbp.evaluation.tasks import Coding
from medbp.language import N_
from medbp.report.blocks import Blocks
from medbp.report.subject import Subject


@dataclass(frozen=True)
class KindReport(ABC):
    subject: Subject

    training_loss: ClassVar[str]
    summary_metrics: ClassVar[tuple[str, ...]]  # the main one first
    mean_error: ClassVar[str]  # the metric that is above zero if predictions are too low on average
    predicts_risk: ClassVar[bool]
    effect_format: ClassVar[str] = ".2f"
    lead_means: ClassVar[str] = N_("The network's lead therefore points to inputs that act together (interactions).")

    @abstractmethod
    def events(self) -> str:
        """For the opening: what happened to the patients."""

    @abstractmethod
    def prediction(self) -> str:
        """For the opening: what the models give."""

    @abstractmethod
    def how_well(self, contest: Contest) -> str:
        """For the opening: the preferred model's score, and how to read it."""

    @abstractmethod
    def about_score(self) -> str: ...

    @abstractmethod
    def about_measures(self) -> str: ...

    @abstractmethod
    def predicted(self) -> str:
        """A prediction, as an axis names it."""

    @abstractmethod
    def methods(self) -> list[str]: ...

    @abstractmethod
    def from_score(self, equations: Sequence[Equation], coding: Coding) -> Blocks:
        """How the score of the regression's equation becomes a prediction."""

    @abstractmethod
    def calculator_title(self) -> str: ...

    @abstractmethod
    def calculator_lines(self) -> list[str]:
        """The names of the figures that predict.js gives, in its order."""

    def calculator_notes(self) -> list[str]:
        return []

    def about_summary(self) -> str:
        return ""

    def about_effects(self) -> str:
        return ""

    def caveats(self) -> list[str]:
        return []

    def describe(self) -> Blocks:
        """The outcome, before any model."""
        return []

    def discrimination(self) -> Blocks:
        return []

    def net_benefit(self) -> Blocks:
        return []

    def details(self) -> Blocks:
        return []
