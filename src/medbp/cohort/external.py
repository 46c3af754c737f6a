"""A test set: a second table, or the rows that [split] keeps back."""

from dataclasses import replace

import numpy as np
import pandas as pd

from medbp.cohort.checks.codes import check_codes
from medbp.cohort.checks.enough import check_enough
from medbp.cohort.checks.guards import check_width
from medbp.cohort.checks.problems import all_problems
from medbp.cohort.cohort import Cohort
from medbp.cohort.new_patients import Conformed, read_as_in_training
from medbp.cohort.notes import cohort_notes
from medbp.cohort.order_table import read_orders, unit_columns
from medbp.cohort.patients import identifiers, is_repeat, patient_columns, row_patterns, value_codes
from medbp.cohort.privacy import FEWEST_PATIENTS, blank
from medbp.cohort.rows import Rows, build_cohort, group_rows, keep_rows, usable_rows, with_recurrence
from medbp.cohort.schema import Input, Schema
from medbp.cohort.spec import Spec
from medbp.language import _
from medbp.tables.errors import InputError, listed, mentioned, quoted
from medbp.tables.formats import open_table
from medbp.tables.table import Table
from medbp.tables.workbook import SeveralSheets

AbsentLevels = dict[str, list[str | float]]
_OTHER_PATIENTS = "A test set must hold other patients: remove them from one side"


def open_external(spec: Spec, file: str) -> Table:
    reading = spec.reading.for_another_file(spec.external_sheet)
    try:
        return open_table(spec.locate(file), reading, spec.inputs + spec.outcome_columns)
    except SeveralSheets as error:
        raise InputError(str(error).replace(" sheet = ", " external_sheet = ")) from None


def load_external(cohorts: list[Cohort], first: Rows, table: Table) -> Cohort:
    """The test rows, with the same outcome keys and the inputs that both tables have. Each outcome has a cohort."""
    cohort = cohorts[0]
    absent = [each.absent_levels for each in cohorts]
    external, rows = read_test_set(table, cohort.spec, cohort.schema, cohort.extras_schema, absent)
    _refuse_shared_identifiers(first, rows)
    _refuse_shared_rows(cohort, first.table, external, rows.table)
    return external


def read_test_set(
    table: Table, spec: Spec, schema: Schema, extras: Schema, absent_levels: list[AbsentLevels]
) -> tuple[Cohort, Rows]:
    """Patients with known outcomes, read by the training table's rules. Inputs that they lack are left out."""
    changes: dict[str, object] = {"table": table.file, "external": None, "cases": None}
    if spec.patient and spec.patient not in table:
        changes["patient"] = None
    if spec.recurrence and spec.recurrence.event and spec.recurrence.event not in table:
        changes["recurrence"] = None
    with all_problems() as problems:
        rows = usable_rows(spec.model_copy(update=changes), table, problems)
    counted = unit_columns(read_orders(spec, spec.orders, rows.table)) if spec.orders and spec.split else {}

    def present(schema: Schema) -> Schema:
        return schema.select([known.name for known in schema.columns if schema.column_of(known) in table])

    names = [known.name for known in schema.columns]
    extras, inputs = present(extras), present(schema)
    check_width(rows.table, (inputs.column_of(known) for known in inputs.columns for _name in known.names))
    read = read_as_in_training(rows.table, extras, strict=True) | read_as_in_training(rows.table, inputs, strict=True)
    for known in inputs.columns:
        _refuse_other_codes(known, read[known.name], table.file)
    columns = {name: found.column for name, found in read.items()} | counted
    shared = [name for name in names if name in columns and not pd.isna(columns[name].values).all()]
    if not shared:
        raise InputError(f"{table.file} has none of the inputs ({listed(names)}). Use the same column names.")

    columns = {name: columns[name] for name in shared + [known.name for known in extras.columns]}
    grouping = group_rows(rows, [columns[name].values for name in shared])
    amounts = (known.name for known in inputs.columns if known.kind == "number")
    notes = check_codes(rows.table, {name: np.asarray(read[name].column.values) for name in amounts}, spec)
    if lacking := [name for name in names if name not in shared]:
        notes.append(_("The test set has no values for {inputs}.", inputs=mentioned(lacking)))
    notes += [
        _(
            "{name}: {rows:,} row(s) have a category that is rare or absent in the development set, which was read as "
            "missing.",
            name=mentioned([name]),
            rows=read[name].unknown.sum(),
        )
        for name in shared
        if name in read and read[name].unknown.any()
    ]

    cohorts = []
    for endpoint, absent in zip(rows.endpoints, absent_levels, strict=False):
        own = keep_rows(columns, rows.of(endpoint))
        own = own | {name: blank(own[name], levels) for name, levels in absent.items() if name in own}
        cohort = build_cohort(rows, endpoint, grouping.keep(rows.of(endpoint)), own, schema.select(shared), extras)
        check_enough(cohort, table.file, endpoint.outcomes.section)
        cohorts.append(replace(cohort, notes=cohort.notes + cohort_notes(cohort) + notes))
    return with_recurrence(cohorts), rows


