"""The steps that the main and the external table share: choose the rows, group them and build the cohort."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from medbp.cohort.checks.copies import copies_to_drop
from medbp.cohort.checks.problems import Problems, all_problems
from medbp.cohort.cohort import Cohort, ColumnReading
from medbp.cohort.outcomes import KINDS
from medbp.cohort.outcomes.base import Outcomes
from medbp.cohort.outcomes.recurrence import read_recurrence
from medbp.cohort.patients import (
    Codes,
    by_first_appearance,
    group_copies,
    identifiers,
    is_repeat,
    patient_columns,
    row_patterns,
    value_codes,
)
from medbp.cohort.schema import Schema
from medbp.cohort.spec import Spec
from medbp.language import N_, _, joined
from medbp.tables.columns import Column
from medbp.tables.errors import InputError, listed, mentioned
from medbp.tables.table import Mask, Table


@dataclass(frozen=True, repr=False)
class Endpoint:
    """One outcome, and the rows for which it is known."""

    spec: Spec  # whose outcome is this one
    outcomes: Outcomes  # of the whole table
    known: Mask  # over the whole table
    flow: list[tuple[str, int]]


@dataclass(frozen=True, repr=False)
class Rows:
    """The rows of a table for which at least one outcome is known."""

    spec: Spec
    endpoints: list[Endpoint]  # the outcome, then any recurrence
    whole: Table  # before any row was left out, but for copies
    copies: Mask  # over the rows of the file

    @cached_property
    def used(self) -> Mask:
        return np.asarray(np.any([endpoint.known for endpoint in self.endpoints], axis=0))

    @cached_property
    def table(self) -> Table:
        return self.whole.keep(self.used)

    def of(self, endpoint: Endpoint) -> Mask:
        """Which rows of `table` have this outcome."""
        return endpoint.known[self.used]


@dataclass(frozen=True, repr=False)
class Grouping:
    patient: str | None  # the column of identifiers, stated or not
    groups: Codes
    equal: Codes  # rows that agree in every input and outcome share a code
    unnamed: Mask  # rows without an identifier

    def keep(self, rows: Mask) -> Self:
        groups = pd.factorize(self.groups[rows])[0].astype(np.int64)
        return replace(self, groups=groups, equal=self.equal[rows], unnamed=self.unnamed[rows])

    @cached_property
    def repeated(self) -> Mask:
        return is_repeat(row_patterns([self.groups, self.equal]))

    def notes(self, spec: Spec) -> list[str]:
        patient, repeated, notes = self.patient, self.repeated.sum(), []
        column = mentioned([patient])
        if patient and not spec.patient:
            notes.append(
                _(
                    "The spec names no patient column, but {column} looks like one and has repeated values, so it was "
                    "used. To choose another, set patient in the spec.",
                    column=column,
                )
            )
        if unnamed := self.unnamed.sum():
            notes.append(
                _("{rows:,} row(s) have no {column}; each counts as a separate patient.", rows=unnamed, column=column)
            )
        if patient and (further := is_repeat(self.groups).sum()):
            notes.append(
                _(
                    "{rows:,} row(s) belong to a patient seen in an earlier row. Cross-validation keeps a patient's "
                    "rows together, so that no model is tested on a patient it was trained on.",
                    rows=further,
                )
            )
            if repeated:
                notes.append(
                    _("{rows:,} of those rows match the earlier one in every input and the outcome.", rows=repeated)
                )
        elif repeated:
            notes.append(
                _(
                    "{rows:,} repeated row(s) look like copies. Cross-validation keeps each with its original.",
                    rows=repeated,
                )
            )
        if alike := is_repeat(self.equal).sum() - repeated:
            note = (
                N_(
                    "{rows:,} row(s) have the same values as another, but count as different patients, as their "
                    "identifiers differ."
                )
                if patient
                else N_(
                    "{rows:,} row(s) have the same values as another, but count as different patients, as chance can "
                    "explain that."
                )
            )
            notes.append(_(note, rows=alike))
        return notes


def usable_rows(spec: Spec, table: Table, problems: Problems) -> Rows:
    """Adds to `problems` what it can read past, and raises InputError for the rest."""
    copies, endpoints = np.zeros(len(table), dtype=bool), []
    with problems.noted():
        copies = copies_to_drop(spec, table)
    table, earlier, settled = table.keep(~copies), len(problems), None
    with all_problems() as unread:
        with unread.noted():
            outcomes = KINDS[spec.kind].read(table, spec, problems)
            endpoints.append(_endpoint(spec, table, outcomes, copies))
            settled = outcomes if len(problems) == earlier else None
        if spec.recurrence:
            recurrence = read_recurrence(table, spec, settled, problems)
            endpoints.append(_endpoint(spec.for_recurrence(), table, recurrence, copies))
    return Rows(spec, endpoints, table, copies)


def _endpoint(spec: Spec, table: Table, outcomes: Outcomes, copies: Mask) -> Endpoint:
    known = np.ones(len(table), dtype=bool)
    flow = [(N_("Copy of an earlier row"), int(copies.sum()))] if copies.any() else []
    for step, rows in outcomes.exclusions.items():
        if removed := int((rows & known).sum()):
            flow.append((step, removed))
        known &= ~rows
    if not known.any():
        raise InputError(f"No row of {table.file} has a usable outcome. Check {listed(spec.outcome.columns)}.")
    return Endpoint(spec, outcomes, known, flow)


def group_rows(rows: Rows, inputs: list[object]) -> Grouping:
    """`inputs` holds the values of each input; with the outcomes they decide whether two rows are equal."""
    table = rows.table
    results = np.column_stack([endpoint.outcomes.y[rows.used] for endpoint in rows.endpoints])
    codes = value_codes([*inputs, *results.T])
    if patient := rows.spec.patient or _unstated_patient(table):
        ids = identifiers(table, patient)
        return Grouping(patient, by_first_appearance(ids), row_patterns(codes), pd.isna(ids))
    return Grouping(None, group_copies(table, codes), row_patterns(codes), np.zeros(len(table), dtype=bool))


def _unstated_patient(table: Table) -> str | None:
    """Ignoring such a column would put one patient's rows in different folds."""
    return next(patient_columns(table, table.names, repeated_only=True), None)


