"""The typed, checked cohort that every study starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.cohort.orders import UnitDays
from medbp.cohort.schema import Schema
from medbp.cohort.spec import Spec

if TYPE_CHECKING:
    from medbp.cohort.new_patients import NewPatients


@dataclass(frozen=True)
class ColumnReading:
    """How one column was read."""

    name: str
    role: str
    kind: str
    missing: int
    remarks: list[str]


@dataclass(frozen=True, repr=False, eq=False)
class Cohort:
    """One row for each usable row of the table, in its order. Nothing is imputed or scaled."""

    spec: Spec
    inputs: pd.DataFrame  # float64 or Categorical; NaN is missing
    schema: Schema
    y: NDArray[Any]  # diagnosis: 0/1; pathway: the amount; survival: (n, 2) of time and status (0, 1 or 2: competing)
    status: NDArray[np.float64]  # 1 for the diagnosis or event, 2 for a competing event, and otherwise 0
    unit: str | None  # of the time or amount in `y`, such as "months" or "dollars"; `spec.outcome.is_time` tells which
    row_numbers: NDArray[np.int64]  # positions in the table, from 0; they match the rows of two outcomes
    file_rows: NDArray[np.int64]  # as a spreadsheet numbers them
    classes: tuple[str, str] | None  # diagnosis: the names of 0 and 1
    groups: NDArray[np.int64]  # rows of one patient share a code
    repeated: NDArray[np.bool_]  # an exact copy of an earlier row of its group
    extras: pd.DataFrame  # subgroups, batch, comparator and admission inputs
    extras_schema: Schema
    rows_read: int
    flow: list[tuple[str, int]]  # each exclusion that removed rows, in English, and how many
    notes: list[str]
    readings: list[ColumnReading]
    recurrence: Cohort | None = None  # the rows with a known recurrence, and the same schema
    orders: UnitDays | None = None
    external: Cohort | None = None
    cases: NewPatients | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return f"<Cohort for the {self.spec.study} study: {len(self):,} rows, {self.inputs.shape[1]:,} inputs>"

    @cached_property
    def X(self) -> NDArray[np.float64]:
        return self.schema.matrix(self.inputs)

    @property
    def patients(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def events(self) -> int:
        return int((self.status == 1).sum())

    @property
    def competing_events(self) -> int:
        return int((self.status == 2).sum())

    @cached_property
    def absent_levels(self) -> dict[str, list[str | float]]:
        """Values that the schema allows and no row here has. A model of this cohort must take them as missing."""
        absent: dict[str, list[str | float]] = {}
        for known in self.schema.columns:
            if known.kind != "number":
                seen = set(self.inputs[known.name].unique())
                levels: Sequence[str | float] = known.levels or [0.0, 1.0]
                absent[known.name] = [level for level in levels if level not in seen]
        return {name: levels for name, levels in absent.items() if levels}

    def at_horizon(self, horizon: float) -> Self:
        """The same rows, and any test rows, with this as the only horizon and no benchmarks."""
        outcome = self.spec.outcome.model_copy(update={"horizons": [horizon]})
        external = self.external.at_horizon(horizon) if self.external else None
        return replace(
            self, spec=self.spec.model_copy(update={"outcome": outcome, "benchmarks": {}}), external=external
        )

    def with_inputs(self, names: Sequence[str]) -> Self:
        """The same rows with these inputs or extras as the inputs, and no recurrence or cases."""
        known = self.schema.model_copy(update={"columns": self.extras_schema.columns + self.schema.columns})
        inputs = pd.DataFrame({name: (self.inputs if name in self.inputs else self.extras)[name] for name in names})
        other = self.external
        shared = [name for name in names if other and (name in other.inputs or name in other.extras)]
        other = other.with_inputs(shared) if other and shared else None
        return replace(self, inputs=inputs, schema=known.select(names), recurrence=None, external=other, cases=None)
