"""The spec's [orders]: read the order lines and the map of items, and count each stay's days."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from medbp.cohort.orders import OrderCounts, UnitDays, days_per_unit
from medbp.cohort.patients import identifiers
from medbp.cohort.spec import Orders, Spec
from medbp.language import _, speaking
from medbp.tables.columns import Column
from medbp.tables.dates import read_dates
from medbp.tables.errors import InputError, quoted
from medbp.tables.formats import open_table
from medbp.tables.table import Distinct, Table
from medbp.tables.words import fold, tidy


def read_orders(spec: Spec, keys: Orders, table: Table) -> UnitDays:
    """The days of each unit for each row of `table`, with no admission numbers left in it."""
    wanted = [keys.admission, keys.item, keys.start, keys.stop]
    lines = open_table(spec.locate(keys.table), spec.reading.for_another_file(keys.sheet), wanted)
    dates = read_dates(lines, [keys.start, keys.stop], strict=False)
    orders = {
        "admission": identifiers(lines, keys.admission),
        "item": Distinct.of(lines[keys.item]).map(fold, object),
        "start": dates[keys.start],
        "stop": dates[keys.stop],
    }
    found = days_per_unit(pd.DataFrame(orders), _unit_of_item(spec, keys), _stays(spec, keys, table))
    if not found.counts.used:
        with speaking("en"):
            raise InputError(
                f"No line of {lines.file} could be used. {describe_orders(found.counts)} Check [orders] in the spec."
            )
    frames = {name: getattr(found, name).reset_index(drop=True) for name in ("days", "first_day", "last_day")}
    return replace(found, **frames)


def unit_columns(orders: UnitDays) -> dict[str, Column]:
    return {unit: Column("number", days.to_numpy(float), origin="orders") for unit, days in orders.days.items()}


def describe_orders(counts: OrderCounts) -> str:
    return _(
        "Of {read:,} order lines, {used:,} were used, {clipped:,} of them after cutting their dates to the stay. Left "
        "out were {unknown_admission:,} of no stay in the cohort, {bad_dates:,} with a missing or impossible date, "
        "{unmapped:,} with an item in no treatment unit and {outside_stay:,} outside their stay.",
        **asdict(counts),
    )


def _stays(spec: Spec, keys: Orders, table: Table) -> pd.DataFrame | pd.Index:
    index = pd.Index(identifiers(table, keys.admission))
    if (wrong := np.asarray(index.duplicated() | index.isna())).any():
        raise InputError(
            f"Column {quoted(keys.admission)} of {table.file} is empty or repeated in row {table.rows[wrong][0]}. "
            "Give each stay one row and its own number."
        )
    admitted, discharged = keys.admitted or spec.outcome.start, keys.discharged or spec.outcome.end
    if not admitted and not discharged:
        return index
    if not admitted or not discharged:
        raise InputError('[orders] needs both "admitted" and "discharged", or neither.')
    dates = read_dates(table, [admitted, discharged])
    stays = pd.DataFrame({"admitted": dates[admitted], "discharged": dates[discharged]}, index)
    if (wrong := ~(stays["admitted"] <= stays["discharged"]).to_numpy()).any():
        raise InputError(
            f"Row {table.rows[wrong][0]} of {table.file} lacks {quoted(admitted)} or {quoted(discharged)}, or has "
            "them reversed, so its orders cannot be placed. Correct the dates."
        )
    return stays


def _unit_of_item(spec: Spec, keys: Orders) -> dict[str, str]:
    if isinstance(keys.units, dict):
        pairs = [(item, unit) for unit, items in keys.units.items() for item in items]
    else:
        table = open_table(spec.locate(keys.units), spec.reading.for_another_file(), ["item", "unit"])
        columns = [table["item"], table["unit"]] if "item" in table and "unit" in table else table.columns
        if len(columns) != 2:
            raise InputError(f'{table.file} needs two columns: "item", then "unit".')
        pairs = list(zip(columns[0].to_pylist(), map(tidy, columns[1].to_pylist()), strict=True))
    units: dict[str, str] = {}
    spelt: dict[str, str] = {}
    for item, written in pairs:
        unit = spelt.setdefault(fold(written), written)
        if unit and units.setdefault(fold(item), unit) != unit:
            raise InputError(f"The item {quoted(item)} is in two units of [orders]. Keep it in one.")
    return units
