"""Excel workbooks."""

import re
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from medbp.language import _
from medbp.tables.errors import InputError, listed, quoted
from medbp.tables.files import MAX_CELLS, check_size, too_large
from medbp.tables.keys import Reading
from medbp.tables.layout import TOP_ROWS, find_header
from medbp.tables.table import Table, text_of, texts_of
from medbp.tables.words import fold
from medbp.tables.xlsx import Appearance, appearance


class SeveralSheets(InputError):
    """More than one sheet could be the table."""

    largest: str
    names: list[str]


def read_workbook(path: Path, reading: Reading, wanted: Collection[str]) -> Table:
    if packed := zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(path, size=sum(part.file_size for part in archive.infolist()))
    with path.open("rb") as file:
        sheet = _choose_sheet(path, CalamineWorkbook.from_filelike(file), reading.sheet)
    check_size(path, rows=sheet.total_height + 1, columns=sheet.total_width + 1)
    look = appearance(path, sheet.name) if packed else Appearance()
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged downwards, such as a patient's number beside several visits, holds for each of its rows.
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    top_rows = [[text_of(cell) for cell in row] for row in rows[: TOP_ROWS + (reading.header_row or 0)]]
    header = find_header(top_rows, wanted, reading.header_row)
    if header + 1 >= len(rows):
        raise InputError(f"{path.name} has no rows below its header. Check the file, sheet and header_row.")
    names, numbers = top_rows[header], np.arange(header + 2, len(rows) + 1)
    fractions = frozenset(" ".join(names[at].split()) for at in _show_percentages(rows, look.percent, header + 1))
    hidden = sum(header < row < len(rows) and any(cell != "" for cell in rows[row]) for row in look.hidden)
    remark = _(
        "{rows:,} row(s) are hidden in Excel, as by a filter, and were read like the others. "
        "To leave them out, copy the visible rows to a new workbook.",
        rows=hidden,
    )
    columns = [texts_of(cells) for cells in zip(*rows[header + 1 :], strict=True)]
    return Table(path.name, names, columns, numbers, reading, remarks=[remark] * bool(hidden), percentages=fractions)


def _show_percentages(rows: list[list[Any]], percent: dict[int, set[int]], first: int) -> list[int]:
    """Write 0.3 as 30% where the column also has percentages as typed, such as <5%. Returns the other columns."""
    fractions = []
    for column, marked in percent.items():
        cells = {row: rows[row][column] for row in range(first, len(rows)) if column < len(rows[row])}
        stored = {row for row in marked if isinstance(cells.get(row), int | float)}
        # A bare number of at most 1 among them is a fraction that has lost its format.
        others = [cell for row, cell in cells.items() if row not in stored]
        if any("%" in fold(cell) if isinstance(cell, str) else isinstance(cell, float) and cell > 1 for cell in others):
            for row in stored:
                rows[row][column] = f"{text_of(round(cells[row] * 100.0, 10))}%"
        elif stored:
            fractions.append(column)
    return fractions


def _choose_sheet(path: Path, book: CalamineWorkbook, stated: str | int | None) -> CalamineSheet:
    names = book.sheet_names
    if stated is not None:
        position = int(stated) if re.fullmatch(r"\d{1,9}", str(stated)) else 0  # the command line gives text
        numbered = names[position - 1 : position] if position else []
        names = [name for name in names if fold(name) == fold(str(stated))] or numbered
        if not names:
            raise InputError(
                f"{path.name} has no sheet {quoted(stated)}. Set sheet to one of {listed(book.sheet_names)}."
            )
    try:
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    except CalamineError as error:
        if "Cell limit" in str(error):  # calamine's is the same as ours
            raise too_large(path, MAX_CELLS, "cells") from None
        raise
    filled = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1]
    largest = max(filled or sheets, key=lambda sheet: sheet.height * sheet.width)
    if len(filled) > 1:
        several = SeveralSheets(
            f"{path.name} has {len(filled)} filled sheets: {listed(sheet.name for sheet in filled)}. "
            f"Say which to read, such as sheet = {quoted(largest.name)}."
        )
        several.largest, several.names = largest.name, names
        raise several
    return largest
