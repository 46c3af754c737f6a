"""Read what is to be predicted: a diagnosis, a length of stay or other amount, or a time and a status."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.cohort.checks.codes import check_codes
from medbp.cohort.checks.problems import Problems, all_problems
from medbp.cohort.cohort import ColumnReading
from medbp.cohort.outcomes.exclusions import check_missing_times, check_unused_times, check_zeros
from medbp.cohort.outcomes.status import CENSORED, COMPETING, EVENT, Status, read_status
from medbp.cohort.outcomes.times import Floats, Times, read_times, refuse_negative, which_rows
from medbp.cohort.spec import Outcome, Spec
from medbp.tables.errors import InputError, quoted, spec_line
from medbp.tables.table import Table
from medbp.tables.words import fold


@dataclass(repr=False)
class Outcomes:
    """One outcome of every row of a table, and the rows that each exclusion would remove."""

    section: str = "outcome"  # of the spec
    y: NDArray[Any] = field(default_factory=lambda: np.empty(0))
    start: NDArray[np.datetime64] | None = None  # the dates from which time is counted
    classes: tuple[str, str] | None = None
    exclusions: dict[str, NDArray[np.bool_]] = field(default_factory=dict)
    readings: list[ColumnReading] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def record(self, name: str, kind: str, values: NDArray[Any], remarks: list[str]) -> None:
        self.readings.append(ColumnReading(name, "outcome", kind, int(pd.isna(values).sum()), remarks))


def read_outcomes(table: Table, spec: Spec, problems: Problems) -> Outcomes:
    """Adds to `problems` what it can read past, and raises InputError for the rest."""
    keys, found = spec.outcome, Outcomes()
    if spec.kind == "diagnosis":
        status = _status(table, keys, found, problems)
        found.y, found.classes = status.codes, (status.names[0], status.names[1])
        found.exclusions = {"Outcome missing": np.isnan(found.y)}
    elif spec.kind == "pathway":
        times = _times(table, keys, found)
        found.y, what = times.last, "Length of stay" if keys.is_time else "Amount"
        found.exclusions = {f"{what} missing": np.isnan(found.y), f"{what} of zero": found.y == 0}
        with problems.noted():
            found.notes += check_codes(table, times.columns, spec.allow)
            refuse_negative(table, keys, times, found.y)
        with problems.noted():
            found.notes += check_zeros(table, keys, found.y)
    else:
        times = read_survival(table, spec, found, problems)
        found.exclusions = {"Follow-up time or status missing": np.isnan(found.y.sum(axis=1))}
        with problems.noted():
            found.notes += check_missing_times(table, spec, "outcome", times, found.y)
            check_unused_times(table, spec, "outcome", times, found.y)
    return found


def read_duration(table: Table, keys: Outcome) -> Floats:
    """The time or amount alone, whatever the status."""
    times = read_times(table, keys)
    refuse_negative(table, keys, times, times.merged)
    return times.merged


def read_survival(table: Table, spec: Spec, found: Outcomes, problems: Problems) -> Times:
    """Set `found.y` to (n, 2) of time and status."""
    keys = spec.outcome
    with all_problems() as unread:
        with unread.noted():
            times = _times(table, keys, found)
        status = _status(table, keys, found, problems).codes
    with problems.noted():  # in turn, as a code is often a negative time or a contradiction too
        found.notes += check_codes(table, _without_end_of_study(keys, times, status), spec.allow)
        times, status = _reconcile(table, keys, times, status, found)
        refuse_negative(table, keys, times, times.merged)
    found.y = np.column_stack([times.merged, status])
    return times


def _status(table: Table, keys: Outcome, found: Outcomes, problems: Problems) -> Status:
    status = read_status(table, keys, found.section, problems)
    remarks = [quoted(status.names[EVENT])]
    remarks[0] += f" against {quoted(status.names[CENSORED])}" if (status.codes == CENSORED).any() else ""
    remarks += [f"{quoted(status.names[COMPETING])} competes"] if keys.competing_value else []
    found.record(str(keys.event or keys.column), "status", status.codes, remarks)
    return status


def _times(table: Table, keys: Outcome, found: Outcomes) -> Times:
    times = read_times(table, keys)
    found.start = times.columns[keys.start] if keys.start else None
    for name, values in times.columns.items():
        remarks = times.remarks.get(name, [])
        found.record(name, "date" if keys.start else keys.unit_name, values, remarks)
        found.notes += [f"{quoted(name)}: {'; '.join(remarks)}."] if remarks else []
    return times


def _without_end_of_study(keys: Outcome, times: Times, status: Floats) -> dict[str, NDArray[Any]]:
    """Follow-up that stops for most survivors at one time, such as 365 days, stands apart but is no code."""
    longest = np.nanmax(times.last, initial=0)
    pile, censored = times.last == longest, status == CENSORED
    if not keys.time or set(f"{longest:.0f}"[:-1]) <= set("789") or 2 * (pile & censored).sum() <= censored.sum():
        return times.columns
    return times.columns | {keys.time: np.where(pile, np.nan, times.last)}


def _reconcile(table: Table, keys: Outcome, times: Times, status: Floats, found: Outcomes) -> tuple[Times, Floats]:
    """A patient cannot be both free of the event and have a time for it. `trust` says which column is right."""
    if not (own := keys.event_column):
        return times, status
    dated = ~pd.isna(times.columns[own])
    if undated := ((status == EVENT) & ~dated & ~np.isnan(times.last)).sum():
        found.notes.append(
            f"{undated:,} row(s) with the event have no {quoted(own)}, and take {quoted(keys.last_column)}."
        )
    if not (wrong := dated & (status == CENSORED)).any():
        return times, status
    if not keys.trust:
        raise InputError(
            f"Column {quoted(keys.event)} says that there was no event, but {quoted(own)} is filled, in "
            f"{which_rows(table, wrong)}. Correct those cells, or say under [{found.section}] which column is right:\n"
            f"  {spec_line('trust', own)}  # if these patients had the event\n"
            f"  {spec_line('trust', str(keys.event))}  # if they did not"
        )
    found.notes.append(
        f"In {wrong.sum():,} row(s), {quoted(keys.event)} and {quoted(own)} disagree. "
        f"The spec trusts {quoted(keys.trust)}."
    )
    if fold(keys.trust) == fold(own):
        return times, np.where(wrong, EVENT, status)
    return replace(times, event=np.where(wrong, np.nan, times.event)), status
