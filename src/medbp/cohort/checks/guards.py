"""Refuse a study that could only give a wrong answer."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from medbp.cohort.checks.codes import check_codes
from medbp.cohort.checks.leaks import Finding, LeakTest
from medbp.cohort.checks.numbered import check_numbered, looks_numbered
from medbp.cohort.checks.problems import all_problems
from medbp.cohort.checks.roles import (
    holds_dates,
    holds_identifiers,
    holds_pairs,
    holds_partial_dates,
    labels_groups,
    named_as_follow_up,
    named_as_identifier,
    names_people,
)
from medbp.cohort.cohort import Cohort
from medbp.cohort.spec import Spec
from medbp.language import N_, _, joined
from medbp.tables.columns import Column
from medbp.tables.errors import InputError, listed, mentioned, quoted, spec_line, suggestion
from medbp.tables.files import MAX_CELLS
from medbp.tables.table import Table
from medbp.tables.words import fold


def check_role(spec: Spec, table: Table, name: str, is_input: bool) -> None:
    """An input or extra may play no second part, and may not hold dates."""
    position = table.position(name)
    place = "inputs" if is_input else "subgroups, batch, comparator and admission_inputs"
    for role, names, barred in (
        ("part of the outcome", spec.outcome_columns, is_input or name != spec.comparator),
        ("the patient identifier", [spec.patient], True),
        ("the batch or comparator", [spec.batch, spec.comparator], is_input),
    ):
        if barred and position in map(table.position, filter(None, names)):
            raise InputError(f"Column {quoted(name)} is {role}. Remove it from {place}.")
    if holds_dates(table, name):
        raise InputError(
            f"Column {quoted(name)} holds dates, which identify patients. Remove it from {place}, "
            "or replace it by an age, a duration or a label."
        )


def check_named_once(spec: Spec, table: Table) -> None:
    if spec.patient and table.position(spec.patient) in map(table.position, spec.outcome_columns):
        raise InputError(f"{quoted(spec.patient)} is both the patient and the outcome. Correct patient.")
    seen = set()
    for name in (name for name in spec.inputs if name in table):
        if table.position(name) in seen:
            raise InputError(f"Column {quoted(name)} is listed twice in inputs. Remove one.")
        seen.add(table.position(name))


def check_named_columns(spec: Spec, table: Table, inputs: Collection[str]) -> None:
    """A slip in these keys would otherwise do nothing, silently."""
    known = set(map(fold, inputs))
    for key, names in (("allow", spec.allow), ("categorical", spec.categorical)):
        for name in names:
            if fold(name) not in known and name not in table:
                advice = suggestion(name, [*inputs, *table.names]) or " Remove it."
                raise InputError(f"{key} names {quoted(name)}, which is not a column of {table.file}.{advice}")
    if spec.nursing and spec.nursing not in inputs:
        raise InputError(f"nursing = {quoted(spec.nursing)} is not an input. Choose from {listed(inputs)}.")


def privacy_finding(table: Table, name: str, column: Column, patients: int) -> Finding | None:
    """Why a column's values must not be printed, if they must not."""
    if column.origin != "column":
        return None
    if holds_partial_dates(table, name):
        return Finding(N_("{column} looks like dates, which identify patients."))
    if names_people(name, column):
        return Finding(N_("{column} seems to hold people's names or remarks, which the report would print."))
    named = named_as_identifier(name) and not labels_groups(table, name, patients)
    if named or holds_identifiers(table, name, column, patients):
        if not named and holds_pairs(table, name):
            return Finding(
                N_("{column} holds two numbers in a cell, such as 120/80, and each needs a column of its own.")
            )
        return Finding(N_("{column} looks like an identifier or free text."))
    return None


def input_finding(table: Table, name: str, column: Column, leak: LeakTest) -> Finding | None:
    """What is wrong with a column as an input, if anything."""
    finding = privacy_finding(table, name, column, leak.patients) or leak(column)
    followed = leak.targets.has_follow_up and column.origin == "column"
    if followed and not (finding and finding.refuse) and named_as_follow_up(name):
        return Finding(N_("{column} is named like something known only after follow-up."))
    return finding


