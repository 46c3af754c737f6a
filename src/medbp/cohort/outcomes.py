"""Read what is to be predicted: a diagnosis, a length of stay, or a time and an event."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.cohort.cohort import ColumnReading
from medbp.cohort.columns import read_categories
from medbp.cohort.dates import read_dates
from medbp.cohort.errors import InputError, listed, quoted
from medbp.cohort.numbers import read_numbers
from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.cohort.spec import DAYS_IN, Outcome, Spec
from medbp.cohort.table import Table
from medbp.cohort.words import DEATH, meaning, truth

Floats = NDArray[np.float64]
_FLOAT_ERROR = 1e-9


@dataclass(repr=False)
class Outcomes:
    """The outcomes of every row of a table, and the rows that each exclusion would remove."""

    y: NDArray[Any] = field(default_factory=lambda: np.empty(0))
    recurrence: Floats | None = None
    recurrence_lag: Floats | None = None
    starts: dict[str, NDArray[np.datetime64]] = field(default_factory=dict)  # the dates in each start column
    classes: tuple[str, str] | None = None
    exclusions: dict[str, NDArray[np.bool_]] = field(default_factory=dict)
    readings: list[ColumnReading] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def record(self, name: str, kind: str, values: NDArray[Any], remarks: list[str]) -> None:
        if all(reading.name != name for reading in self.readings):
            self.readings.append(ColumnReading(name, "outcome", kind, int(pd.isna(values).sum()), remarks))


def read_outcomes(table: Table, spec: Spec) -> Outcomes:
    keys, found = spec.outcome, Outcomes()
    if spec.kind == "diagnosis":
        found.y, found.classes = _indicator(table, str(keys.column), keys.positive, "positive", found)
        found.exclusions = {"Outcome missing": np.isnan(found.y)}
    elif spec.kind == "pathway":
        found.y = read_duration(table, keys, found)
        found.exclusions = {
            "Length of stay missing": np.isnan(found.y),
            "Length of stay of zero": found.y == 0,
        }
    else:
        found.y = _survival(table, keys, found)
        found.exclusions = {
            "Follow-up time or status missing": np.isnan(found.y[:, 0] + found.y[:, 1]),
            "No follow-up (time 0)": found.y[:, 0] == 0,
        }
        if spec.recurrence:
            _read_recurrence(table, spec, spec.recurrence, found)
    return found


def _read_recurrence(table: Table, spec: Spec, keys: Outcome, found: Outcomes) -> None:
    found.recurrence = _survival(table, keys, found)
    time, event = found.recurrence.T
    days = DAYS_IN[str(keys.unit)]
    # Follow-up in the unit of recurrence, and from its start.
    followed = found.y[:, 0] * (DAYS_IN[str(spec.outcome.unit)] / days)
    if keys.start and spec.outcome.start and keys.start != spec.outcome.start:
        lag = found.starts[keys.start] - found.starts[spec.outcome.start]
        found.recurrence_lag = lag / np.timedelta64(1, "D") / days
        followed -= found.recurrence_lag
        followed[np.abs(followed) < _FLOAT_ERROR] = 0
    # The time of recurrence is usually left empty when there was none.
    if (free := np.isnan(time) & (event == 0)).any():
        time[free] = followed[free]
        found.notes.append(
            f"{free.sum():,} row(s) with no recurrence and no time for it are censored at last follow-up."
        )
    if (time < 0).any():
        raise InputError(
            f"Column {quoted(keys.start)} is later than the last follow-up, a negative time, in "
            f"{_rows(table, time < 0)}. Correct those cells, or empty them."
        )
    rounding = spec.rounding_days / days or _FLOAT_ERROR
    if (late := (time > followed + rounding) & (event == 1) & (found.y[:, 1] == 1)).any():
        raise InputError(
            f"Column {quoted(keys.time or keys.end)} puts recurrence after death in {_rows(table, late)}. "
            "Correct the times, and check the unit of each."
        )
    found.exclusions["Recurrence time or status missing"] = np.isnan(time + event)
    found.exclusions["No follow-up for recurrence (time 0)"] = time == 0


def _rows(table: Table, wrong: NDArray[np.bool_]) -> str:
    return f"{wrong.sum():,} row(s) of {table.file}, first in row {table.rows[wrong][0]}"


def _survival(table: Table, keys: Outcome, found: Outcomes) -> Floats:
    time = read_duration(table, keys, found)
    event, _ = _indicator(table, str(keys.event), keys.event_value, "event_value", found)
    return np.column_stack([time, event])


def read_duration(table: Table, keys: Outcome, found: Outcomes | None = None) -> Floats:
    """A time in the stated unit, from one column or from two dates."""
    unit, found = keys.unit or "days", found or Outcomes()
    if keys.start and keys.end:
        names = [keys.start, keys.end, *filter(None, [keys.event_date])]
        days = [dates.require(table, name) for name, dates in zip(names, read_dates(table, names), strict=True)]
        for name, dates in zip(names, days, strict=True):
            found.record(name, "date", dates, [])
        start, end = days[0], np.where(np.isnat(days[-1]), days[1], days[-1])  # the event's date, where it has one
        found.starts[keys.start] = start
        times: Floats = (end - start) / np.timedelta64(1, "D") / DAYS_IN[unit]
        problem = f"Column {' or '.join(map(quoted, names[1:]))} is earlier than {quoted(keys.start)}, a negative time,"
    else:
        name = str(keys.time or keys.column)
        numbers = read_numbers(table, name)
        times = numbers.require(". If the column holds dates, name it as start or end")
        if other := numbers.units.keys() - {unit}:
            raise InputError(f"Column {quoted(name)} has values in {listed(other)}, not {unit}. Correct them, or unit.")
        found.record(name, unit, times, numbers.remarks)
        if numbers.bounds:
            found.notes.append(f"{quoted(name)}: {numbers.remarks[0]}.")
        problem = f"Column {quoted(name)} has a negative time"
    if (times < 0).any():
        raise InputError(f"{problem} in {_rows(table, times < 0)}. Correct those cells, or empty them.")
    return times


def _indicator(table: Table, name: str, stated: list[str], key: str, found: Outcomes) -> tuple[Floats, tuple[str, str]]:
    """1 where the column has a stated value and 0 where it has another, with a name for each class."""
    values = pd.Categorical(read_categories(table, name).values)
    levels = list(values.categories)
    if len(levels) > 50:
        raise InputError(f"Column {quoted(name)} has {len(levels):,} values, so it is no status. Name another.")
    common = [level for level, count in values.value_counts().items() if count >= FEWEST_PATIENTS]

    labels = table.codes.get(table.names[table.position(name)], {})
    yes_no = all(truth(level) is not None for level in levels)
    chosen: list[str] = []
    for value in stated:
        label = labels.get(value, value)
        same = [
            level for level in levels if meaning(level) == meaning(label) or (yes_no and truth(level) == truth(label))
        ]
        if not same:
            has = f"Its common values are {listed(common)}" if common else "It has no common value"
            raise InputError(
                f"{key} = {quoted(value)} does not occur in column {quoted(name)} of {table.file}. {has}. "
                f"Set {key} to the value as it is written there; a table with one class only cannot be used."
            )
        chosen += same
    others = [level for level in levels if level not in chosen]
    if not others:
        raise InputError(
            f"Column {quoted(name)} of {table.file} has one class only. The study needs patients with and without "
            "the outcome; if an empty cell means no, fill it in."
        )

    positive = " or ".join([level for level in common if level in chosen] or stated)
    named = [level for level in others if level in common]
    if len(others) > 1 and not yes_no:
        _refuse_misspelling(table, name, key, chosen, others)
        found.notes.append(
            f"{quoted(name)} has {len(others)} values besides {quoted(positive)}"
            + (f" ({listed(named)})" if named else "")
            + "; all of them count as not having the outcome."
        )
    indicator = np.append(np.isin(levels, chosen), np.nan)[values.codes]
    negative = named[0] if named and (len(others) == 1 or yes_no) else "other"
    found.record(name, "status", indicator, [f"{quoted(positive)} against {quoted(negative)}"])
    return indicator, (negative, positive)


def _refuse_misspelling(table: Table, name: str, key: str, chosen: list[str], others: list[str]) -> None:
    """A third value, such as "died" beside "dead", would otherwise count as no event."""
    for other, level in product(others, chosen):
        word, event = meaning(other), meaning(level)
        distinct = re.match(r"no|un|pre", word) or re.search(r"\d", word)
        misspelt = len(word) > 3 and not distinct and SequenceMatcher(None, word, event).ratio() >= 0.85
        if misspelt or {word, event} <= DEATH or truth(other) == truth(level) == 1:
            raise InputError(
                f"Column {quoted(name)} of {table.file} has {quoted(other)} as well as {quoted(level)}. If they "
                f"mean the same, set {key} = [{listed([*chosen, other])}]; if not, rename one."
            )
