"""One fitted model as plain JSON, and back."""

from typing import Annotated, Any, Self

from pydantic import Field

from medbp import network
from medbp.evaluation.fitting import Fitted, Setting
from medbp.evaluation.preparation import Preparation
from medbp.evaluation.stored import Linear, Stored
from medbp.evaluation.tasks import Coding, Task
from medbp.evaluation.tasks.continuous import AmountCoding

Part = Annotated[Linear | dict[str, Any], Field(union_mode="left_to_right")]  # a regression or a network


class Predictor(Stored):
    """`starts` are averaged. Each has one part, or one for the event and one for the competing event."""

    preparation: Preparation
    starts: list[list[Part]]
    penalty: float | None = None
    coding: AmountCoding | None = None
    mean_factor: Linear | None = None

    @classmethod
    def of(cls, fitted: Fitted) -> Self:
        task = fitted.task
        starts = [
            [part.to_dict() if hasattr(part, "to_dict") else task.stored(part) for part in parts]
            for parts in map(task.parts, fitted.estimators)
        ]
        coding = fitted.setting.coding if isinstance(fitted.setting.coding, AmountCoding) else None
        factor = task.stored(fitted.mean_factor) if fitted.mean_factor else None
        return cls(
            preparation=fitted.preparation,
            starts=starts,
            penalty=fitted.setting.penalty,
            coding=coding,
            mean_factor=factor,
        )

    def fitted(self, task: Task) -> Fitted:
        estimators = []
        for start in self.starts:
            parts = [task.restored(part) if isinstance(part, Linear) else network.from_dict(part) for part in start]
            estimators.append(task.from_parts(parts))
        setting = Setting(self.coding or Coding(), bool(self.preparation.bends), self.penalty)
        return Fitted(
            task, self.preparation, estimators, setting, task.restored(self.mean_factor) if self.mean_factor else None
        )
