"""The base of everything in model.json, and a regression as it is stored there."""

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Linear(Stored):
    """A regression. Cox's has the baseline cumulative hazard at the task's times in place of an intercept."""

    coefficients: list[float]
    intercept: float = 0.0
    baseline_hazard: list[float] = []
