"""Numbers as people type them: 15,9 and 1 234.5, <0.5, 65岁 and full-width digits."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from medbp.cohort.errors import InputError, listed, quoted
from medbp.cohort.table import Distinct, Table, matches
from medbp.cohort.words import fold

Mark = Literal[".", ","]
LARGEST = 1e30
_NUMBER = re.compile(
    r"(?P<bound>[<>]=?|[≤≥≦≧~≈]|约|小于|大于)? ?[$€£¥]? ?(?P<sign>[+-]?)"
    r"(?P<digits>[0-9]{1,3}(?:[ '][0-9]{3})+(?:[.,][0-9]+)?|[0-9][0-9.,]*|[.,][0-9]+)(?P<power>e[+-]?[0-9]+)?"
    r" ?(?P<unit>(?:[x×*] ?10\^?[0-9]+)?(?:[%‰°/€$£]|[^\W\d_])[^\s\d]{0,11}(?:[23]|1\.73 ?m2)?(?: old)?)? ?[↑↓*]?"
)
_PLAIN = r"^-?[0-9]+([.,][0-9]+)?([eE][+-]?[0-9]+)?$"
_EITHER = r"^-?[1-9][0-9]{0,2}[%s][0-9]{3}$"  # 1,234: a decimal or a thousand
_ONLY_DECIMAL = r"^[\s<>+-]*(([0-9]+[%(other)s][0-9]{3}|0|[0-9]{4,})[%(mark)s][0-9]+|[0-9]+[%(mark)s]([0-9]{1,2}|[0-9]{4,}))\s*$"
UNITS = {
    **dict.fromkeys(("岁", "周岁", "年", "y", "yr", "yrs", "yo", "year", "years old"), "years"),
    **dict.fromkeys(("月", "个月", "mo", "mos", "month"), "months"),
    **dict.fromkeys(("周", "w", "wk", "wks", "week"), "weeks"),
    **dict.fromkeys(("天", "日", "d", "day"), "days"),
}


@dataclass(repr=False)
class Numbers:
    """A column read as numbers, with a tally of the cells that were not plain ones."""

    values: NDArray[np.float64]
    unread: Counter[str] = field(default_factory=Counter)
    units: Counter[str] = field(default_factory=Counter)
    bounds: int = 0
    missing_words: int = 0
    mark: Mark | None = None  # set if values such as 1,234 had to be settled

    def require(self, table: Table, name: str, advice: str = "") -> NDArray[np.float64]:
        """The values, unless a cell is not a number or the cells differ in unit."""
        if self.unread:
            text = next(iter(self.unread))
            raise InputError(
                f"{table.cell(name, text)}, which is not a number ({self.unread.total():,} such cell(s)). "
                f"Correct it, or add missing = [{quoted(text)}] to the spec{advice}."
            )
        bare = np.isfinite(self.values).sum() > self.units.total()
        infant = bare and self.units.keys() - {"years"} and re.search(r"^age$|^年龄$", fold(name))
        if len(self.units) > 1 or infant:
            units = listed(self.units) + (" and none" if bare else "")
            raise InputError(
                f"Column {quoted(name)} mixes the units {units}. Convert it to one unit{advice}."
            )
        return self.values


def read_numbers(table: Table, name: str, usual_mark: Mark | None = None) -> Numbers:
    """Read a column. `usual_mark` settles 1,234 when neither the spec nor the file does."""
    cells = table[name]
    found = Numbers(np.full(len(cells), np.nan))
    try:  # the usual column: plain numbers and empty cells
        found.values = _cast(cells)
        rest = np.abs(found.values) > LARGEST
        commas = False
    except pa.ArrowInvalid:
        cells = pc.utf8_trim_whitespace(cells)
        rest = ~matches(cells, _PLAIN)
        found.values[~rest] = _cast(pc.replace_substring(cells.filter(~rest), ",", "."))
        rest |= np.abs(found.values) > LARGEST
        commas = True
    if commas or _points_may_group(table):
        rest |= matches(cells, _EITHER % (".," if _points_may_group(table) else ","))

    distinct = Distinct.of(table[name].filter(rest))
    values = [
        _parse(text, int(count), table, name, found, usual_mark)
        for text, count in zip(distinct.texts, distinct.counts, strict=True)
    ]
    found.values[rest] = np.array(values, dtype=float)[distinct.codes]
    codes = [float(word.replace(",", ".")) for word in table.reading.missing if re.match(_PLAIN, word)]
    coded = np.isin(found.values, codes)
    found.values[coded] = np.nan
    found.missing_words += int(coded.sum())
    return found


def _cast(cells: pa.Array) -> NDArray[np.float64]:
    cells[:20].filter(pc.not_equal(cells[:20], "")).cast(
        pa.float64()
    )  # Arrow is slow to fail on a long column
    filled = pc.if_else(pc.equal(cells, ""), pa.scalar(None, pa.string()), cells)
    return np.array(filled.cast(pa.float64()).to_numpy(zero_copy_only=False))


def _points_may_group(table: Table) -> bool:
    """Whether 1.234 might be a thousand. It is not where numbers are stored as numbers."""
    if table.separator is None or table.reading.decimal == ".":
        return False
    return table.reading.decimal == "," or table.separator == ";" or _table_mark(table) == ","


def _parse(text: str, count: int, table: Table, name: str, found: Numbers, usual_mark: Mark | None) -> float:
    word = fold(text)
    if word in table.missing_words or word in ("-", "none"):
        found.missing_words += count * bool(word)
        return np.nan
    parts = _NUMBER.fullmatch(word)
    if not parts or parts["unit"] in ("a", "b", "c"):  # 3a is a stage
        found.unread[text] += count
        return np.nan
    digits = re.sub("[ ']", "", parts["digits"])
    if re.match(_EITHER % ",", digits) or (re.match(_EITHER % ".", digits) and _points_may_group(table)):
        found.mark = (
            found.mark or table.reading.decimal or _mark([table[name]]) or _table_mark(table) or usual_mark
        )
        if not found.mark:
            raise InputError(
                f"{table.cell(name, text)}, which could be a decimal or a thousand. "
                'State the decimal mark: decimal = "." or decimal = ",".'
            )
        digits = digits.replace("," if found.mark == "." else ".", "")
    elif grouped := re.fullmatch(
        r"[1-9]\d{0,2}([.,])\d{3}(?:(?:\1\d{3})+|(?:\1\d{3})*(?!\1)[.,]\d+)", digits
    ):
        digits = digits.replace(grouped[1], "")
    try:
        value = float(parts["sign"] + digits.replace(",", ".") + (parts["power"] or ""))
    except ValueError:
        value = np.inf
    if abs(value) > LARGEST:
        found.unread[text] += count
        return np.nan
    found.bounds += count * bool(parts["bound"])
    if parts["unit"]:
        found.units[UNITS.get(parts["unit"], parts["unit"])] += count
    return value


def _mark(columns: list[pa.Array]) -> Mark | None:
    """The decimal mark of the cells that can be read in only one way, if they agree."""
    cells = pa.concat_arrays(columns)
    seen: list[Mark] = []
    pairs: list[tuple[Mark, Mark]] = [(".", ","), (",", ".")]
    for mark, other in pairs:
        millions = rf"^-?[0-9]{{1,3}}([{other}][0-9]{{3}}){{2,}}$"
        if matches(cells, _ONLY_DECIMAL % {"mark": mark, "other": other} + "|" + millions).any():
            seen.append(mark)
    return seen[0] if len(seen) == 1 else None


def _table_mark(table: Table) -> Mark | None:
    if "mark" not in table.known:
        table.known["mark"] = _mark([cells[:1000] for cells in table.columns])
    mark: Mark | None = table.known["mark"]
    return mark
