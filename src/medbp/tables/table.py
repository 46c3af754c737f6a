"""A table as it was written: every cell is text, and no value has been interpreted."""

import datetime
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from medbp.tables.errors import InputError, listed, quoted, suggestion
from medbp.tables.keys import EVERY_COLUMN, Reading
from medbp.tables.words import MISSING, fold

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, repr=False, eq=False)
class Distinct:
    """A column as its distinct texts, so that each is parsed once."""

    texts: list[str]
    codes: NDArray[np.intp]

    @classmethod
    def of(cls, cells: pa.Array) -> Self:
        encoded = cells.dictionary_encode()
        return cls(encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.intp))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.texts))

    def map(self, parse: Callable[[str], Any], dtype: Any) -> NDArray[Any]:
        """`parse` of every cell."""
        return np.array([parse(text) for text in self.texts], dtype=dtype)[self.codes]


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    file: str
    names: list[str]
    columns: list[pa.Array]  # strings; "" is an empty cell
    rows: NDArray[np.int64]  # each row's number in the file, for messages
    reading: Reading
    separator: str | None = None  # None for formats that store numbers as numbers
    remarks: list[str] = field(default_factory=list)
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)  # column -> stored code -> label
    percentages: frozenset[str] = frozenset()  # the columns in which Excel shows 0.3 as 30%
    cache: dict[str, Any] = field(default_factory=dict)  # what the whole file has shown, worked out once

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            positions.setdefault(fold(name), []).append(position)
        return positions

    def items(self) -> Iterator[tuple[str, pa.Array]]:
        """Each column's name and cells, as written."""
        return zip(self.names, self.columns, strict=True)

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._positions

    def position(self, name: str) -> int:
        """Find a column. Case, width and spacing matter only where they tell two columns apart."""
        found = self._positions.get(fold(name), [])
        found = [position for position in found if self.names[position] == name] or found
        if not found:
            advice = suggestion(name, self.names) or f" It has {listed(self.names, 12)}."
            raise InputError(f"{self.file} has no column {quoted(name)}.{advice}")
        if len(found) > 1:
            raise InputError(f"{self.file} has {len(found)} columns named {quoted(name)}. Rename all but one.")
        return found[0]

    def __getitem__(self, name: str) -> pa.Array:
        """A column's cells, emptied of the codes that `missing` lists for this column."""
        position = self.position(name)
        if position not in self._own_missing:
            return self.columns[position]
        if position not in self._emptied:
            cells, codes = self.columns[position], set(map(_code, self._own_missing[position]))
            coded = pa.array([text for text in cells.unique().to_pylist() if _code(text) in codes], pa.string())
            self._emptied[position] = pc.if_else(pc.is_in(cells, coded), "", cells)
        return self._emptied[position]

    def as_written(self, name: str) -> pa.Array:
        """A column's cells, with those codes still in them."""
        return self.columns[self.position(name)]

    def is_own_code(self, name: str, text: str) -> bool:
        """Whether `missing` lists a value for this column."""
        codes = self._own_missing.get(self.position(name))
        return codes is not None and _code(text) in map(_code, codes)

    @cached_property
    def _emptied(self) -> dict[int, pa.Array]:
        return {}

    @cached_property
    def _own_missing(self) -> dict[int, list[str]]:
        """The codes of each column that has its own, with the value labels that have taken their place."""
        found: dict[int, list[str]] = {}
        for name, codes in self.reading.missing_by_column.items():
            if name in self:
                found.setdefault(self.position(name), []).extend(codes)
        for name, labels in self.value_labels.items():
            codes = [*self.reading.missing_by_column.get(EVERY_COLUMN, []), *found.get(self.position(name), [])]
            if named := [labels[code] for code in codes if code in labels]:
                found.setdefault(self.position(name), []).extend(named)
        return found

    def labels(self, name: str) -> dict[str, str]:
        """A column's value labels, by their stored codes."""
        return self.value_labels.get(self.names[self.position(name)], {})

    def missing_codes(self, name: str) -> list[str]:
        """All that the spec lists as missing in a column."""
        return self.reading.missing_by_column.get(EVERY_COLUMN, []) + self._own_missing.get(self.position(name), [])

    def check_missing(self, elsewhere: Collection[str] = ()) -> None:
        """Refuse a column of `missing` that is neither here nor `elsewhere`: a slip would leave its codes in."""
        for name in self.reading.missing_by_column:
            if name != EVERY_COLUMN and name not in self and fold(name) not in map(fold, elsewhere):
                raise InputError(
                    f"missing names the column {quoted(name)}, which {self.file} lacks."
                    + (suggestion(name, self.names) or " Correct the name, or remove it.")
                )

    def keep(self, wanted: NDArray[np.bool_]) -> Self:
        if wanted.all():
            return self
        mask = pa.array(wanted)
        return replace(self, columns=[cells.filter(mask) for cells in self.columns], rows=self.rows[wanted])

    @cached_property
    def missing_words(self) -> set[str]:
        return MISSING | {fold(word) for word in self.reading.missing_by_column.get(EVERY_COLUMN, [])}

    def is_missing(self, text: str) -> bool:
        return fold(text) in self.missing_words

    def cell(self, name: str, text: str) -> str:
        """Where a value first occurs, to open a message."""
        row = self.rows[pc.index(self[name], text).as_py()]
        return f"Column {quoted(name)} of {self.file} has {quoted(text)} in row {row}"

    def which_rows(self, wrong: Mask) -> str:
        """How many rows are at fault, and the first, for a message."""
        return f"{wrong.sum():,} row(s) of {self.file}, first in row {self.rows[wrong][0]}"

    def to_frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowStringArray, self.columns))))
        return frame.set_axis(self.names, axis=1)


def _code(text: str) -> str:
    """One key for 999, 999.0 and 999,00, and for a date with or without its time of day."""
    return re.sub(r"(?<=\d)(?:[.,]0{1,2}|[ t]0?0:00(?::00[.0]*)?)$", "", fold(text))


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Which cells a regular expression finds something in."""
    return np.asarray(pc.match_substring_regex(cells, pattern))


def text_of(cell: Any) -> str:
    """A stored value as a person would type it."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, datetime.timedelta):
        return f"{text_of(cell / datetime.timedelta(days=1))} days"
    return str(cell)


def texts_of(cells: Collection[Any]) -> pa.Array:
    return pa.array([text_of(cell) for cell in cells], pa.string())
