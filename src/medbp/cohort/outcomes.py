"""Read what is to be predicted: a diagnosis, a length of stay, or a time and an event."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from medbp.cohort.columns import FEWEST_PATIENTS, read_categories
from medbp.cohort.dates import read_dates
from medbp.cohort.errors import InputError, listed, quoted
from medbp.cohort.numbers import read_numbers
from medbp.cohort.spec import DAYS_IN, Outcome, Spec
from medbp.cohort.table import Table
from medbp.cohort.words import meaning, truth

Floats = NDArray[np.float64]


@dataclass(frozen=True, repr=False)
class Outcomes:
    """The outcomes of every row of a table, and the rows that each exclusion would remove."""

    y: Floats
    exclusions: dict[str, NDArray[np.bool_]]
    recurrence: Floats | None = None
    classes: tuple[str, str] | None = None
    notes: list[str] = field(default_factory=list)


def read_outcomes(table: Table, spec: Spec) -> Outcomes:
    outcome, notes = spec.outcome, list[str]()
    if spec.kind == "diagnosis":
        y, classes = _indicator(table, str(outcome.column), outcome.positive, "positive", notes)
        return Outcomes(y, {"Outcome missing": np.isnan(y)}, classes=classes, notes=notes)
    if spec.kind == "pathway":
        y = _duration(table, outcome, notes)
        return Outcomes(
            y, {"Length of stay missing": np.isnan(y), "Length of stay of zero": y == 0}, notes=notes
        )

    y = _survival(table, outcome, notes)
    exclusions = {
        "Follow-up time or status missing": np.isnan(y).any(axis=1),
        "No follow-up (time 0)": y[:, 0] == 0,
    }
    if spec.recurrence is None:
        return Outcomes(y, exclusions, notes=notes)
    recurrence = _survival(table, spec.recurrence, notes)
    followed = y[:, 0] * (DAYS_IN[str(outcome.unit)] / DAYS_IN[str(spec.recurrence.unit)])
    # The time of recurrence is usually left empty when there was none.
    free = np.isnan(recurrence[:, 0]) & (recurrence[:, 1] == 0)
    if free.any():
        recurrence[free, 0] = followed[free]
        notes.append(
            f"{free.sum():,} row(s) with no recurrence and no time for it are censored at last follow-up."
        )
    rounding = 1e-9 if outcome.unit == spec.recurrence.unit else 0.02
    late = (recurrence[:, 0] > followed * (1 + rounding)) & (recurrence[:, 1] == 1) & (y[:, 1] == 1)
    if late.any():
        raise InputError(
            f"Column {quoted(spec.recurrence.time or spec.recurrence.end)} puts recurrence after death in "
            f"{_rows(table, late)}. Correct the times, and check the unit of each."
        )
    exclusions["Recurrence time or status missing"] = np.isnan(recurrence).any(axis=1)
    exclusions["No follow-up for recurrence (time 0)"] = recurrence[:, 0] == 0
    return Outcomes(y, exclusions, recurrence, notes=notes)


def _rows(table: Table, wrong: NDArray[np.bool_]) -> str:
    return f"{wrong.sum():,} row(s) of {table.file}, first in row {table.rows[wrong][0]}"


def _survival(table: Table, outcome: Outcome, notes: list[str]) -> Floats:
    event, _ = _indicator(table, str(outcome.event), outcome.event_value, "event_value", notes)
    return np.column_stack([_duration(table, outcome, notes), event])


def _duration(table: Table, outcome: Outcome, notes: list[str]) -> Floats:
    unit = outcome.unit or "days"
    if outcome.start and outcome.end:
        start, end = read_dates(table, [outcome.start, outcome.end])
        days = (end.require(table, outcome.end) - start.require(table, outcome.start)) / np.timedelta64(
            1, "D"
        )
        times: Floats = days / DAYS_IN[unit]
        problem = f"Column {quoted(outcome.end)} is earlier than {quoted(outcome.start)}"
    else:
        name = str(outcome.time or outcome.column)
        numbers = read_numbers(table, name)
        times = numbers.require(table, name)
        if other := numbers.units.keys() & DAYS_IN.keys() - {unit}:
            raise InputError(f"Column {quoted(name)} has values in {other.pop()}, not {unit}. Correct unit.")
        if numbers.bounds:
            notes.append(
                f"{quoted(name)}: {numbers.bounds:,} time(s) with < or > were read as the limit itself."
            )
        problem = f"Column {quoted(name)} has a negative time"
    if (times < 0).any():
        raise InputError(f"{problem} in {_rows(table, times < 0)}. Correct those cells, or empty them.")
    return times


def _indicator(
    table: Table, name: str, stated: list[str], key: str, notes: list[str]
) -> tuple[Floats, tuple[str, str]]:
    """1 where the column has a stated value and 0 where it has another, with a name for each class."""
    values = read_categories(table, name).values
    levels, codes = list(values.categories), values.codes  # type: ignore[union-attr]
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    common = [level for level, count in zip(levels, counts, strict=True) if count >= FEWEST_PATIENTS]
    if len(levels) > 20:
        raise InputError(
            f"Column {quoted(name)} has {len(levels):,} values, so it is no status. Name another."
        )

    labels = table.codes.get(table.names[table.position(name)], {})
    yes_no = all(truth(level) is not None for level in levels)
    positive = np.zeros(len(levels), dtype=bool)
    for value in stated:
        label = labels.get(value, value)
        same = [
            meaning(level) == meaning(label) or (yes_no and truth(level) == truth(label)) for level in levels
        ]
        if not any(same):
            found = f"Its common values are {listed(common)}" if common else "It has no common value"
            raise InputError(
                f"{key} = {quoted(value)} does not occur in column {quoted(name)} of {table.file}. "
                f"{found}. Set {key} to the value as it is written there."
            )
        positive |= same
    if positive.all():
        raise InputError(
            f"Column {quoted(name)} of {table.file} has one class only. The study needs patients with and without "
            "the outcome; if an empty cell means no, fill it in."
        )

    others = [level for level, chosen in zip(levels, positive, strict=True) if not chosen]
    _refuse_misspelling(table, name, key, [level for level in levels if level not in others], others)
    if len(others) > 1 and not yes_no:
        named = [level for level in others if level in common]
        notes.append(
            f"{quoted(name)} has {len(others)} values besides {key}"
            + (f" ({listed(named)})" if named else "")
            + "; all of them count as not having the outcome."
        )
    chosen = [level for level in levels if level not in others and level in common]
    negative = others[0] if len(others) == 1 and others[0] in common else "other"
    return np.append(positive, np.nan)[codes], (negative, " or ".join(chosen or stated))


def _refuse_misspelling(table: Table, name: str, key: str, chosen: list[str], others: list[str]) -> None:
    """A third value such as "died" beside "dead" would silently count as no event."""
    if len(others) < 2:
        return
    deaths = {"dead", "died", "death", "deceased", "死亡", "死", "已故", "去世", "已死亡"}
    for other in others:
        word = meaning(other)
        for level in chosen:
            alike = len(word) > 3 and SequenceMatcher(None, word, meaning(level)).ratio() >= 0.85
            negated = re.match(r"(non?|not|un|pre)\b|non|un", word) or re.search(r"\d", word)
            if (
                (alike and not negated)
                or {word, meaning(level)} <= deaths
                or truth(other) == truth(level) == 1
            ):
                raise InputError(
                    f"Column {quoted(name)} of {table.file} has {quoted(other)} as well as {quoted(level)}. If they "
                    f"mean the same, set {key} = [{listed([*chosen, other])}]; if not, rename one."
                )
