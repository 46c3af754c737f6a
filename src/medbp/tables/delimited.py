"""CSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from medbp.language import _
from medbp.tables.errors import InputError
from medbp.tables.files import check_size, read_text
from medbp.tables.keys import Reading
from medbp.tables.layout import TOP_ROWS, find_header
from medbp.tables.table import Table, matches

SEPARATORS = "\t;,|，"
_QUOTED = re.compile(rf'(?<![^\n {SEPARATORS}])(?:"[^"]*")+')
_HEAD = 20_000_000  # characters in which the top rows are sought


def read_delimited(path: Path, reading: Reading, wanted: Collection[str]) -> Table:
    text = read_text(path, reading.encoding).rstrip("\x1a")
    if text.lstrip()[:9].lower().startswith(("<html", "<?xml", "<!doctype", "<table")):
        raise InputError(f"{path.name} is a web page or XML. Open it in Excel and save it as .xlsx or CSV.")
    lines = text[:_HEAD].split("\n", TOP_ROWS + (reading.header_row or 0))[:-1] or [text[:_HEAD]]
    try:
        separator = _separator(lines)
        rows = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
        top = [(row, rows.line_num) for row in rows]
        header = find_header([row for row, _line in top], wanted, reading.header_row)
        if header >= len(top):
            raise InputError(f"{path.name} has no row {header + 1}. Correct header_row.")
        names, last_line = top[header]
        if not names:
            raise InputError(f"Row {header + 1} of {path.name} is empty. Check the file and header_row.")
        unnamed = _has_row_names(names, [row for row, _line in top[header + 1 :] if row], separator, lines[last_line:])
        names = [""] * unnamed + names
        body = text[sum(len(line) + 1 for line in lines[:last_line]) :]
        del text
        check_size(path, rows=body.count("\n"), columns=len(names))
        columns, remarks = _split(path, body, separator, len(names), header + 2)
    except csv.Error:
        raise InputError(f"{path.name} has a quotation mark that is never closed, or is not a table.") from None
    numbers = np.arange(len(columns[0]) if columns else 0, dtype=np.int64) + header + 2
    for cells in columns if '"' in body else ():
        # An unclosed quotation mark swallows whole rows.
        swallowed = matches(cells, rf"\n(?:[^\n{separator}]*[{separator}]){{{min(max(len(names) - 1, 1), 50)}}}")
        if swallowed.any():
            raise InputError(f"Row {numbers[swallowed][0]} of {path.name} opens a quotation mark. Close it.")
    return Table(path.name, names, columns, numbers, reading, separator, remarks)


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


def _split(path: Path, body: str, separator: str, width: int, first: int) -> tuple[list[pa.Array], list[str]]:
    """Arrow splits a regular file quickly; the csv module takes ragged rows and spaces before quotes."""
    if separator.isascii() and f'{separator} "' not in body:
        names = [str(place) for place in range(width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(body.encode()),
                pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24),
                pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
            return [column.combine_chunks() for column in table.columns], []
        except pa.ArrowInvalid:
            pass

    reader = enumerate(csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True), first)
    chunks: list[list[pa.Array]] = [[] for _column in range(width)]
    short = []
    while batch := list(islice(reader, 20_000)):
        for number, row in batch:
            if any(map(str.strip, row[width:])):
                raise InputError(
                    f"Row {number} of {path.name} has {len(row)} cells, but the header has {width}. "
                    "Put quotation marks round any value that holds the separator, or state header_row."
                )
            if 1 < len(row) < width:
                short.append(number)
            row[:] = row[:width] + [""] * (width - len(row))
        for chunk, cells in zip(chunks, zip(*(row for _number, row in batch), strict=True), strict=True):
            chunk.append(pa.array(cells, pa.string()))
    remark = _("{rows:,} row(s) end early; their last cells were read as empty.", rows=len(short))
    return [pa.chunked_array(chunk, pa.string()).combine_chunks() for chunk in chunks], [remark] * bool(short)
