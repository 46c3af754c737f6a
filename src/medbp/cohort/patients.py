"""Which rows belong to one patient: by identifier or, without one, by looking like copies."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.cohort.checks.roles import PATIENT, words_of
from medbp.tables.errors import InputError, quoted
from medbp.tables.table import Distinct, Table, matches
from medbp.tables.words import fold

Codes = NDArray[np.int64]


def patient_columns(table: Table, names: Iterable[str], *, repeated_only: bool = False) -> Iterator[str]:
    """Those of `names` that seem to identify patients. Any with repeated values come first, as they decide folds."""
    unique = []
    for name in names:
        words = words_of(name)
        if not (PATIENT.search(words) or words == "patient") or table.names.count(name) > 1:
            continue
        patients = by_first_appearance(identifiers(table, name)).max() + 1
        if patients == len(table):
            unique.append(name)
        elif patients >= _fewest_patients(words, len(table)):
            yield name
    if not repeated_only:
        yield from unique


def _fewest_patients(words: str, rows: int) -> float:
    """Fewer values mean something else: "hospital id" may number the hospitals, and "patient" may be a yes or no."""
    if words.startswith(("hospital", "study")):
        return rows / 4
    if re.search(r"\b(hosp|study|case|sample|record)|^编号", words):
        return rows / 20
    return max(min(rows / 20, 20), 3 if words == "patient" else 0)


def rounded_by_excel(table: Table, name: str) -> bool:
    return bool(matches(table[name], r"^\d[.,]\d{1,6}E\+\d\d$").any())


def identifiers(table: Table, name: str) -> NDArray[np.object_]:
    """Comparable identifiers, None where missing. Leading zeros are ignored, as Excel drops them."""
    if rounded_by_excel(table, name):
        raise InputError(
            f"Excel has rounded the identifiers in column {quoted(name)} of {table.file} to a form such as "
            "1.1E+17, so patients cannot be told apart. Export the column again as text."
        )

    def identifier(text: str) -> str | None:
        word = fold(text)
        if word in table.missing_words or word in ("-", "无"):
            return None
        number = re.fullmatch(r"0*(\d+)(?:[.,]0{1,2})?", word)
        return number[1] if number else word

    return Distinct.of(table[name]).map(identifier, object)


def by_first_appearance(labels: NDArray[Any]) -> Codes:
    """Number the labels 0, 1, ... A row whose label is missing gets a number of its own."""
    codes = pd.factorize(labels)[0]
    groups: Codes = pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0].astype(np.int64)
    return groups


def value_codes(columns: Iterable[Any]) -> list[Codes]:
    """Each column as codes of its values, -1 for missing."""
    return [pd.factorize(values)[0] for values in columns]


def cell_codes(table: Table) -> Iterator[Codes]:
    """Each column as codes of its cells, -1 for an empty one."""
    for cells in map(Distinct.of, table.columns):
        yield np.where(cells.map(bool, bool), cells.codes, -1)


def row_patterns(columns: Iterable[Codes]) -> Codes:
    """Rows that are equal in every column share a code."""
    pattern = np.zeros(1, dtype=np.int64)
    for codes in columns:
        pattern, seen = pd.factorize(pattern * (int(codes.max()) + 2) + codes + 1)
        if len(seen) == len(pattern):
            break
    return pattern


def group_copies(table: Table, used: list[Codes]) -> Codes:
    """Group the rows that look like copies, judged by the study's columns and then by the whole row."""
    groups = _copies(used)
    if is_repeat(row_patterns(used)).sum() > is_repeat(groups).sum():
        other = _copies(list(cell_codes(table)))
        groups = np.where(np.bincount(groups)[groups] > np.bincount(other)[other], groups, -1 - other)
        groups = pd.factorize(groups)[0]
    return groups


def is_repeat(codes: Codes) -> NDArray[np.bool_]:
    return np.array(pd.Series(codes).duplicated())


def _copies(columns: list[Codes]) -> Codes:
    """Equal rows are copies only if chance cannot explain them: scores and yes/no items often coincide."""
    pattern = row_patterns(columns)
    counts = np.bincount(pattern)
    if counts.max() == 1:
        return pattern
    # If every count is a multiple of k, the whole table was repeated k times.
    times = int(np.gcd.reduce(counts)) if len(counts) >= 10 else 1
    counts, rows = counts // times, len(pattern) // times

    # How often each distinct row would occur if the columns were independent. An empty cell is no evidence.
    first = np.flatnonzero(~is_repeat(pattern))
    expected = np.full(len(first), float(rows))
    for codes in columns:
        share = np.bincount(codes + 1) / len(codes)
        share[0] = 1
        expected *= share[codes[first] + 1]

    # Chance repeats the common rows. Copying repeats the rare ones too.
    rare = np.argsort(expected, kind="stable")[: len(first) // 2]
    rate = np.clip(expected[rare], 1e-12, 50)
    by_chance = (1 - rate / np.expm1(rate)).sum()
    if (counts[rare] > 1).sum() >= max(0.2 * len(rare), 2 * by_chance + 5):
        copied = counts > 1
    else:
        copied = (counts > 1) & (expected * rows < 0.05)
        if copied.any():
            copied &= ~_has_neighbour([codes[first] for codes in columns])
    part = np.where(copied[pattern], 0, pd.Series(pattern).groupby(pattern).cumcount() // times)
    return row_patterns([pattern, part])


def _has_neighbour(columns: list[Codes]) -> NDArray[np.bool_]:
    """Whether another row differs in one column only: the mark of a popular, correlated profile."""
    weights = np.random.default_rng(0).integers(1, 2**62, len(columns))
    total = sum((codes * weight for codes, weight in zip(columns, weights, strict=True)), np.zeros_like(columns[0]))
    found = np.zeros(len(total), dtype=bool)
    for codes, weight in zip(columns, weights, strict=True):
        found |= pd.Series(total - codes * weight).duplicated(keep=False).to_numpy()
    return found
