"""Find the table among a sheet's titles, empty rows, totals and footnotes."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from medbp.language import N_, _
from medbp.tables.errors import InputError, listed
from medbp.tables.table import Table, matches
from medbp.tables.words import MISSING, fold

TOP_ROWS = 50  # the header is sought among these
_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|mean|average|median|count|summe|gesamt|[合总小共] ?计|平均值?|均值|汇总)"
    r"( ?[:(].*| ?\d.*)?"
)
_FOOTNOTE = re.compile(
    r"[*#`]|[-=_]{3}|(foot)?notes?\b|source\b|(exported|generated|printed|created|end of)\b|\(?\d+ (rows|records)\b"
    r"|注|备注|说明|制表|填表|导出|打印|数据来源|共 ?\d"
)


def find_header(top: Sequence[Sequence[str]], wanted: Collection[str], stated: int | None) -> int:
    """The index of the row that has most of the wanted names or, failing that, the first full row."""
    if stated:
        return stated - 1
    # cBioPortal describes the columns in several # lines. One such line is a header, as with # for a row's number.
    comments = next((index for index, row in enumerate(top) if row and not row[0].startswith("#")), 0)
    if sum(len(row) > 1 and bool(row[1]) for row in top[:comments]) > 1 and not _has_numbers(top[comments]):
        return comments + find_header(top[comments:], wanted, None)
    names = {fold(name) for name in wanted}
    hits = [len(names.intersection(map(fold, row))) for row in top] if names else []
    if any(hits):
        return hits.index(max(hits))
    filled = [sum(bool(cell.strip()) for cell in row) for row in top]
    full = max(filled, default=0)
    # One name may be absent, as above the row numbers that R and pandas write.
    enough = min(full, max(2, min(full - 1, 0.8 * full)))
    return next((index for index, count in enumerate(filled) if count >= enough), 0)


def _has_numbers(row: Sequence[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) for cell in row)


def require_header(table: Table, wanted: Collection[str]) -> Table:
    """Refuse a table whose first patient would become the column names."""
    named = table.reading.header_row or any(name in table for name in wanted)
    numbered = table.names == [str(place) for place in range(len(table.names))]  # as pandas names columns
    if named or numbered or not _has_numbers(table.names) or not all(_is_value(*pair) for pair in table.items()):
        return table
    raise InputError(
        f"{table.file} has no column names: its first row ({listed(table.names, 4)}) looks like a patient. "
        "Add a row of names above it. If these are the names, give that row's number, such as header_row = 1."
    )


def _is_value(name: str, cells: pa.Array) -> bool:
    """Whether a column's name could be one of its values."""
    texts = [text for text in map(fold, cells[:2000].to_pylist()) if text not in MISSING]
    numbers = [float(text.replace(",", ".")) for text in texts if _NUMBER.fullmatch(text)]
    if fold(name) in MISSING or fold(name) in texts or re.fullmatch(r"column \d+", name):
        return True
    if len(numbers) > len(texts) / 2:
        low, high = min(numbers), max(numbers)
        return bool(_NUMBER.fullmatch(name)) and 2 * low - high <= float(name.replace(",", ".")) <= 2 * high - low
    return len(set(texts)) > len(texts) / 2  # identifiers, dates and free text do not recur


def trim(table: Table) -> Table:
    """Remove what is not data, and say so. Columns without a name are named by position."""
    filled = [~matches(cells, r"^[\s\p{Z}]*$") if not name.strip() else None for name, cells in table.items()]
    kept = [place for place, cells in enumerate(filled) if cells is None or cells.any()]
    names = [" ".join(table.names[place].split()) or f"column {place + 1}" for place in kept]
    table = replace(table, names=names, columns=[table.columns[place] for place in kept])

    empty = _rows_where(table, lambda name, cells: matches(cells, r"^[\s\p{Z}]*$"))
    header = _rows_where(table, lambda name, cells: np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), name)))
    header[:1] |= _continues_header(table)
    footer = _footer(table, empty)
    remarks = [
        _(sentence, rows=rows.sum())
        for rows, sentence in (
            (header, N_("{rows:,} row(s) that repeat the header or give units were skipped.")),
            (footer, N_("{rows:,} row(s) that hold totals or footnotes were skipped.")),
        )
        if rows.any()
    ]
    table = replace(table.keep(~(empty | header | footer)), remarks=table.remarks + remarks)
    if not len(table):
        raise InputError(f"{table.file} has no rows below its header. Check the file, sheet and header_row.")
    return table


def _rows_where(table: Table, test: Callable[[str, pa.Array], NDArray[np.bool_]]) -> NDArray[np.bool_]:
    """The rows in which every cell passes. Most rows fail in the first column and are not looked at again."""
    rows = np.arange(len(table))
    for name, cells in table.items():
        if len(rows):
            rows = rows[test(name, cells.take(rows))]
    return np.isin(np.arange(len(table)), rows)


def _continues_header(table: Table) -> bool:
    """Whether the first row gives units or second names: words above numbers, and no value of a later row."""
    above_numbers = []
    for cells in table.columns:
        first, *later = [text.strip() for text in cells[:20].to_pylist()] or [""]
        later = [text for text in later if text]
        if first and first in later:
            return False
        if len(later) >= 3 and np.mean([text[0].isdigit() for text in later]) > 0.8:
            above_numbers.append(first)
    words = [text for text in above_numbers if not table.is_missing(text)]
    return (
        len(above_numbers) >= 2 and bool(words) and not any(re.match(r"[<>≤≥ +.-]*\d(?!0\^)", text) for text in words)
    )


def _footer(table: Table, empty: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Totals and footnotes, sought upwards from the last row until a row of data is met."""
    footer = np.zeros(len(table), dtype=bool)
    for row in np.flatnonzero(~empty)[:-21:-1]:
        cells = [(column, text) for column in table.columns if (text := column[row].as_py()).strip()]
        if not cells:
            continue
        label = cells[0][1]
        # "Total" may also be a kind of operation; then some word of the row recurs in its column.
        words = [(column, text) for column, text in cells if re.search(r"[^\W\d]", text) and not table.is_missing(text)]
        named = any(_TOTAL.fullmatch(fold(text)) for _place, text in words)
        total = row > 0 and named and all(pc.index(*word).as_py() == row for word in words)
        apart = row > 0 and empty[row - 1] and len(cells) == 1 and " " in label.strip()
        note = len(cells) <= len(table.names) / 2 and (_FOOTNOTE.match(fold(label)) or apart)
        if not (total or note):
            break
        footer[row] = True
    return footer
