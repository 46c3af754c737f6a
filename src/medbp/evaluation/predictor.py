"""One fitted model as plain JSON, and back."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from medbp import network
from medbp.evaluation.cox import RidgeCox
from medbp.evaluation.fitting import Fitted, Setting
from medbp.evaluation.hazards import CauseHazards
from medbp.evaluation.preparation import Preparation
from medbp.evaluation.ridge import Regression
from medbp.evaluation.tasks import Coding, Diagnosis, Estimator, Survival, Task
from medbp.evaluation.tasks.continuous import AmountCoding


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Linear(Stored):
    """A regression. Cox's has the baseline cumulative hazard at the task's times in place of an intercept."""

    coefficients: list[float]
    intercept: float = 0.0
    baseline_hazard: list[float] = []

    @classmethod
    def of(cls, estimator: Estimator, task: Task) -> Self:
        coefficients = estimator.coef_.tolist()
        if isinstance(task, Survival):
            return cls(coefficients=coefficients, baseline_hazard=estimator.baseline_hazard(task.times).tolist())
        return cls(coefficients=coefficients, intercept=estimator.intercept_)

    def estimator(self, task: Task) -> Estimator:
        coefficients = np.array(self.coefficients)
        if isinstance(task, Survival):
            cox = RidgeCox()
            cox.coef_, cox.times_, cox.cumulative_hazard_ = coefficients, task.times, np.array(self.baseline_hazard)
            return cox
        return Regression(coefficients, self.intercept, logistic=isinstance(task, Diagnosis))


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
        starts = [
            [part.to_dict() if hasattr(part, "to_dict") else Linear.of(part, fitted.task) for part in parts]
            for parts in (getattr(estimator, "causes_", [estimator]) for estimator in fitted.estimators)
        ]
        coding = fitted.setting.coding if isinstance(fitted.setting.coding, AmountCoding) else None
        factor = Linear.of(fitted.mean_factor, fitted.task) if fitted.mean_factor else None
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
            parts = [part.estimator(task) if isinstance(part, Linear) else network.from_dict(part) for part in start]
            estimators.append(CauseHazards.of(parts, task.horizon) if isinstance(task, Survival) else parts[0])
        setting = Setting(self.coding or Coding(), bool(self.preparation.bends), self.penalty)
        return Fitted(
            task, self.preparation, estimators, setting, self.mean_factor.estimator(task) if self.mean_factor else None
        )
