"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Collection
from pathlib import Path

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook

from medbp.cohort.errors import InputError, listed, quoted
from medbp.cohort.files import check_size
from medbp.cohort.keys import Reading
from medbp.cohort.layout import TOP_ROWS, find_header
from medbp.cohort.table import Table, text_of, texts_of
from medbp.cohort.words import fold


class SeveralSheets(InputError):
    """More than one sheet could be the table."""

    largest: str
    names: list[str]


def read_workbook(path: Path, reading: Reading, wanted: Collection[str]) -> Table:
    if zipfile.is_zipfile(path):
        _check_unpacked_size(path)
    merges = path.suffix.lower() != ".ods"  # calamine does not report them there
    with path.open("rb") as file:
        sheet = _choose_sheet(path, CalamineWorkbook.from_filelike(file), reading.sheet, merges)
    check_size(path, rows=sheet.total_height + 1, columns=sheet.total_width + 1)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged downwards, such as a patient's number beside several visits, holds for each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    top_rows = [[text_of(cell) for cell in row] for row in rows[: TOP_ROWS + (reading.header_row or 0)]]
    header = find_header(top_rows, wanted, reading.header_row)
    if header + 1 >= len(rows):
        raise InputError(f"{path.name} has no rows below its header. Check the file, sheet and header_row.")
    columns = [texts_of(cells) for cells in zip(*rows[header + 1 :], strict=True)]
    return Table(path.name, top_rows[header], columns, np.arange(header + 2, len(rows) + 1), reading)


def _check_unpacked_size(path: Path) -> None:
    """Calamine holds a sheet as one rectangle, so a single stray cell far away can exhaust memory."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, size=sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            rows = columns = 0
            with archive.open(name) as part:
                while "worksheets/" in name and (block := part.read(1 << 22)):
                    cells = re.findall(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', block)
                    for letters in {letters for letters, _ in cells}:
                        columns = max(columns, sum((c - 64) * 26**i for i, c in enumerate(letters[::-1])))
                    rows = max(rows, int(cells[-1][1]) if cells else 0)
                    check_size(path, rows=rows, columns=columns)


def _choose_sheet(path: Path, book: CalamineWorkbook, stated: str | int | None, merges: bool) -> CalamineSheet:
    names = book.sheet_names
    if stated is not None:
        position = int(stated) if re.fullmatch(r"\d{1,9}", str(stated)) else 0  # the command line gives text
        numbered = names[position - 1 : position] if position else []
        names = [name for name in names if fold(name) == fold(str(stated))] or numbered
        if not names:
            raise InputError(
                f"{path.name} has no sheet {quoted(stated)}. Set sheet to one of {listed(book.sheet_names)}."
            )
    sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    filled = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1]
    largest = max(filled or sheets, key=lambda sheet: sheet.height * sheet.width)
    if len(filled) > 1:
        error = SeveralSheets(
            f"{path.name} has {len(filled)} filled sheets: {listed(sheet.name for sheet in filled)}. "
            f"Say which to read, such as sheet = {quoted(largest.name)}."
        )
        error.largest, error.names = largest.name, names
        raise error
    return largest
