"""Numbers as people type them: 15,9 and 1 234.5, <0.5, 65岁 and full-width digits."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from medbp.language import N_, _
from medbp.tables.decimals import Mark, ambiguous_pattern, decimal_mark, looks_grouped, points_may_group
from medbp.tables.errors import InputError, listed, quoted
from medbp.tables.labels import labelled_amounts
from medbp.tables.table import Distinct, Table, matches
from medbp.tables.words import fold

LARGEST = 1e30  # anything larger is a code or a slip, and would overflow when squared and summed
_PLAIN = r"^-?[0-9]+([.,][0-9]+)?([eE][+-]?[0-9]+)?$"
_TYPED = re.compile(
    r"(?P<bound>[<>]=?|[≤≥≦≧~≈]|约|小于|大于)? ?[$€£¥]? ?(?P<sign>[+-]?)"
    r"(?P<digits>[0-9]{1,3}(?:[ '][0-9]{3})+(?:[.,][0-9]+)?|[0-9][0-9.,]*|[.,][0-9]+)"
    r"(?P<power>e[+-]?[0-9]+)? ?"
    r"(?P<unit>(?:[x×*] ?10\^?[0-9]+)?(?:[%‰°/€$£]|[^\W\d_])[^\s\d]{0,11}?(?:[23]|1\.73 ?m2)?(?: old)?)?"
    r" ?[↑↓*]?"
)
# 85+ years and 90 or older. Up to 4+ is a grade.
_OPEN_END = re.compile(r"(?<=\d)(?:(?<=\d\d)|(?<=[5-9])) ?\+| (?:or|and) (?:older|over|more|above)$|及?以[上下]$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:(?:\1\d{3})+|(?:\1\d{3})*(?!\1)[.,]\d+)")
_AGE = ("age", "年龄")
_UNITS = {
    **dict.fromkeys(("岁", "周岁", "年", "y", "yr", "yrs", "yo", "year", "years old"), "years"),
    **dict.fromkeys(("月", "个月", "mo", "mos", "month"), "months"),
    **dict.fromkeys(("周", "w", "wk", "wks", "week"), "weeks"),
    **dict.fromkeys(("天", "日", "d", "day"), "days"),
}


@dataclass(repr=False)
class Numbers:
    """A column read as numbers, with a tally of the cells that were not plain ones."""

    table: Table
    name: str
    values: NDArray[np.float64]
    unread: Counter[str] = field(default_factory=Counter)
    units: Counter[str] = field(default_factory=Counter)
    with_unit: list[float] = field(default_factory=list)
    bounds: int = 0
    missing_words: int = 0
    mark: Mark | None = None  # set if values such as 1,234 had to be settled
    usual_unit: str | None = None  # the training table's; a cell in another unit is left unread
    other_unit: list[str] = field(default_factory=list)
    labelled: dict[str, float] = field(default_factory=dict)  # the amounts behind value labels

    @property
    def unit(self) -> str | None:
        """The unit in the cells. An age without one is in years."""
        return next(iter(self.units), "years" if fold(self.name) in _AGE else None)

    @property
    def remarks(self) -> list[str]:
        tallies = (
            (self.bounds, N_("{count:,} value(s) with a sign such as < or > were read as the limit itself.")),
            (self.units.total(), N_("{count:,} value(s) were written with a unit, and only the number was read.")),
            (self.missing_words, N_("{count:,} cell(s) held a word or code for missing, and were read as missing.")),
        )
        return [_(sentence, count=count) for count, sentence in tallies if count]

    def require(self, advice: str = "") -> NDArray[np.float64]:
        """The values, unless a cell is not a number or the cells differ in unit."""
        if self.unread:
            text = next(iter(self.unread))
            # A cell with a digit in it most likely holds a true value, which `missing` would erase.
            words = [word.strip() for word, _count in self.unread.most_common() if not re.search(r"\d", word)][:8]
            line = self.table.reading.missing_line({self.name: words})
            raise InputError(
                f"{self.table.cell(self.name, text)}, which is not a number ({self.unread.total():,} such "
                f"cell(s)). Correct it{advice}."
                + f" If these stand for missing values, put this line in the spec: {line}"
                * bool(words)
            )
        if len(self.units) > 1 or (self.units and self._bare_cells_differ()):
            units = listed(self.units) + " and none" * (len(self.units) == 1)
            raise InputError(f"Column {quoted(self.name)} mixes the units {units}. Convert it to one{advice}.")
        return self.values

    def _bare_cells_differ(self) -> bool:
        """Whether the cells without the unit seem to have another: 1.75m among 175, or 6个月 among ages."""
        if fold(self.name) in _AGE and "years" not in self.units:
            return bool(np.isfinite(self.values).sum() > self.units.total())
        bare = np.abs(self.values[np.isfinite(self.values) & ~np.isin(self.values, self.with_unit)])
        return len(bare) >= 5 and not bare.min() / 5 <= np.median(np.abs(self.with_unit)) <= bare.max() * 5

    def parse(self, text: str, count: int, doubtful: str, usual_mark: Mark | None, grouped: bool) -> float:
        """One distinct cell. `doubtful` holds the marks that may be either a decimal's or a thousand's."""
        word = fold(text)
        if word in self.table.missing_words or word in ("-", "none"):
            self.missing_words += count * bool(word)
            return np.nan
        if text in self.labelled:
            return self.labelled[text]
        value = np.inf
        word, open_ended = _OPEN_END.subn("", word, count=1)
        if (parts := _TYPED.fullmatch(word)) and parts["unit"] not in ("a", "b", "c"):  # 3a is a stage
            digits = re.sub("[ ']", "", parts["digits"])
            if re.match(ambiguous_pattern(doubtful or ","), digits):
                self.mark = self.mark or decimal_mark(self.table, self.name, text, grouped, usual_mark)
                digits = digits.replace("," if self.mark == "." else ".", "")
            elif thousands := _THOUSANDS.fullmatch(digits):
                digits = digits.replace(thousands[1], "")
            if digits.count(".") + digits.count(",") <= 1:
                value = float(parts["sign"] + digits.replace(",", ".") + (parts["power"] or ""))
        if not parts or abs(value) > LARGEST:
            self.unread[text] += count
            return np.nan
        unit = _UNITS.get(parts["unit"], parts["unit"])
        if unit and self.usual_unit and unit != self.usual_unit:
            self.other_unit.append(text)
            return np.nan
        self.bounds += count * bool(parts["bound"] or open_ended)
        if unit:
            self.units[unit] += count
            self.with_unit.append(value)
        return value


def read_numbers(
    table: Table, name: str, usual_mark: Mark | None = None, usual_unit: str | None = None, *, by_code: bool = True
) -> Numbers:
    """Arrow reads the plain cells; the others are parsed once for each distinct text.

    With `by_code`, a value label is read as the number that it stands for.
    """
    cells, doubtful = table[name], ""
    try:
        values = _cast(cells)
        rest = np.zeros(len(cells), dtype=bool)
    except pa.ArrowInvalid:
        cells, doubtful = pc.utf8_trim_whitespace(cells), ","
        rest = ~matches(cells, _PLAIN)
        values = np.full(len(cells), np.nan)
        values[~rest] = _cast(pc.replace_substring(cells.filter(~rest), ",", "."))
    grouped = looks_grouped(cells, values) or bool(doubtful and matches(cells, r"\d\.\d{3},\d").any())
    if grouped or points_may_group(table):
        doubtful = ".,"
    if doubtful:
        rest |= matches(cells, ambiguous_pattern(doubtful))
    rest |= np.abs(values) > LARGEST

    found, distinct = Numbers(table, name, values, usual_unit=usual_unit), Distinct.of(table[name].filter(rest))
    found.labelled = labelled_amounts(table, name) if by_code and not usual_unit else {}
    parsed = [
        found.parse(text, int(count), doubtful, usual_mark, grouped)
        for text, count in zip(distinct.texts, distinct.counts, strict=True)
    ]
    values[rest] = np.array(parsed, dtype=float)[distinct.codes]
    codes = [float(word.replace(",", ".")) for word in table.missing_codes(name) if re.match(_PLAIN, word)]
    coded = np.isin(values, codes)
    values[coded] = np.nan
    emptied = pc.not_equal(table[name], table.as_written(name))
    found.missing_words += int(coded.sum()) + emptied.true_count
    if usual_unit == "%" and table.names[table.position(name)] in table.percentages:
        values[:] = (values * 100).round(10)
    return found


def _cast(cells: pa.Array) -> NDArray[np.float64]:
    filled = pc.if_else(pc.equal(cells, ""), pa.scalar(None, pa.string()), cells)
    # Arrow is slow to fail on a long column, so a column of words should fail in a short first piece.
    pieces = [filled[:100].cast(pa.float64()), filled[100:].cast(pa.float64())]
    return np.concatenate([piece.to_numpy(zero_copy_only=False) for piece in pieces])
