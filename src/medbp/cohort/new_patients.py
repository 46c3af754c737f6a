"""Read other patients exactly as the training table was read, whatever their own values suggest."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from medbp.cohort.privacy import OTHER
from medbp.cohort.schema import Input, Schema
from medbp.cohort.symptoms import SymptomLists
from medbp.tables.columns import Column, has_signs, is_blank
from medbp.tables.errors import InputError, listed, quoted
from medbp.tables.formats import open_table
from medbp.tables.keys import Reading
from medbp.tables.labels import labelled_amounts
from medbp.tables.numbers import read_numbers
from medbp.tables.table import Distinct, Table
from medbp.tables.words import category_key, yes_or_no
from medbp.tables.workbook import SeveralSheets


@dataclass(frozen=True, repr=False, eq=False)
class NewPatients:
    table: pd.DataFrame  # every row in order, every cell as it was written
    inputs: pd.DataFrame  # typed like the training inputs
    schema: Schema
    flags: pd.Series  # what is doubtful about each row, or ""
    notes: list[str]  # rows skipped as totals or repeated headers, and the like

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<NewPatients: {len(self):,} rows>"

    @cached_property
    def X(self) -> NDArray[np.float64]:
        return self.schema.matrix(self.inputs)


@dataclass(frozen=True, repr=False)
class Conformed:
    """A column read by the training table's rules."""

    column: Column
    unknown: NDArray[np.bool_]  # an unseen category, or anything but a number in the training unit


def open_like(schema: Schema, path: Path, wanted: list[str], **options: str | int | None) -> Table:
    """Open another table with the schema's reading keys. `options`, such as sheet or decimal, override them."""
    stated = {key: value for key, value in options.items() if value is not None}
    # Each input remembers its own decimal mark, which yields to what the new file shows.
    reading = Reading.checked(schema.reading.for_another_file().model_dump() | {"decimal": None} | stated)
    try:
        return open_table(path, reading, wanted)
    except SeveralSheets as error:
        # The training sheet's name carries over to another workbook; its position does not.
        sheet = schema.reading.sheet
        if not isinstance(sheet, str) or (sheet.isdecimal() and sheet not in error.names):
            raise
        return open_table(path, reading.for_another_file(sheet), wanted)


def read_new_patients(path: str | Path, schema: Schema, **options: str | int | None) -> NewPatients:
    """Read patients to predict for. `options` are reading keys of the spec, such as sheet or decimal."""
    return patients_in(open_like(schema, Path(path), _columns(schema), **options), schema)


def _columns(schema: Schema) -> list[str]:
    return list(dict.fromkeys(schema.column_of(known) for known in schema.columns))


def patients_in(table: Table, schema: Schema) -> NewPatients:
    if lacking := [name for name in _columns(schema) if name not in table]:
        units = any(known.origin == "orders" and known.name in lacking for known in schema.columns)
        raise InputError(
            f"{table.file} lacks the model's input column(s) {listed(lacking)}. "
            + ("Order lines are not read here: give each treatment unit a column of its days. " * units)
            + "Add them, leaving a cell empty where the value is unknown."
        )

    lists = _symptom_lists(table, schema)
    columns = read_as_in_training(table, schema, lists=lists)
    flags = [_flag(known, columns[known.name]) for known in schema.columns]
    if lists and schema.symptoms:
        names = [known.name for known in schema.columns if known.origin == "symptoms"]
        others = lists.others(names)
        flags.append(pa.array(["", f"{schema.symptoms.column}: unseen symptom; "]).take(others.astype(np.int8)))
    joined = pc.utf8_rtrim(pc.binary_join_element_wise(*flags, ""), "; ")
    inputs = pd.DataFrame({name: found.column.values for name, found in columns.items()}, copy=False)
    text = pd.Series(joined, dtype="string[pyarrow]", name="flags")
    notes = table.remarks + _fractions(schema, inputs)
    return NewPatients(table.to_frame(), inputs, schema, text, notes)