def _refuse_other_codes(known: Input, found: Conformed, file: str) -> None:
    """Another hospital may have mostly other categories. It has other codes if it lacks those that it should share."""
    seen = pd.Series(found.column.values).nunique()
    if found.unknown.sum() >= FEWEST_PATIENTS and seen < (1 if len(known.levels) > 2 else 2):
        expected = listed(known.levels) or "yes and no, or 1 and 0"
        raise InputError(
            f"Column {quoted(known.name)} of {file} is coded differently from that of the development set, which has "
            f"{expected}. Use the same codes in both, or remove the column."
        )


def _refuse_shared_identifiers(first: Rows, second: Rows) -> None:
    """Compare the stated patient column, or else every likely one that both tables have.

    Row numbers prove nothing, but the stated column of one table that was split holds no mere row numbers.
    """
    stated, shared = first.spec.patient, [name for name in first.table.names if name in second.table]
    for name in [stated] if stated else patient_columns(first.table, shared):
        if name not in second.table:
            continue
        if not (stated and first.spec.split) and _numbers_rows(first.whole, name) and _numbers_rows(second.whole, name):
            continue
        ours, theirs = _distinct_identifiers(first.table, name), _distinct_identifiers(second.table, name)
        if both := theirs.isin(ours).sum():
            raise InputError(
                f"{both:,} patient(s) are in both {first.table.file} and {second.table.file}, by column "
                f"{quoted(name)}. {_OTHER_PATIENTS}. If two hospitals gave different people the same numbers, put a "
                "letter before each number in one table, or rename that column in the external table."
            )


def _distinct_identifiers(table: Table, name: str) -> pd.Index:
    return pd.Index(identifiers(table, name)).dropna().unique()


def _numbers_rows(table: Table, name: str) -> bool:
    values = _distinct_identifiers(table, name)
    return bool(values.isin(["0", "1"]).any() and pd.to_numeric(values, errors="coerce").notna().all())


def _refuse_shared_rows(cohort: Cohort, first: Table, external: Cohort, second: Table) -> None:
    """Equal rows show shared patients where identifiers cannot."""

    def stacked(part: Cohort) -> pd.DataFrame:
        return pd.DataFrame(np.column_stack([external.schema.matrix(part.inputs), part.y]))

    rows = pd.concat([stacked(cohort), stacked(external)])
    pattern = row_patterns(value_codes(rows[column] for column in rows))
    own, other = pattern[: len(cohort)], pattern[len(cohort) :]
    copies = np.isin(other, own).sum()
    by_chance = is_repeat(own[~cohort.repeated]).mean()
    if copies >= 5 and copies > len(other) * (0.02 + 5 * by_chance):
        raise InputError(f"{copies:,} rows of {second.file} equal rows of {first.file}. {_OTHER_PATIENTS}.")
