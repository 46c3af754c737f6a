"""What a model must remember of its inputs. It is stored in model.json, so fields may only be added."""

import math
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.cohort.spec import Symptoms
from medbp.tables.columns import Column, ColumnKind, Origin
from medbp.tables.decimals import Mark
from medbp.tables.keys import Reading
from medbp.tables.words import category_key


class Input(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    kind: ColumnKind
    levels: list[str] = []  # the first is the reference
    low: float | None = None  # the training range, which a few patients may exceed
    high: float | None = None
    decimal: Mark | None = None  # how training values such as 1,234 were read
    signs: bool = False  # "-" meant negative, not missing
    origin: Origin = "column"
    unit: str | None = None  # as written in the training cells

    @classmethod
    def of(cls, name: str, column: Column, groups: NDArray[np.int64]) -> Self:
        levels = list(column.values.categories) if isinstance(column.values, pd.Categorical) else []
        low, high = _usual_range(np.asarray(column.values), groups) if column.kind == "number" else (None, None)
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
    unseen_is_other: bool = False  # as in format 1; now an unseen category is missing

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

    def with_references(self, references: Mapping[str, str]) -> Self:
        """With these categories first."""
        columns = [
            known.model_copy(update={"levels": sorted(known.levels, key=lambda level: category_key(level) != first)})
            for known in self.columns
            for first in [category_key(references.get(known.name, ""))]
        ]
        return self.model_copy(update={"columns": columns})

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


def _usual_range(values: NDArray[np.float64], groups: NDArray[np.int64]) -> tuple[float | None, float | None]:
    """Round numbers somewhat beyond the fifth patient from each end. An extreme, even if rounded, would show one."""
    present = np.flatnonzero(~np.isnan(values))
    rising = present[np.argsort(values[present])]
    ends = [rows[np.sort(np.unique(groups[rows], return_index=True)[1])] for rows in (rising, rising[::-1])]
    if len(ends[0]) < 2 * FEWEST_PATIENTS:
        return None, None
    low, high = (float(values[rows[FEWEST_PATIENTS - 1]]) for rows in ends)
    least = ((high - low) or abs(high) or 1) / 10
    power = 10.0 ** math.floor(math.log10(max(least, abs(high) * 1e-9, 1e-30)))
    step = next((size * power for size in (1, 2, 5) if size * power >= least), 10 * power)
    below, above = math.floor(low / step - 0.5), math.ceil(high / step + 0.5)
    below = max(below, 0) if low >= 0 else below  # zero is no secret
    return float(f"{below * step:.12g}"), float(f"{above * step:.12g}")
