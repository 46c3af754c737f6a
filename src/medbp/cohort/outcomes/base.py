"""What each kind of outcome supplies, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.cohort.checks.problems import Problems
from medbp.cohort.cohort import Cohort, ColumnReading
from medbp.cohort.outcomes.status import CENSORED, COMPETING, EVENT, Status, read_status
from medbp.cohort.outcomes.times import Times, read_times
from medbp.cohort.spec import Outcome, Spec
from medbp.language import N_, _, joined
from medbp.tables.errors import mentioned
from medbp.tables.table import Floats, Mask, Table

Minimum = tuple[Mask, str, str]  # the rows of which each fold needs one, what they are, and any advice of their own


@dataclass(repr=False)
class Outcomes:
    """One outcome of every row of a table, and the rows that each exclusion would remove."""

    section: str = "outcome"  # of the spec
    y: NDArray[Any] = field(default_factory=lambda: np.empty(0))
    status: Floats = field(default_factory=lambda: np.empty(0))
    unit: str | None = None
    start: NDArray[np.datetime64] | None = None  # the dates from which time is counted
    classes: tuple[str, str] | None = None
    exclusions: dict[str, Mask] = field(default_factory=dict)
    readings: list[ColumnReading] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def read_status(self, table: Table, keys: Outcome, problems: Problems) -> Status:
        status = read_status(table, keys, self.section, problems)
        event = mentioned([status.names[EVENT]])
        if (status.codes == CENSORED).any():
            event = _("{event} against {other}", event=event, other=mentioned([status.names[CENSORED]]))
        remarks = [event]
        if keys.competing_value:
            remarks.append(_("({event} competes)", event=mentioned([status.names[COMPETING]])))
        self._record(str(keys.event or keys.column), "status", status.codes, remarks)
        return status

    def read_times(self, table: Table, keys: Outcome) -> Times:
        times = read_times(table, keys)
        self.unit = keys.unit_name
        self.start = times.columns[keys.start] if keys.start else None
        for name, values in times.columns.items():
            remarks = times.remarks.get(name, [])
            self._record(name, "date" if keys.start else keys.unit_name, values, remarks)
            self.notes += [_("{names}: {remarks}", names=mentioned([name]), remarks=joined(*remarks))] * bool(remarks)
        return times

    def _record(self, name: str, kind: str, values: NDArray[Any], remarks: list[str]) -> None:
        self.readings.append(ColumnReading(name, "outcome", kind, int(pd.isna(values).sum()), remarks))


@dataclass(frozen=True, repr=False)
class LeakTargets:
    """What an input must not reveal. Each target comes with the rows in which it is known."""

    statuses: dict[str, tuple[Mask, Mask]] = field(default_factory=dict)
    amounts: list[tuple[Mask, Floats]] = field(default_factory=list)
    amount_name: str = N_("the outcome")
    equal_share: float = 0.75  # of rows in which a near copy equals the amount
    has_follow_up: bool = False


class OutcomeKind(ABC):
    @abstractmethod
    def read(self, table: Table, spec: Spec, problems: Problems) -> Outcomes:
        """Adds to `problems` what it can read past, and raises InputError for the rest."""

    @abstractmethod
    def leak_targets(self, y: NDArray[Any], horizon: float | None) -> LeakTargets: ...

    @abstractmethod
    def minimums(self, cohort: Cohort, section: str) -> Iterator[Minimum]: ...

    @abstractmethod
    def patients_needed(self, cohort: Cohort, parameters: int) -> tuple[int, str]:
        """By Riley's criteria, and the fit that this assumes."""

    @abstractmethod
    def effective_size(self, cohort: Cohort) -> str:
        """The count that limits how many weights can be fitted."""

    def notes(self, cohort: Cohort) -> list[str]:
        return []
