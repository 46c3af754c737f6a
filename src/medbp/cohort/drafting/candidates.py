"""Which columns could be a status or a time, by their values alone, and the counts that help a user to choose."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from medbp.cohort.patients import Codes
from medbp.cohort.privacy import FEWEST_PATIENTS, patients_per_level
from medbp.tables.columns import Column, read_categories
from medbp.tables.errors import quoted
from medbp.tables.table import Distinct, Mask, Table

MOST_CODES, MOST_WORDS = 10, 50  # values of a status
MOST_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Candidates:
    """The last columns come first, as that is where an outcome usually stands."""

    table: Table
    columns: dict[str, Column]  # without those that identify people
    dates: list[str]
    groups: Codes
    _read: dict[str, pd.Categorical] = field(default_factory=dict)

    @cached_property
    def _distinct(self) -> dict[str, int]:
        return {name: pd.Series(column.values).nunique() for name, column in reversed(self.columns.items())}

    @cached_property
    def statuses(self) -> list[str]:
        most = {name: MOST_CODES if column.kind == "number" else MOST_WORDS for name, column in self.columns.items()}
        return [name for name, values in self._distinct.items() if 2 <= values <= most[name]]

    @cached_property
    def amounts(self) -> list[str]:
        return [name for name, values in self._distinct.items() if self.columns[name].kind == "number" and values > 2]

    def categories(self, name: str) -> pd.Categorical:
        if name not in self._read:
            self._read[name] = pd.Categorical(read_categories(self.table, name).values)
        return self._read[name]

    def levels(self, name: str | None) -> dict[str, Mask]:
        """The rows of each value that enough patients share for it to be printed."""
        if not name:
            return {}
        values = self.categories(name)
        common = patients_per_level(values.codes, self.groups, len(values.categories)) >= FEWEST_PATIENTS
        return {str(values.categories[code]): values.codes == code for code in np.flatnonzero(common).tolist()}

    def of_everyone(self, names: list[str], status: str | None) -> list[str]:
        """The times that most patients of every status have. Until the status is known, that cannot be told."""
        shares = {name: each.values() for name, each in self._shares(names, status).items()}
        return [name for name, each in shares.items() if each and min(each) >= max(0.5, 0.8 * max(each))]

    def of_the_dead(self, names: list[str], status: str | None, dead: str | None) -> list[str]:
        """The times that the dead have and another status lacks. If `dead` is unknown, any status may be theirs."""
        return [
            name
            for name, each in self._shares(names, status).items()
            if each and each.get(dead or "", max(each.values())) >= 0.5 and min(each.values()) <= 0.25
        ]

    def describe_status(self, name: str) -> str:
        counts = {level: int(rows.sum()) for level, rows in self.levels(name).items()}
        shown = sorted(counts, key=lambda level: -counts[level])[:MOST_SHOWN]
        parts = [f"{quoted(level)} in {rows:,}" for level, rows in counts.items() if level in shown]
        others = int(self.categories(name).notna().sum()) - sum(counts[level] for level in shown)
        return f"{quoted(name)} has " + ", ".join(parts + [f"rarer values in {others:,}"] * bool(others)) + " rows"

    def describe_time(self, name: str, status: str | None = None) -> str:
        filled, levels = self._filled(name), list(self.levels(status).items())[:MOST_SHOWN]
        parts = [f"{filled[rows].sum():,} of {rows.sum():,} with {quoted(level)}" for level, rows in levels]
        counts = ", ".join(parts) or f"{filled.sum():,} of {len(filled):,} rows"
        return f"{quoted(name)} {'has a date' if name in self.dates else 'is above 0'} in {counts}"

    def _filled(self, name: str) -> Mask:
        """A zero or a -1 often stands for an empty time."""
        if name in self.columns:
            return np.asarray(self.columns[name].values) > 0
        return Distinct.of(self.table[name]).map(lambda text: any(map(str.isdigit, text)), bool)

    def _shares(self, names: list[str], status: str | None) -> dict[str, dict[str, float]]:
        """How often each column is filled, for each status."""
        levels, filled = self.levels(status), {name: self._filled(name) for name in names}
        return {name: {level: float(filled[name][rows].mean()) for level, rows in levels.items()} for name in names}
