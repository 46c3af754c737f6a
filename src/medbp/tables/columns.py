"""Decide what a column holds (numbers, yes or no, or categories) and read it so."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.language import _
from medbp.tables.decimals import Mark
from medbp.tables.labels import is_amount
from medbp.tables.numbers import read_numbers
from medbp.tables.table import Distinct, Table
from medbp.tables.words import as_displayed, category_key, commonest, fold, natural_order, yes_or_no

ColumnKind = Literal["number", "yes/no", "category"]
Origin = Literal["column", "symptoms", "orders"]


@dataclass(frozen=True, repr=False, eq=False)
class Column:
    kind: ColumnKind
    values: NDArray[np.float64] | pd.Categorical
    remarks: list[str] = field(default_factory=list)
    decimal: Mark | None = None  # how values such as 1,234 were settled
    signs: bool = False  # "-" is a negative result here, not an empty cell
    origin: Origin = "column"
    unit: str | None = None  # as written in the cells


def read_column(table: Table, name: str, *, categorical: bool = False) -> Column:
    """Type a column by its values. Stray text among numbers is refused, never a reason to retype them."""
    if categorical:
        return read_categories(table, name)
    amount = is_amount(table, name)
    numbers = read_numbers(table, name, by_code=amount)
    present = numbers.values[~np.isnan(numbers.values)]
    if numbers.unread and not (amount and len(np.unique(present)) > 1):
        cells = Distinct.of(table[name])
        signs = has_signs(cells)
        words = [text for text in cells.texts if not is_blank(table, text, signs)]
        if all(yes_or_no(text) is not None for text in words):
            answers = cells.map(lambda text: None if is_blank(table, text, signs) else yes_or_no(text), float)
            return Column("yes/no", answers, signs=signs)
        exact = len(present) - numbers.bounds - numbers.units.total()
        few_numbers = len(np.unique(present)) <= 10 and numbers.unread.total() >= 0.25 * exact
        stages = all(re.fullmatch(r"[0-4][abc]?", category_key(text)) for text in words)
        if few_numbers or stages or table.labels(name) or len(present) < 0.05 * numbers.unread.total():
            column = read_categories(table, name)
            if exact > 0 and not stages:
                column.remarks.append(_("Numbers and words are mixed, so all were read as categories."))
            return column
    elif len(present) and numbers.bounds == len(present):  # bands, such as <60 and ≥60
        return read_categories(table, name)
    values = numbers.require(", or list the column under categorical")
    binary = len(present) > 0 and np.isin(present, (0, 1)).all()
    return Column("yes/no" if binary else "number", values, numbers.remarks, numbers.mark, unit=numbers.unit)


def has_signs(cells: Distinct) -> bool:
    return any(re.fullmatch(r"\(?\d?\++\)?|±", fold(text)) for text in cells.texts[:1000])


def is_blank(table: Table, text: str, signs: bool) -> bool:
    word = fold(text)
    return word in table.missing_words or (word == "-" and not signs)


def read_categories(table: Table, name: str) -> Column:
    """Spellings of one category are merged under the commonest."""
    cells = Distinct.of(table[name])
    signs = has_signs(cells)
    keys = [None if is_blank(table, text, signs) else category_key(text) for text in cells.texts]
    spellings: dict[str, Counter[str]] = {}
    for key, text, count in zip(keys, cells.texts, cells.counts, strict=True):
        if key is not None:
            spellings.setdefault(key, Counter())[as_displayed(text)] += count
    shown = {key: commonest(seen) for key, seen in spellings.items()}
    place = {key: code for code, key in enumerate(sorted(shown, key=lambda key: natural_order(shown[key])))}
    codes = np.array([-1 if key is None else place[key] for key in keys], dtype=np.int64)[cells.codes]
    merged = sum(len(seen) - 1 for seen in spellings.values())
    remarks = [_("{count:,} variant spelling(s) of a category were merged.", count=merged)] if merged else []
    if not signs and any(fold(text) == "-" for text in cells.texts):
        remarks.append(_('"-" was read as missing, not as negative.'))
    values = pd.Categorical.from_codes(codes, pd.Index([shown[key] for key in place], dtype=object))
    return Column("category", values, remarks, signs=signs)
