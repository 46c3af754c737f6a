"""From a spec to its cohort, step by step."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from medbp.cohort.checks.copies import check_one_fate
from medbp.cohort.checks.enough import check_enough
from medbp.cohort.checks.guards import (
    check_inputs,
    check_named_columns,
    check_named_once,
    check_printed_columns,
    check_role,
    check_variation,
    check_width,
    recurrence_leaks,
)
from medbp.cohort.checks.leaks import LeakTest
from medbp.cohort.checks.problems import MOST_SHOWN, Problems, all_problems
from medbp.cohort.checks.report_keys import check_report_keys
from medbp.cohort.cohort import Cohort
from medbp.cohort.external import load_external, open_external
from medbp.cohort.new_patients import read_new_patients
from medbp.cohort.notes import cohort_notes
from medbp.cohort.order_table import describe_orders, read_orders, unit_columns
from medbp.cohort.patients import Codes, row_patterns, value_codes
from medbp.cohort.privacy import FEWEST_PATIENTS, blank_rare, pool_rare
from medbp.cohort.rows import Rows, build_cohort, group_rows, keep_rows, usable_rows, with_recurrence
from medbp.cohort.schema import Input, Schema
from medbp.cohort.spec import Spec, Symptoms, load_spec
from medbp.cohort.split import split_table
from medbp.cohort.symptoms import SymptomLists, synonym_names
from medbp.language import _, speaking
from medbp.tables.columns import Column, read_column
from medbp.tables.errors import InputError, mentioned, quoted
from medbp.tables.formats import open_table
from medbp.tables.table import Table
from medbp.tables.words import fold


def load_cohort(spec_path: str | Path) -> Cohort:
    """Read, type and check the cohort that a study.toml describes. Raises InputError if it is refused."""
    spec = load_spec(spec_path)
    with speaking(spec.language):
        return cohort_in(open_table(spec.locate(spec.table), spec.reading, spec.inputs + spec.outcome_columns), spec)


def cohort_in(table: Table, spec: Spec) -> Cohort:
    """The one way from a table to a cohort, for a file and a DataFrame alike."""
    with speaking(spec.language), all_problems() as problems:
        whole, test = split_table(table, spec, spec.split) if spec.split else (table, None)
        with problems.noted():
            whole.check_missing([spec.orders.item, spec.orders.start, spec.orders.stop] if spec.orders else [])
        try:
            rows = usable_rows(spec, whole, problems)
        except InputError as error:
            problems.note(error)
            _check_without_outcome(spec, whole, problems)
            raise
        return _load(rows, test, problems)


def _check_without_outcome(spec: Spec, table: Table, problems: Problems) -> None:
    """An outcome that cannot be read must not hide what is wrong with the inputs."""
    columns = _read_columns(
        spec, table, [name for name in _own_inputs(spec) if name in table or not spec.orders], problems
    )
    check_inputs(spec, table, columns, LeakTest("diagnosis", np.zeros(len(table)), len(table), len(columns)))


def _own_inputs(spec: Spec) -> list[str]:
    return [name for name in spec.inputs if not spec.symptoms or fold(name) != fold(spec.symptoms.column)]


def _load(rows: Rows, test: Table | None, problems: Problems) -> Cohort:
    """After a problem, the steps go on with what could be read, to find the others."""
    spec, table, settled = rows.spec, rows.table, not problems
    notes: list[str] = []

    # Inputs come from order lines, from the table's own columns and from a list of symptoms.
    columns: dict[str, Column] = {}
    orders = read_orders(spec, spec.orders, table) if spec.orders else None
    if orders:
        columns = unit_columns(orders)
        notes.append(describe_orders(orders.counts))
    lists = SymptomLists.read(table, spec.symptoms) if spec.symptoms else None
    inputs = _own_inputs(spec) + [unit for unit in columns if unit not in spec.inputs]
    columns |= _read_columns(spec, table, [name for name in inputs + spec.extras if name not in columns], problems)
    all_read = all(name in columns for name in inputs + spec.extras)
    inputs, extras, at_admission = (
        [name for name in names if name in columns] for names in (inputs, spec.extras, spec.admission_inputs)
    )

    listed_symptoms = [lists.cells.codes] if lists else []
    grouping = group_rows(rows, [columns[name].values for name in inputs] + listed_symptoms)
    pooled = {name: pool_rare(column, grouping.groups) for name, column in columns.items()}
    known = {name: Input.of(name, column, grouping.groups) for name, column in pooled.items()}
    symptoms = _common_symptoms(spec, lists, grouping.groups, columns, notes) if lists else []

    # Before the symptoms get their columns, which alone can fill the memory.
    sources = [name for name in inputs for _column in known[name].names]
    check_width(table, sources + [spec.symptoms.column] * len(symptoms) if spec.symptoms else sources)
    check_width(table, (name for name in at_admission for _column in known[name].names))
    if lists:
        for name in symptoms:
            columns[name] = pooled[name] = lists.column(name)
            known[name] = Input.of(name, columns[name], grouping.groups)
        inputs += symptoms
    with problems.noted():
        check_named_columns(spec, table, [*spec.inputs, *inputs])

    pooled = {name: pooled[name] for name in inputs + extras}
    schema = Schema(
        columns=list(known.values()),
        reading=spec.reading,
        symptoms=spec.symptoms and _used_synonyms(spec.symptoms, inputs),
    )
    predictors = inputs + at_admission
    cohorts = []
    for endpoint in rows.endpoints:
        patients = grouping.keep(rows.of(endpoint))
        own = keep_rows(pooled, rows.of(endpoint))
        own = own | {name: blank_rare(own[name], patients.groups) for name in predictors}
        cohorts.append(build_cohort(rows, endpoint, patients, own, schema.select(inputs), schema.select(extras)))
        if settled:  # or else the counts would mislead
            with problems.noted():
                check_enough(cohorts[-1], table.file, endpoint.outcomes.section)

    cohort, kept = cohorts[0], rows.of(rows.endpoints[0])
    if spec.outcome.horizon and grouping.patient and cohort.patients < len(cohort):
        with problems.noted():
            alike = row_patterns([cohort.groups, *value_codes(cohort.inputs[name] for name in cohort.inputs)])
            check_one_fate(spec, table.keep(kept), grouping.patient, alike, cohort.status == 1)
    leak = LeakTest(spec.kind, cohort.y, cohort.patients, len(inputs), spec.outcome.horizon)
    with problems.noted():
        used = keep_rows({name: columns[name] for name in predictors}, kept)
        notes += check_inputs(spec, table.keep(kept), used, leak, recurrence_leaks(cohorts[1]) if cohorts[1:] else None)
    if not all_read:
        problems.refuse()
    with problems.noted():
        notes += check_printed_columns(spec, table, pooled, cohort.patients)
    with problems.noted():
        for each in cohorts:
            check_variation(each)
    with problems.noted():
        check_report_keys(cohort, table.names)
    external = None
    with problems.noted():
        test = open_external(spec, spec.external) if spec.external else test
        external = None if test is None else load_external(cohorts, rows, test)
    cases = read_new_patients(spec.locate(spec.cases), cohort.schema) if spec.cases else None
    return with_recurrence(
        [
            replace(each, notes=each.notes + notes + cohort_notes(each), orders=orders, external=other, cases=cases)
            for each, other in zip(cohorts, (external, external.recurrence if external else None), strict=False)
        ]
    )


def _read_columns(spec: Spec, table: Table, names: list[str], problems: Problems) -> dict[str, Column]:
    """Those that can be read and used."""
    categorical = {fold(name) for name in [*spec.categorical, spec.batch, spec.comparator] if name}
    columns, inputs = {}, set(spec.inputs)
    with problems.noted():
        check_named_once(spec, table)
    for name in dict.fromkeys(names):
        if len(problems) > MOST_SHOWN:
            problems.refuse()
        with problems.noted():
            check_role(spec, table, name, name in inputs)
            columns[name] = read_column(table, name, categorical=fold(name) in categorical)
    return columns


def _common_symptoms(
    spec: Spec, lists: SymptomLists, groups: Codes, taken: dict[str, Column], notes: list[str]
) -> list[str]:
    column = spec.symptoms and spec.symptoms.column
    names, source = lists.common(groups), quoted(column)
    if not names:
        raise InputError(
            f"No symptom in column {source} occurs in {FEWEST_PATIENTS} patients. "
            "Separate the symptoms by commas, semicolons or 、 and join their spellings under synonyms."
        )
    for name in names:
        if name in taken:
            raise InputError(f"{quoted(name)} is both a column and a symptom in {source}. Rename one, as by synonyms.")
    notes.append(
        _(
            "{column} gave {kept:,} symptoms; {rare:,} seen in fewer than {fewest} patients were left out. An empty "
            "cell counts as no symptoms.",
            column=mentioned([column]),
            kept=len(names),
            rare=len(lists.spellings) - len(names),
            fewest=FEWEST_PATIENTS,
        )
    )
    return names


def _used_synonyms(symptoms: Symptoms, inputs: list[str]) -> Symptoms:
    """The synonyms that a saved model needs, without those of rare symptoms."""
    used = {word: name for word, name in synonym_names(symptoms).items() if name in inputs}
    return Symptoms.model_validate({"column": symptoms.column, "synonyms": used})
