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
CENSORED, EVENT, COMPETING = 0, 1, 2


@dataclass(repr=False)
class Outcomes:
    """One outcome of every row of a table, and the rows that each exclusion would remove."""

    y: NDArray[Any] = field(default_factory=lambda: np.empty(0))
    start: NDArray[np.datetime64] | None = None  # the dates from which time is counted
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
        found.y, found.classes = _indicator(table, str(keys.column), keys.positive, "positive", found, [])
        found.exclusions = {"Outcome missing": np.isnan(found.y)}
    elif spec.kind == "pathway":
        found.y = read_duration(table, keys, found)
        found.exclusions = {
            "Length of stay missing": np.isnan(found.y),
            "Length of stay of zero": found.y == 0,
        }
    else:
        found.y = read_survival(table, keys, found)
        found.exclusions = {"Follow-up time or status missing": np.isnan(found.y.sum(axis=1))}
    return found


def which_rows(table: Table, wrong: NDArray[np.bool_]) -> str:
    return f"{wrong.sum():,} row(s) of {table.file}, first in row {table.rows[wrong][0]}"


def read_survival(table: Table, keys: Outcome, found: Outcomes) -> Floats:
    """(n, 2) of time and status."""
    time = read_duration(table, keys, found)
    status, _ = _indicator(table, str(keys.event), keys.event_value, "event_value", found, keys.competing_value)
    return np.column_stack([time, status])


def read_duration(table: Table, keys: Outcome, found: Outcomes | None = None) -> Floats:
    """A time in the stated unit, from one column or from two dates."""
    unit, found = keys.unit or "days", found or Outcomes()
    if keys.start and keys.end:
        names = [keys.start, keys.end, *filter(None, [keys.event_date])]
        days = [dates.require(table, name) for name, dates in zip(names, read_dates(table, names), strict=True)]
        for name, dates in zip(names, days, strict=True):
            found.record(name, "date", dates, [])
        start, end = days[0], np.where(np.isnat(days[-1]), days[1], days[-1])  # the event's date, where it has one
        found.start = start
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
        raise InputError(f"{problem} in {which_rows(table, times < 0)}. Correct those cells, or empty them.")
    return times


def _indicator(
    table: Table, name: str, stated: list[str], key: str, found: Outcomes, competing: list[str]
) -> tuple[Floats, tuple[str, str]]:
    """1 where the column has a stated value and 0 where it has another, with a name for each class."""
    values = pd.Categorical(read_categories(table, name).values)
    levels = list(values.categories)
    if len(levels) > 50:
        raise InputError(f"Column {quoted(name)} has {len(levels):,} values, so it is no status. Name another.")
    common = [level for level, count in values.value_counts().items() if count >= FEWEST_PATIENTS]

    labels = table.codes.get(table.names[table.position(name)], {})
    yes_no = all(truth(level) is not None for level in levels)
    chosen: list[str] = []
    rivals: list[str] = []
    for value in stated + competing:
        label = labels.get(value, value)
        same = [
            level for level in levels if meaning(level) == meaning(label) or (yes_no and truth(level) == truth(label))
        ]
        if not same:
            has = f"Its common values are {listed(common)}" if common else "It has no common value"
            raise InputError(
                f"{key if value in stated else 'competing_value'} = {quoted(value)} does not occur in "
                f"column {quoted(name)} of {table.file}. {has}. "
                f"Set {key} to the value as it is written there; a table with one class only cannot be used."
            )
        (chosen if value in stated else rivals).extend(same)
    others = [level for level in levels if level not in chosen + rivals]
    if not others and key == "positive":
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
    indicator = np.append(np.isin(levels, chosen) * EVENT + np.isin(levels, rivals) * COMPETING, np.nan)[values.codes]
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
