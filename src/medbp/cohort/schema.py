"""What a model must remember of its inputs. It is stored in model.json, so fields may only be added."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from medbp.cohort.columns import Column, ColumnKind, Origin
from medbp.cohort.decimals import Mark
from medbp.cohort.keys import Reading
from medbp.cohort.spec import Symptoms


class Input(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    kind: ColumnKind
    levels: list[str] = []  # the first is the reference
    low: float | None = None  # the training range, rounded outward
    high: float | None = None
    decimal: Mark | None = None  # how training values such as 1,234 were read
    signs: bool = False  # "-" meant negative, not missing
    origin: Origin = "column"
    unit: str | None = None  # as written in the training cells

    @classmethod
    def of(cls, name: str, column: Column) -> Self:
        levels = list(column.values.categories) if isinstance(column.values, pd.Categorical) else []
        low, high = _outer_range(np.asarray(column.values)) if column.kind == "number" else (None, None)
        return cls(
            name=name,
            kind=column.kind,
            levels=levels,
            low=low,
            high=high,
            decimal=column.decimal,
            signs=column.signs,
            origin=column.origin,
            unit=column.unit,
        )

    @property
    def names(self) -> list[str]:
        return [f"{self.name} = {level}" for level in self.levels[1:]] if self.kind == "category" else [self.name]


class Schema(BaseModel):
    model_config = ConfigDict(frozen=True)

    columns: list[Input]
    reading: Reading = Reading()
    symptoms: Symptoms | None = None

    @property
    def names(self) -> list[str]:
        """The columns of the model matrix."""
        return [name for column in self.columns for name in column.names]

    @property
    def sources(self) -> list[str]:
        """The input behind each column of the model matrix."""
        return [column.name for column in self.columns for _ in column.names]

    def select(self, names: Sequence[str]) -> Self:
        by_name = {column.name: column for column in self.columns}
        columns = [by_name[name] for name in names]
        listed = any(column.origin == "symptoms" for column in columns)
        return self.model_copy(update={"columns": columns, "symptoms": self.symptoms if listed else None})

    def column_of(self, known: Input) -> str:
        """The column of a table from which an input is read."""
        return self.symptoms.column if self.symptoms and known.origin == "symptoms" else known.name

    def matrix(self, frame: pd.DataFrame) -> NDArray[np.float64]:
        """Typed inputs as an (n, p) matrix. A missing or unseen category is NaN in all of its columns."""
        matrix = np.empty((len(self.names), len(frame)))
        start = 0
        for column in self.columns:
            block = matrix[start : start + len(column.names)]
            start += len(block)
            if column.kind == "category":
                codes = pd.Categorical(frame[column.name], categories=column.levels).codes
                block[:] = np.where(codes < 0, np.nan, codes == np.arange(1, len(column.levels))[:, None])
            else:
                block[0] = frame[column.name].to_numpy(dtype=float)
        return np.ascontiguousarray(matrix.T)


def _outer_range(values: NDArray[np.float64]) -> tuple[float | None, float | None]:
    """Round numbers strictly beyond the extremes, so that neither is a patient's own value. Zero is no secret."""
    present = values[~np.isnan(values)]
    if not len(present):
        return None, None
    low, high = float(present.min()), float(present.max())
    step = 10.0 ** math.floor(math.log10(max(high - low, abs(high) * 1e-6, 1e-30) / 5))
    below, above = math.ceil(low / step - 1e-6) - 1, math.floor(high / step + 1e-6) + 1
    below = max(below, 0) if low >= 0 else below
    return float(f"{below * step:.12g}"), float(f"{above * step:.12g}")
