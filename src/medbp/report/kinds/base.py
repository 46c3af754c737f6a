"""Where a kind of outcome may add to the report. The defaults suit a risk."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from medbp.report import comparison_charts
from medbp.report.blocks import Blocks, Chart
from medbp.report.subject import Subject


@dataclass(frozen=True)
class KindReport(ABC):
    subject: Subject

    training_loss: ClassVar[str]
    predicts_risk: ClassVar[bool] = True
    effect_format: ClassVar[str] = ".2f"
    lead_means: ClassVar[str] = "The network's lead therefore points to inputs that act together (interactions)."

    @abstractmethod
    def methods(self) -> str: ...

    def predicted(self) -> str:
        return f"risk{self.subject.task.when}"

    def caveats(self) -> list[str]:
        """For the report's opening."""
        return []

    def after_scores(self) -> Blocks:
        return []

    def net_benefit(self) -> Blocks:
        subject = self.subject
        yield Chart(
            subject.named("decision-curve"),
            comparison_charts.decision_curves(subject.found.particular.decision_curve, subject.task.when),
            f"Decision curves{subject.scope}, with 95% bands. A model is useful at a threshold where it lies above "
            "both treating everyone and treating no one.",
            "Net benefit against risk threshold for each model, for treating everyone and for treating no one.",
        )

    def details(self) -> Blocks:
        return []

    def about_effects(self) -> str:
        """For the caption of the regression table."""
        return ""
