"""Read a time or an amount from one column, or a time from dates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from medbp.cohort.spec import DAYS_IN, Outcome
from medbp.tables.dates import read_dates
from medbp.tables.errors import InputError, listed, quoted, spec_line
from medbp.tables.numbers import read_numbers
from medbp.tables.table import Floats, Table, text_of
from medbp.tables.words import fold


@dataclass(frozen=True, repr=False)
class Times:
    """In the stated unit, and NaN where unknown."""

    last: Floats  # by `column`, `time` or `end`
    event: Floats  # by `event_time` or `event_date`
    columns: dict[str, NDArray[Any]]  # the numbers or dates behind them
    remarks: dict[str, list[str]]

    @property
    def merged(self) -> Floats:
        """The event's own time where it has one, and the last follow-up elsewhere."""
        return np.where(np.isnan(self.event), self.last, self.event)


def read_times(table: Table, keys: Outcome) -> Times:
    names = [keys.last_column, *filter(None, [keys.event_column])]
    columns: dict[str, NDArray[Any]] = {}
    remarks: dict[str, list[str]] = {}
    if keys.start:
        columns = read_dates(table, [keys.start, *names])
        days = DAYS_IN[keys.unit_name]
        times = [(columns[name] - columns[keys.start]) / np.timedelta64(1, "D") / days for name in names]
    else:
        for name in names:
            columns[name], remarks[name] = _amounts(table, name, keys)
        times = [columns[name] for name in names]
    return Times(times[0], times[1] if keys.event_column else np.full(len(table), np.nan), columns, remarks)


def _amounts(table: Table, name: str, keys: Outcome) -> tuple[Floats, list[str]]:
    numbers = read_numbers(table, name)
    values = numbers.require(". If the column holds dates, name it as start or end")
    # An amount that is no time may be written with a sign for its unit, as in 12 € for euros.
    written = [unit for unit in numbers.units if unit != fold(keys.unit_name) and (keys.is_time or unit in DAYS_IN)]
    if written:
        raise InputError(
            f"Column {quoted(name)} has values in {listed(written)}, not {keys.unit_name}. Correct them, or state "
            f"their unit{' and give the horizon in it' * bool(keys.horizon)}:\n  {spec_line('unit', written[0])}"
        )
    return values, numbers.remarks


def read_duration(table: Table, keys: Outcome) -> Floats:
    """The time or amount alone, whatever the status."""
    times = read_times(table, keys)
    refuse_negative(table, keys, times)
    return times.merged


def refuse_negative(table: Table, keys: Outcome, times: Times) -> None:
    if not (wrong := times.merged < 0).any():
        return
    ends = {name: values for name, values in times.columns.items() if name != keys.start or name == keys.end}
    where = f"in {table.which_rows(wrong)}. Correct those cells, or empty them."
    if keys.start:
        raise InputError(
            f"Column {' or '.join(map(quoted, ends))} is earlier than {quoted(keys.start)}, a negative time, {where}"
        )
    codes = {name: np.unique(values[values < 0]) for name, values in ends.items() if (values[wrong] < 0).any()}
    message = f"Column {' or '.join(map(quoted, codes))} has a negative {'time' if keys.is_time else 'amount'} {where}"
    if sum(map(len, codes.values())) <= 20:
        line = table.reading.missing_line({name: map(text_of, values.tolist()) for name, values in codes.items()})
        message += f" This line, at the top of the spec, reads them as missing:\n  {line}"
    raise InputError(message)
