"""`medbp init`: a commented spec drafted from a table."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from medbp.cohort.checks.guards import input_finding, privacy_finding
from medbp.cohort.checks.leaks import LeakTest
from medbp.cohort.checks.roles import date_columns, named_as_identifier, words_of
from medbp.cohort.drafting.candidates import Candidates
from medbp.cohort.drafting.guesses import Guesser, Key
from medbp.cohort.outcomes.times import read_duration
from medbp.cohort.patients import by_first_appearance, identifiers, patient_columns, rounded_by_excel
from medbp.cohort.privacy import count_patients
from medbp.cohort.spec import Kind, Outcome, kind_of
from medbp.tables.columns import read_categories, read_column
from medbp.tables.errors import InputError, printable, toml
from medbp.tables.formats import open_table
from medbp.tables.keys import Reading
from medbp.tables.table import Mask, Table, matches
from medbp.tables.workbook import SeveralSheets

_COLUMN_KEYS = ("column", "time", "start", "end", "event_date", "event")


def draft_spec(study: str, table: str | Path, output: str | Path, **options: Any) -> None:
    """Write a draft to `output`, which must not exist. `options` are reading keys, such as sheet."""
    kind = kind_of(study)
    path, output = Path(table), Path(output)
    if output.exists():
        raise InputError(f"{output} exists already and was left as it is. Choose another name, or delete it.")
    stated = {key: value for key, value in options.items() if value is not None}
    keys = [Key("study", study), Key("table", _relative(path, output), "relative to this file")]
    keys += [Key(key, value) for key, value in stated.items()]
    try:
        cells = open_table(path, Reading.checked(stated))
    except SeveralSheets as error:
        cells = open_table(path, Reading.checked(stated | {"sheet": error.largest}))
        keys.append(Key("sheet", error.largest, "CHECK: the largest of several filled sheets"))
    text = "\n".join(_draft(cells, kind, keys)) + "\n"
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("x", encoding="utf-8") as file:
        file.write(text)


def _draft(table: Table, kind: Kind, keys: list[Key]) -> list[str]:
    left_out = dict.fromkeys(
        pd.Index(table.names)[pd.Index(table.names).duplicated()], "shares its name with another column"
    )
    names = [name for name in table.names if name not in left_out]
    dates = date_columns(table, names)
    left_out |= dict.fromkeys(dates, "holds dates")
    columns, doubtful = {}, set()
    for name in (name for name in names if name not in left_out):
        try:
            columns[name] = read_column(table, name)
        except InputError:
            columns[name] = read_categories(table, name)
            doubtful.add(name)

    patient = next(patient_columns(table, (name for name in names if not rounded_by_excel(table, name))), None)
    groups = by_first_appearance(identifiers(table, patient)) if patient else np.arange(len(table))
    patients = count_patients(groups)
    plain = {
        name: column
        for name, column in columns.items()
        if name != patient and not privacy_finding(table, name, column, patients)
    }
    guesser = Guesser(Candidates(table, plain, dates, groups))
    outcome, recurrence = guesser.outcome(kind), guesser.recurrence() if kind == "survival" else []
    used = {patient} | {key.value for key in outcome + recurrence if key.name in _COLUMN_KEYS}
    symptoms = _symptom_list(table, names) if kind == "diagnosis" else None
    used.add(symptoms)
    rows, leak = _leak_test(table, kind, len(columns), outcome)
    known = table.keep(rows)
    inputs = []
    for name, column in columns.items():
        if name in used:
            continue
        finding = input_finding(known, name, replace(column, values=column.values[rows]), leak)
        if name in doubtful and not named_as_identifier(name):
            inputs.append(f"    {toml(name)},  # CHECK: not all plain numbers; medbp check will say why")
        elif finding and finding.refuse:
            left_out[name] = finding.reason
        elif pd.Series(column.values).nunique() < 2:
            ticked = 0 < pd.isna(column.values).mean() < 1
            left_out[name] = "has one value; if empty means no, fill it in" if ticked else "does not vary"
        else:
            inputs.append(f"    {toml(name)},  # {column.kind}")

    hint = "rows of one patient stay in one fold"
    lines = [
        "# A draft. Read it, fill in each line marked TO DO and remove its #, then run medbp check on it.",
        *map(_line, keys),
        _line(Key("patient", patient, hint)) if patient else f'# patient = ""  # optional; {hint}',
        "",
        "# Keep only what is known at the moment of prediction, and no column that you name under [outcome].",
        "inputs = [",
        *inputs,
        *(f"    # {toml(name)},  # left out: {reason}" for name, reason in left_out.items() if name not in used),
        "]",
        "# categorical = []  # inputs whose numbers are codes, not amounts",
        "# missing = {}  # a column's own codes for a missing value, as in { size = [999] }",
        "# allow = []  # inputs to keep although medbp check flags them",
        "# subgroups = []  # columns by which to report performance",
        "",
        "[outcome]",
        *map(_line, outcome),
    ]
    if symptoms:
        lines += ["", "[symptoms]", _line(Key("column", symptoms, "each symptom in it becomes a yes/no input"))]
        lines.append('# synonyms = { "fatigue" = ["tiredness", "weariness"] }')
    if recurrence:
        lines += ["", "# Remove the # signs to study recurrence too.", "# [recurrence]"]
        lines += ["# " + _line(key).removeprefix("# ").replace("TO DO: ", "", 1) for key in recurrence]
    return lines


def _symptom_list(table: Table, names: list[str]) -> str | None:
    named = [name for name in names if re.search("symptom|症状", words_of(name))]
    return next((name for name in named if matches(table[name], r"\pL ?[、,，;；|]").mean() > 0.2), None)


def _leak_test(table: Table, kind: Kind, inputs: int, outcome: list[Key]) -> tuple[Mask, LeakTest]:
    """A test against as much of the outcome as is settled, and the rows that have it."""
    settled = {key.name: key.value for key in outcome if key.value}
    time, label = np.zeros(len(table)), np.zeros(len(table))
    if kind != "diagnosis" and (settled.keys() & {"column", "time"} or settled.keys() >= {"start", "end"}):
        with suppress(InputError):
            time = read_duration(table, Outcome.model_validate(settled))
    if status := settled.get("event") or (kind == "diagnosis" and settled.get("column")):
        values = pd.Series(read_categories(table, str(status)).values)
        label = np.where(values.isna(), np.nan, values == settled.get("event_value", values.mode()[0]))
    rows = ~np.isnan(time + label)
    if not rows.any():
        raise InputError(f"No row of {table.file} has an outcome. Check the file.")
    y = {"diagnosis": label, "pathway": time, "survival": np.column_stack([time, label])}[kind]
    horizon = float(settled.get("horizon", 0)) if "event_value" in settled else None
    return rows, LeakTest(kind, y[rows], int(rows.sum()), inputs, horizon)


def _line(key: Key) -> str:
    if key.value is None:
        lines = [f'# {key.name} = ""  # TO DO: {key.comment}', *(f"#     {text}" for text in key.candidates)]
        return "\n".join(map(printable, lines))
    return f"{key.name} = {toml(key.value)}" + (f"  # {printable(key.comment)}" if key.comment else "")


def _relative(path: Path, output: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), output.resolve().parent)).as_posix()
    except ValueError:  # on another Windows drive
        return path.resolve().as_posix()
