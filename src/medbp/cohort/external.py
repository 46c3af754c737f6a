"""The second table, on which models fitted to the first are tested."""

from dataclasses import replace

import numpy as np
import pandas as pd

from medbp.cohort.checks.codes import check_codes
from medbp.cohort.checks.enough import check_enough
from medbp.cohort.checks.guards import check_variation, check_width
from medbp.cohort.checks.problems import all_problems
from medbp.cohort.cohort import Cohort
from medbp.cohort.new_patients import conform
from medbp.cohort.notes import cohort_notes
from medbp.cohort.patients import identifiers, is_repeat, patient_columns, patterns, value_codes
from medbp.cohort.privacy import blank
from medbp.cohort.rows import Rows, among, build, group_rows, usable_rows, with_recurrence
from medbp.cohort.schema import Schema
from medbp.tables.errors import InputError, listed, quoted
from medbp.tables.formats import open_table
from medbp.tables.table import Table
from medbp.tables.workbook import SeveralSheets

_OTHER_PATIENTS = "An external table must hold other patients: remove them from one table"


def load_external(cohorts: list[Cohort], first: Rows, file: str) -> Cohort:
    """Read `file` with the same outcome keys and the inputs that both tables have. Each outcome has a cohort."""
    cohort = cohorts[0]
    spec, path = cohort.spec, cohort.spec.locate(file)
    reading = spec.reading.for_another_file(spec.external_sheet)
    try:
        table = open_table(path, reading, spec.inputs + spec.outcome_columns)
    except SeveralSheets as error:
        raise InputError(str(error).replace(" sheet = ", " external_sheet = ")) from None
    changes: dict[str, object] = {"table": file, "external": None, "cases": None}
    if spec.patient and spec.patient not in table:
        changes["patient"] = None
    if spec.recurrence and spec.recurrence.event and spec.recurrence.event not in table:
        changes["recurrence"] = None
    with all_problems() as problems:
        rows = usable_rows(spec.model_copy(update=changes), table, problems)

    def present(schema: Schema) -> Schema:
        return schema.select([known.name for known in schema.columns if schema.column_of(known) in table])

    extras, inputs = present(cohort.extras_schema), present(cohort.schema)
    check_width(rows.table, (inputs.column_of(known) for known in inputs.columns for _ in known.names))
    read = conform(rows.table, extras, strict=True) | conform(rows.table, inputs, strict=True)
    for name, found in read.items():
        if name in cohort.inputs and found.unknown.mean() > 0.5:
            raise InputError(
                f"Column {quoted(name)} of {table.file} is coded differently from that of {first.table.file}: most of "
                "its values do not occur there. Use the same codes in both, or remove the column from one."
            )
    shared = [name for name in cohort.inputs if name in read and not pd.isna(read[name].column.values).all()]
    if not shared:
        raise InputError(f"{table.file} has none of the inputs ({listed(cohort.inputs)}). Use the same column names.")

    columns = {name: read[name].column for name in shared + [known.name for known in extras.columns]}
    grouping = group_rows(rows, [columns[name].values for name in shared])
    amounts = (known.name for known in inputs.columns if known.kind == "number")
    notes = check_codes(rows.table, {name: np.asarray(read[name].column.values) for name in amounts}, spec.allow)
    if lacking := [name for name in cohort.inputs if name not in shared]:
        notes.append(f"The external table lacks {listed(lacking)}, so it is compared on the other inputs.")
    for name in shared:
        if unseen := read[name].unknown.sum():
            notes.append(
                f"{quoted(name)}: {unseen:,} row(s) have a category that is rare or absent in the main table, "
                "which was read as missing."
            )

    externals = []
    for endpoint, trained, section in zip(rows.endpoints, cohorts, ("outcome", "recurrence"), strict=False):
        own = among(columns, rows.of(endpoint))
        own = own | {name: blank(own[name], levels) for name, levels in trained.absent_levels.items() if name in own}
        patients = grouping.among(rows.of(endpoint))
        external = build(rows, endpoint, patients, own, cohort.schema.select(shared), extras, path)
        check_enough(external, table.file, section)
        externals.append(replace(external, notes=external.notes + cohort_notes(external) + notes))
    _refuse_shared_identifiers(first, rows)
    _refuse_shared_rows(cohort, first.table, externals[0], rows.table)
    check_variation(externals[0])
    return with_recurrence(externals)


def _refuse_shared_identifiers(first: Rows, second: Rows) -> None:
    """Compare the stated patient column, or else every likely one that both tables have. Row numbers prove nothing."""
    stated, shared = first.spec.patient, [name for name in first.table.names if name in second.table]
    for name in [stated] if stated else patient_columns(first.table, shared):
        if name not in second.table or (_numbers_rows(first.whole, name) and _numbers_rows(second.whole, name)):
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
    pattern = patterns(value_codes(rows[column] for column in rows))
    own, other = pattern[: len(cohort)], pattern[len(cohort) :]
    copies = np.isin(other, own).sum()
    by_chance = is_repeat(own[~cohort.repeated]).mean()
    if copies >= 5 and copies > len(other) * (0.02 + 5 * by_chance):
        raise InputError(f"{copies:,} rows of {second.file} equal rows of {first.file}. {_OTHER_PATIENTS}.")