def recurrence_leaks(recurrence: Cohort) -> dict[str, Finding]:
    """The inputs that give recurrence away, which they can do while saying little about death."""
    frame, found = recurrence.inputs, {}
    leak = LeakTest("survival", recurrence.y, recurrence.patients, frame.shape[1], recurrence.spec.outcome.horizon)
    for known in recurrence.schema.columns:
        values = pd.Categorical(frame[known.name]) if known.kind == "category" else frame[known.name].to_numpy(float)
        if (finding := leak(Column(known.kind, values))) and finding.refuse:
            found[known.name] = replace(finding, of_recurrence=True)
    return found


def check_inputs(
    spec: Spec, table: Table, columns: dict[str, Column], leak: LeakTest, flagged: dict[str, Finding] | None = None
) -> list[str]:
    """Refuse flagged inputs that the spec does not allow. Returns notes."""
    findings = {name: input_finding(table, name, column, leak) for name, column in columns.items()} | (flagged or {})
    numbers = {  # an input that has to go needs no further question
        name: np.asarray(column.values)
        for name, column in columns.items()
        if (column.kind, column.origin) == ("number", "column")
        and (not ((finding := findings[name]) and finding.refuse) or spec.allows(name))
    }
    notes = []
    with all_problems() as problems:
        with problems.noted():
            notes += _refuse_or_note(spec, findings, "inputs")
        with problems.noted():
            notes += check_numbered(spec, numbers, leak.patients)
        amounts = {name: values for name, values in numbers.items() if not looks_numbered(name, values, leak.patients)}
        notes += check_codes(table, amounts, spec)
    return notes


def check_printed_columns(spec: Spec, table: Table, pooled: dict[str, Column], patients: int) -> list[str]:
    """The same for the other columns whose levels the report prints, which must identify no one."""
    names = [*spec.subgroups, spec.comparator]
    checked = set(map(fold, spec.inputs + spec.admission_inputs))
    findings = {
        name: privacy_finding(table, name, pooled[name], patients)
        for name in names
        if name and fold(name) not in checked and not labels_groups(table, name, patients)
    }
    return _refuse_or_note(spec, findings, "subgroups or comparator")


def _refuse_or_note(spec: Spec, findings: dict[str, Finding | None], place: str) -> list[str]:
    refused, notes, weaker = {}, [], dict[Finding, list[str]]()
    for name, finding in findings.items():
        if finding and not finding.refuse:
            weaker.setdefault(finding, []).append(name)
        elif finding and spec.allows(name):
            notes.append(joined(finding.about(mentioned([name])), _("It was kept because the spec allows it.")))
        elif finding:
            refused[name] = f"Column {quoted(name)} {finding.reason}."
    if refused:
        raise InputError(
            "\n".join(list(refused.values())[:20])
            + f"\nRemove such a column from {place}. If the flag is mistaken, or you mean to use it anyway, keep it "
            f"with this line at the top of the spec; the report will say so:"
            f"\n  {spec_line('allow', [*spec.allow, *refused])}"
        )
    for finding, names in weaker.items():
        notes.append(finding.about(_("Each of {names}", names=mentioned(names)) if names[1:] else mentioned(names)))
    return notes


def check_width(table: Table, sources: Iterable[str]) -> None:
    """Refuse a model matrix too large to hold. `sources` names the table's column behind each of its columns."""
    widths = Counter(sources)
    if len(table) * widths.total() > MAX_CELLS:
        name, width = widths.most_common(1)[0]
        raise InputError(
            f"The {len(table):,} rows of {table.file} by {widths.total():,} model columns exceed the limit of "
            f"{MAX_CELLS:,} cells. The widest input is {quoted(name)}, whose categories or symptoms need {width:,} "
            "columns. Merge them into broader groups, remove that input, or use fewer rows."
        )


def check_variation(cohort: Cohort) -> None:
    if all(values.nunique() < 2 for _name, values in cohort.inputs.items()):
        raise InputError(f"No input varies between patients ({listed(cohort.inputs)}). Choose other inputs.")
