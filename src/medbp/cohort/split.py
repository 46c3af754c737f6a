"""[split]: one table as a development set and a test set."""

import datetime
from dataclasses import replace

import numpy as np

from medbp.cohort.checks.roles import date_columns
from medbp.cohort.spec import Spec, Split
from medbp.tables.columns import read_categories
from medbp.tables.dates import read_dates
from medbp.tables.errors import InputError, listed, quoted
from medbp.tables.numbers import read_numbers
from medbp.tables.table import Mask, Table
from medbp.tables.words import category_key


def split_table(table: Table, spec: Spec, split: Split) -> tuple[Table, Table]:
    """The rows to develop on, and those to test on."""
    column = quoted(split.column)
    if table.position(split.column) in [table.position(name) for name in spec.inputs if name in table]:
        raise InputError(
            f"{column} is both an input and the column of [split], so the test rows would have values that the "
            "models never saw. Remove it from inputs."
        )
    test, unknown = _by_value(table, split) if split.start is None else _from(table, split.column, split.start)
    if unknown.any():
        raise InputError(
            f"{column} is empty in {table.which_rows(unknown)}, so [split] cannot place them. "
            "Fill those cells, or remove the rows."
        )
    if test.all() or not test.any():
        raise InputError(
            f"[split] puts {'every' if test.any() else 'no'} row in the test set. Check it against {column}."
        )
    development, tested = (
        replace(table.keep(rows), file=f"{table.file} ({part})")
        for rows, part in ((~test, "development rows"), (test, "test rows"))
    )
    return development, replace(tested, remarks=[])  # those on the file are made once


def _by_value(table: Table, split: Split) -> tuple[Mask, Mask]:
    values = read_categories(table, split.column).values
    assert not isinstance(values, np.ndarray)
    levels = {category_key(level): level for level in values.categories}
    if absent := [value for value in split.test if category_key(value) not in levels]:
        raise InputError(
            f"[split] tests on {listed(absent)}, but {quoted(split.column)} has {listed(levels.values())}."
        )
    return values.isin([levels[category_key(value)] for value in split.test]), values.isna()


def _from(table: Table, name: str, start: float | datetime.date) -> tuple[Mask, Mask]:
    """In a column of dates, a number is a year."""
    if not isinstance(start, datetime.date) and not date_columns(table, [name]):
        numbers = read_numbers(table, name).require(", or use test in place of from")
        return numbers >= start, np.isnan(numbers)
    if not isinstance(start, datetime.date):
        if start not in range(1800, 2200):
            raise InputError(f"{quoted(name)} holds dates. Write from = 2019, or from = 2019-07-01.")
        start = datetime.date(int(start), 1, 1)
    dates = read_dates(table, [name])[name]
    return dates >= np.datetime64(start, "D"), np.isnat(dates)
