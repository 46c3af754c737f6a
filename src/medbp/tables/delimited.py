"""CSV and other delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from medbp.language import _
from medbp.tables.errors import InputError
from medbp.tables.files import check_size, read_text
from medbp.tables.keys import Reading
from medbp.tables.layout import TOP_ROWS, find_header
from medbp.tables.table import Mask, Table, matches

SEPARATORS = "\t;,|，"
_QUOTED = re.compile(rf'(?<![^\n {SEPARATORS}])(?:"[^"]*")+')
_HEAD = 20_000_000  # characters in which the top rows are sought
_SPARE_CELLS = 8  # a later row may end in this many more separators than the top rows do


def read_delimited(path: Path, reading: Reading, wanted: Collection[str]) -> Table:
    text = read_text(path, reading.encoding).rstrip("\x1a")
    if text.lstrip()[:9].lower().startswith(("<html", "<?xml", "<!doctype", "<table")):
        raise InputError(f"{path.name} is a web page or XML. Open it in Excel and save it as .xlsx or CSV.")
    lines = text[:_HEAD].split("\n", TOP_ROWS + (reading.header_row or 0))[:-1] or [text[:_HEAD]]
    separator = _separator(lines)
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    top = [(row, reader.line_num) for row in reader]
    header = find_header([row for row, _line in top], wanted, reading.header_row)
    if header >= len(top):
        raise InputError(f"{path.name} has no row {header + 1}. Correct header_row.")
    names, last_line = top[header]
    rows = [row for row, _line in top[header + 1 :] if row]
    if _has_row_names(names, rows, separator, lines[last_line:]):
        names = ["", *names]

    body = text[sum(len(line) + 1 for line in lines[:last_line]) :]
    del text
    if separator == "，":  # Arrow splits only at ASCII marks
        body, separator = body.replace("，", ","), ","
    widest = max(map(len, [names, *rows]))
    check_size(path, rows=body.count("\n"), columns=widest)
    columns, short = _split(path, body, separator, len(names), widest + _SPARE_CELLS, header + 2)
    numbers = np.arange(len(short), dtype=np.int64) + header + 2
    for cells in columns if '"' in body else ():
        # An unclosed quotation mark swallows whole rows.
        swallowed = matches(cells, rf"\n(?:[^\n{separator}]*[{separator}]){{{min(max(len(names) - 1, 1), 50)}}}")
        if swallowed.any():
            raise InputError(f"Row {numbers[swallowed][0]} of {path.name} opens a quotation mark. Close it.")
    remark = _("{rows:,} row(s) end early; their last cells were read as empty.", rows=short.sum())
    return Table(path.name, names, columns, numbers, reading, separator, [remark] if short.any() else [])


def _separator(lines: list[str]) -> str:
    """The mark that splits most lines into the same number of cells."""
    bare = _QUOTED.sub("x", "\n".join(lines)).split("\n")

    def regularity(mark: str) -> tuple[int, int]:
        widths = Counter(line.count(mark) for line in bare if mark in line)
        return max(((count, width) for width, count in widths.items()), default=(0, mark == ","))

    best = max(SEPARATORS, key=regularity)
    # R separates by spaces, which otherwise belong to the values.
    spaced = not regularity(best)[0] and " " in bare[0] and regularity(" ")[0] >= len(bare) - 1 > 0
    return " " if spaced else best


def _has_row_names(names: list[str], rows: list[list[str]], separator: str, lines: list[str]) -> bool:
    """Whether each row starts with a label of its own that the header lacks, as R's write.table has it."""
    if not rows or any(len(row) != len(names) + 1 for row in rows) or len({row[0] for row in rows}) < len(rows):
        return False
    # A decimal comma that is not in quotation marks adds a cell too.
    decimals = separator == "," and all(re.match(r'[^"].*,-?\d+,\d+(,|$)', line) for line in lines if line)
    return not decimals and sum(bool(row[-1].strip()) for row in rows) > len(rows) / 2


def _split(path: Path, body: str, separator: str, width: int, room: int, first: int) -> tuple[list[pa.Array], Mask]:
    """The `width` columns, and which rows end early. A row has `room` for further cells, which must be empty."""
    overlong: list[tuple[int, int]] = []  # the index of a row, and its number of cells

    def note_overlong(row: pyarrow.csv.InvalidRow) -> str:
        overlong.append((row.number - 1, row.actual_columns))
        return "skip"

    if ' "' in body:  # Arrow misses a quotation mark that opens a cell after spaces
        body = re.sub(rf' (?<![^\n{separator}] ) *(?=")', "", body)
    table = pyarrow.csv.read_csv(
        pa.BufferReader(body.encode() or b"\n"),
        pyarrow.csv.ReadOptions(column_names=list(map(str, range(room))), block_size=1 << 24, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            pad_short_rows=True,  # with nulls
            invalid_row_handler=note_overlong,
        ),
        pyarrow.csv.ConvertOptions(default_column_type=pa.string()),
    )
    columns = table.columns[:width]
    spare = [cells for cells in table.columns[width:] if cells.null_count < len(cells)]
    for cells in spare:
        if (row := pc.index(pc.match_substring_regex(cells, r"[^\s\p{Z}]"), True).as_py()) >= 0:
            overlong.append((row, width + sum(column[row].is_valid for column in spare)))
    if overlong:
        row, length = min(overlong, key=lambda found: found[0])
        raise InputError(
            f"Row {first + row} of {path.name} has {length} cells, but the header has {width}. "
            "Put quotation marks round any value that holds the separator, or state header_row."
        )
    short = pc.and_(table.column(1).is_valid(), table.column(width - 1).is_null())
    columns = [cells.fill_null("") if cells.null_count else cells for cells in columns]
    return [cells.combine_chunks() for cells in columns], np.asarray(short)
