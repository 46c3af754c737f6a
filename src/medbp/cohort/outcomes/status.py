"""Read a diagnosis or a status. Every value has a stated meaning, but for the second of two."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from medbp.cohort.checks.problems import Problems
from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.cohort.spec import Outcome
from medbp.language import _
from medbp.tables.columns import has_signs, is_blank
from medbp.tables.errors import InputError, listed, quoted, spec_line
from medbp.tables.table import Distinct, Table
from medbp.tables.words import as_displayed, category_key, commonest, fold, natural_order, yes_or_no

CENSORED, EVENT, COMPETING = 0, 1, 2  # a control is 0, and a case 1
MOST_VALUES = 50
_DIAGNOSIS = {"negative": "a control", "positive": "the disease"}  # each key and its meaning, in the order of the codes
_SURVIVAL = {"censored_value": "no event so far", "event_value": "the event", "competing_value": "a competing event"}


@dataclass(frozen=True, repr=False)
class Status:
    codes: NDArray[np.float64]  # NaN where unknown
    names: list[str]  # of each code


@dataclass(frozen=True, repr=False)
class _Value:
    """One value of the column, in all its spellings."""

    texts: Counter[str]
    blank: bool  # missing, unless the spec gives it a meaning

    @property
    def name(self) -> str:
        return as_displayed(commonest(self.texts))

    @property
    def rows(self) -> int:
        return self.texts.total()


def read_status(table: Table, keys: Outcome, section: str, problems: Problems) -> Status:
    """A value without a meaning is added to `problems`."""
    name, roles = (str(keys.event), _SURVIVAL) if keys.event else (str(keys.column), _DIAGNOSIS)
    cells = Distinct.of(table.as_written(name))
    signs, labels = has_signs(cells), table.labels(name)
    blank = [is_blank(table, text, signs) or table.is_own_code(name, text) for text in cells.texts]
    yes_no = all(yes_or_no(text) is not None for text, empty in zip(cells.texts, blank, strict=True) if not empty)

    def key_of(text: str) -> str:
        answer = yes_or_no(text) if yes_no and (signs or text != "-") else None
        return category_key(text) if answer is None else str(answer)

    values: dict[str, _Value] = {}
    for text, count, empty in zip(cells.texts, cells.counts, blank, strict=True):
        values.setdefault(key_of(text), _Value(Counter(), empty)).texts[text] += int(count)
    filled = [key for key, value in values.items() if not value.blank]
    if len(filled) > MOST_VALUES:
        raise InputError(
            f"Column {quoted(name)} has {len(filled):,} values, so it is no status. Name another, or add a column "
            "that says in a word or code what happened to each patient."
        )

    codes: dict[str, int] = {}
    for code, role in enumerate(roles):
        for word in getattr(keys, role):
            if codes.setdefault(key_of(labels.get(word, word)), code) != code:
                raise InputError(f"[{section}] gives {quoted(word)} two meanings. Keep it in one of {listed(roles)}.")
    missing = {key_of(labels.get(word, word)): word for word in table.missing_codes(name)}
    if twice := [word for key, word in missing.items() if key in codes and key in values]:
        raise InputError(f"The spec lists {listed(twice)} under missing and in [{section}]. Keep it in one.")

    questions = _Questions(table, name, keys, section, roles)
    if not any(codes.get(key) == EVENT for key in values):
        raise InputError(questions.no_event([values[key] for key in filled]))
    unstated = [key for key in filled if key not in codes]
    if len(codes) == 1 and len(unstated) == 1:
        codes[unstated.pop()] = CENSORED
    if unstated:
        unstated.sort(key=lambda key: -values[key].rows)
        problems.add(questions.unstated([values[key] for key in unstated]))
        if CENSORED not in codes.values():
            codes[unstated[0]] = CENSORED  # as the message proposes, so that the later checks have two classes
    elif not any(codes.get(key) == CENSORED for key in values):
        if empty_cells := [value for key, value in values.items() if key not in codes and key not in missing]:
            raise InputError(questions.only_empty_cells(empty_cells))
        if not keys.event:
            raise InputError(f"Column {quoted(name)} of {table.file} has one class only. Add patients without it.")

    def label(code: int, role: str) -> str:
        names = [
            value.name for key, value in values.items() if codes.get(key) == code and value.rows >= FEWEST_PATIENTS
        ]
        words = sorted(names, key=natural_order) or getattr(keys, role)
        return _(" or ").join(word or _("empty") for word in words) or _("other")

    return Status(
        cells.map(lambda text: codes.get(key_of(text), np.nan), float),
        [label(code, role) for code, role in enumerate(roles)],
    )


@dataclass(frozen=True, repr=False)
class _Questions:
    """What only the user can say about a column's values, each with the lines that would answer it."""

    table: Table
    name: str
    keys: Outcome
    section: str
    roles: dict[str, str]

    def no_event(self, values: list[_Value]) -> str:
        role = list(self.roles)[EVENT]
        common = [value for value in values if value.rows >= FEWEST_PATIENTS]
        lines = [self._line(role, [value], []) for value in common[:8]]
        return (
            f"{role} = {listed(getattr(self.keys, role))} does not occur in column {quoted(self.name)} of "
            f"{self.table.file}. "
            + (f"Its common values are {_counted(common)}. Under [{self.section}], write:\n" if common else "")
            + ("\n".join(lines) or "It has no common value, so name another column.")
        )

    def unstated(self, values: list[_Value]) -> str:
        """The commonest value comes first."""
        none = next(iter(self.roles))
        stated = {role: list(getattr(self.keys, role)) for role in self.roles}
        lines = [
            f"Column {quoted(self.name)} of {self.table.file} has values to which the spec gives no meaning: "
            f"{_counted(values)}. List each value in one of these lines, and put it in place of any line with the "
            f"same key. They go under [{self.section}], but missing goes at the top."
        ]
        if not stated[none]:
            lines.append(self._line(none, values[:1], []))
            stated[none], values = [values[0].name], values[1:]
        if values:
            lines += [*(self._line(role, values, stated[role]) for role in self.roles), self._missing(values)]
        return "\n".join(lines)

    def only_empty_cells(self, values: list[_Value]) -> str:
        none = next(iter(self.roles))
        lines = [
            f"Column {quoted(self.name)} of {self.table.file} has one class only, beside cells that are empty or "
            f"missing: {_counted(values)}. To leave those out would keep only patients with the outcome. Say what "
            f"they mean, under [{self.section}]; missing goes at the top.",
            self._line(none, values, getattr(self.keys, none)),
        ]
        return "\n".join(lines + [self._missing(values)] * bool(self.keys.event))

    def _line(self, role: str, values: list[_Value], stated: list[str]) -> str:
        names = [value.name for value in values]
        return f"  {spec_line(role, stated + names)}  # if {listed(names, 3)} means {self.roles[role]}"

    def _missing(self, values: list[_Value]) -> str:
        texts = {fold(text): text.strip() for value in values for text in value.texts}
        line = self.table.reading.missing_line({self.name: texts.values()})
        return f"  {line}  # if {listed([value.name for value in values], 3)} means that it is not known"


def _counted(values: list[_Value]) -> str:
    return ", ".join(f"{quoted(value.name)} in {value.rows:,} row(s)" for value in values)
