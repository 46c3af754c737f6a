"""The steps that the main and the external table share: choose the rows, group them and build the cohort."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from medbp.cohort.cohort import Cohort, ColumnReading
from medbp.cohort.columns import Column
from medbp.cohort.errors import InputError, listed, quoted
from medbp.cohort.outcomes import Outcomes, read_outcomes
from medbp.cohort.patients import (
    Codes,
    by_first_appearance,
    group_copies,
    identifiers,
    is_repeat,
    patient_columns,
    patterns,
    value_codes,
)
from medbp.cohort.schema import Schema
from medbp.cohort.spec import Spec
from medbp.cohort.table import Table


@dataclass(frozen=True, repr=False)
class Rows:
    """The rows of a table that have a usable outcome."""

    spec: Spec
    table: Table
    outcomes: Outcomes
    whole: Table  # before any row was left out
    flow: list[tuple[str, int]]


@dataclass(frozen=True, repr=False)
class Grouping:
    groups: Codes
    repeated: np.typing.NDArray[np.bool_]
    unnamed: int  # rows without an identifier
    notes: list[str]


def usable_rows(spec: Spec, table: Table) -> Rows:
    outcomes = read_outcomes(table, spec)
    keep, flow = np.ones(len(table), dtype=bool), []
    for step, rows in outcomes.exclusions.items():
        if removed := int((rows & keep).sum()):
            flow.append((step, removed))
        keep &= ~rows
    if not keep.any():
        raise InputError(f"No row of {table.file} has a usable outcome. Check {listed(spec.outcome_columns)}.")
    recurrence, lag = (None if part is None else part[keep] for part in (outcomes.recurrence, outcomes.recurrence_lag))
    y = outcomes.y[keep].astype(np.int64 if spec.kind == "diagnosis" else np.float64)
    return Rows(spec, table.keep(keep), replace(outcomes, y=y, recurrence=recurrence, recurrence_lag=lag), table, flow)


def group_rows(rows: Rows, inputs: list[object]) -> Grouping:
    """`inputs` holds the values of each input; with the outcomes they decide whether two rows are equal."""
    table, patient, outcomes = rows.table, rows.spec.patient, rows.outcomes
    results = np.column_stack([y for y in (outcomes.y, outcomes.recurrence) if y is not None])
    codes = value_codes([*inputs, *results.T])
    equal, unnamed, notes = patterns(codes), 0, []
    if not patient and (patient := _unstated_patient(table)):
        notes.append(
            f"The spec names no patient column, but {quoted(patient)} looks like one and has repeated values, "
            "so it was used. State patient to choose another."
        )
    if patient:
        ids = identifiers(table, patient)
        groups = by_first_appearance(ids)
        if unnamed := int(pd.isna(ids).sum()):
            notes.append(f"{unnamed:,} row(s) have no {quoted(patient)}; each counts as a patient of its own.")
    else:
        groups = group_copies(table, codes)
    repeated = is_repeat(patterns([groups, equal]))
    if patient and (further := is_repeat(groups).sum()):
        notes.append(f"{further:,} row(s) belong to a patient seen in an earlier row. A patient's rows share a fold.")
        if repeated.any():
            notes.append(f"{repeated.sum():,} of those rows match the earlier one in every input and the outcome.")
    elif repeated.any():
        notes.append(f"{repeated.sum():,} repeated row(s) look like copies. Each shares a fold with its original.")
    if alike := is_repeat(equal).sum() - repeated.sum():
        why = "their identifiers differ" if patient else "chance can explain that"
        notes.append(f"{alike:,} row(s) repeat another's values but count as different patients, as {why}.")
    return Grouping(groups, repeated, unnamed, notes)


def _unstated_patient(table: Table) -> str | None:
    """Ignoring such a column would put one patient's rows in different folds."""
    return next(patient_columns(table, table.names, repeated_only=True), None)


def build(
    rows: Rows, grouping: Grouping, columns: dict[str, Column], schema: Schema, extras: Schema, path: Path
) -> Cohort:
    def frame(part: Schema) -> pd.DataFrame:
        values = {known.name: columns[known.name].values for known in part.columns}
        return pd.DataFrame(values, index=pd.RangeIndex(len(rows.table)))

    inputs = {known.name for known in schema.columns}
    readings = [
        ColumnReading(
            name,
            "input" if name in inputs else "extra",
            column.kind,
            int(pd.isna(column.values).sum()),
            column.remarks,
        )
        for name, column in columns.items()
    ]
    if rows.spec.patient:
        readings.insert(0, ColumnReading(rows.spec.patient, "patient", "identifier", grouping.unnamed, []))
    remarked: dict[str, list[str]] = {}
    for name, column in columns.items():
        if column.remarks:
            remarked.setdefault("; ".join(column.remarks), []).append(name)
    remarks = [f"{listed(names)}: {remark}." for remark, names in remarked.items()]
    if len(remarks) > 20:
        remarks[20:] = ["Further columns have such remarks; medbp check lists them."]
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Cohort(
        spec=rows.spec,
        inputs=frame(schema),
        schema=schema,
        y=rows.outcomes.y,
        recurrence=rows.outcomes.recurrence,
        classes=rows.outcomes.classes,
        groups=grouping.groups,
        repeated=grouping.repeated,
        extras=frame(extras),
        extras_schema=extras,
        rows_read=len(rows.whole),
        flow=rows.flow,
        notes=rows.table.remarks + rows.outcomes.notes + grouping.notes + remarks,
        readings=rows.outcomes.readings + readings,
        table_sha256=digest,
        recurrence_lag=rows.outcomes.recurrence_lag,
    )