def _fractions(schema: Schema, inputs: pd.DataFrame) -> list[str]:
    """A program may write 30% as 0.3, which lies within the range of a column that was typed as percentages."""
    return [
        f"{quoted(known.name)} was in % in training, and no value here is above 1. If 0.3 means 30%, write it as 30."
        for known in schema.columns
        if known.unit == "%" and (known.high or 0) > 5 and 0 < inputs[known.name].max() <= 1
    ]


def _symptom_lists(table: Table, schema: Schema) -> SymptomLists | None:
    return SymptomLists.read(table, schema.symptoms) if schema.symptoms else None


def read_as_in_training(
    table: Table, schema: Schema, *, strict: bool = False, lists: SymptomLists | None = None
) -> dict[str, Conformed]:
    """Each of the schema's inputs. If `strict`, text in a numeric column is refused instead of marked."""
    lists = lists or _symptom_lists(table, schema)
    columns = {}
    for known in schema.columns:
        if lists and known.origin == "symptoms":
            columns[known.name] = Conformed(lists.column(known.name), np.zeros(len(table), dtype=bool))
        elif known.kind == "number":
            columns[known.name] = _numbers(table, known, strict)
        else:
            columns[known.name] = _levels(table, known, schema.unseen_is_other)
    return columns


def _numbers(table: Table, known: Input, strict: bool) -> Conformed:
    numbers = read_numbers(table, known.name, known.decimal, known.unit)
    if strict and numbers.other_unit:
        raise InputError(
            f"{table.cell(known.name, numbers.other_unit[0])}, but the main table's unit is {quoted(known.unit)}. "
            "Convert the column to that unit."
        )
    if numbers.unit == "%" and not known.unit and 0 < (known.high or 0) < min(2, np.nanmax(numbers.values)):
        raise InputError(
            f"Column {quoted(known.name)} of {table.file} is in %, but the training table had fractions, as Excel "
            "stores them. Write each as a fraction: 0.3 for 30%."
        )
    unknown = np.asarray(pc.is_in(table[known.name], pa.array([*numbers.unread, *numbers.other_unit], pa.string())))
    if not strict:
        numbers.unread.clear()
    return Conformed(Column("number", numbers.require(), numbers.remarks), unknown)


def _levels(table: Table, known: Input, unseen_is_other: bool) -> Conformed:
    cells = Distinct.of(table[known.name])
    signs = known.signs or has_signs(cells)
    place = {category_key(level): code for code, level in enumerate(known.levels)}
    for stored, label in table.labels(known.name).items():  # the training table may have had the bare codes
        if category_key(stored) in place:
            place.setdefault(category_key(label), place[category_key(stored)])
    amounts = labelled_amounts(table, known.name)
    missing, unseen = -1, -2

    def code(text: str) -> float:
        if is_blank(table, text, signs):
            return missing
        found = yes_or_no(text) if known.kind == "yes/no" else place.get(category_key(text))
        if found is None and known.kind == "yes/no" and amounts.get(text) in (0, 1):
            return amounts[text]
        return unseen if found is None else found

    codes = cells.map(code, np.int32)
    if known.kind == "yes/no":
        return Conformed(Column(known.kind, np.where(codes < 0, np.nan, codes)), codes == unseen)
    instead = place.get(OTHER, missing) if unseen_is_other else missing
    values = pd.Categorical.from_codes(np.where(codes == unseen, instead, codes), known.levels)
    return Conformed(Column(known.kind, values), codes == unseen)


def _flag(known: Input, found: Conformed) -> pa.Array:
    state = pd.isna(found.column.values).astype(np.int8)
    if known.low is not None and known.high is not None:
        state[(found.column.values < known.low) | (found.column.values > known.high)] = 2
    state[found.unknown] = 3
    number = f"not a number in {known.unit}" if known.unit else "not a number"
    unknown = number if known.kind == "number" else "unseen category"
    texts = [f"{known.name}: {problem}; " for problem in ("missing", "outside the training range", unknown)]
    return pa.array(["", *texts]).take(state)