def keep_rows(columns: dict[str, Column], rows: Mask) -> dict[str, Column]:
    if rows.all():
        return columns
    return {name: replace(column, values=column.values[rows]) for name, column in columns.items()}


def build_cohort(
    rows: Rows,
    endpoint: Endpoint,
    grouping: Grouping,
    columns: dict[str, Column],
    schema: Schema,
    extras: Schema,
) -> Cohort:
    """The cohort of one outcome. `grouping` and `columns` hold its rows alone."""
    spec, outcomes = endpoint.spec, endpoint.outcomes

    def frame(part: Schema) -> pd.DataFrame:
        values = {known.name: columns[known.name].values for known in part.columns}
        return pd.DataFrame(values, index=pd.RangeIndex(len(grouping.groups)))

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
    if spec.patient:
        readings.insert(0, ColumnReading(spec.patient, "patient", "identifier", int(grouping.unnamed.sum()), []))
    remarked: dict[str, list[str]] = {}
    for name, column in columns.items():
        if column.remarks:
            remarked.setdefault(joined(*column.remarks), []).append(name)
    remarks = [_("{names}: {remarks}", names=mentioned(names), remarks=remark) for remark, names in remarked.items()]
    if len(remarks) > 20:
        remarks[20:] = [_("Further columns have such remarks; medbp check lists them.")]
    return Cohort(
        spec=spec,
        inputs=frame(schema),
        schema=schema,
        y=outcomes.y[endpoint.known].astype(np.int64 if outcomes.classes else np.float64),
        status=outcomes.status[endpoint.known],
        unit=outcomes.unit,
        row_numbers=np.flatnonzero(~rows.copies)[endpoint.known],
        file_rows=rows.whole.rows[endpoint.known],
        classes=outcomes.classes,
        groups=grouping.groups,
        repeated=grouping.repeated,
        extras=frame(extras),
        extras_schema=extras,
        rows_read=len(rows.copies),
        flow=endpoint.flow,
        notes=rows.table.remarks + outcomes.notes + grouping.notes(spec) + remarks,
        readings=outcomes.readings + readings,
    )


def with_recurrence(cohorts: list[Cohort]) -> Cohort:
    """The first outcome's cohort, holding the second's if there is one."""
    return replace(cohorts[0], recurrence=cohorts[1]) if len(cohorts) > 1 else cohorts[0]
