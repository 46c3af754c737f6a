"""Open a table of any supported format. The format is told by content, as exports are often misnamed."""

import datetime
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from medbp.cohort.delimited import read_delimited
from medbp.cohort.errors import InputError, listed, quoted
from medbp.cohort.files import check_size, read_bytes
from medbp.cohort.layout import TOP_ROWS, find_header, trim
from medbp.cohort.spec import Reading
from medbp.cohort.table import Table
from medbp.cohort.words import MISSING, fold

_STATISTICAL = {".sav": "sav", ".zsav": "sav", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}


def open_table(path: Path, reading: Reading, wanted: Collection[str] = ()) -> Table:
    """The file's cells as text. `wanted` column names help to find the header."""
    start = read_bytes(path, 8)
    if not start:
        raise InputError(f"{path.name} is empty. Export the table again.")
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        read = _read_workbook
    elif start.startswith(b"PAR1"):
        read = _read_parquet
    elif path.suffix.lower() in _STATISTICAL:
        read = _read_statistical
    else:
        return trim(read_delimited(path, reading, wanted))
    try:
        table = read(path, reading, wanted)
    except InputError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise InputError(
            f"{path.name} cannot be read ({quoted(error)}). If it is damaged, zipped or has a password, "
            "save a plain copy as .xlsx or CSV."
        ) from None
    return trim(table)


def _text(cell: Any) -> str:
    """A stored value as a person would type it."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return str(cell)


def _texts(cells: Collection[Any]) -> pa.Array:
    return pa.array([_text(cell) for cell in cells], pa.string())


def _read_workbook(path: Path, reading: Reading, wanted: Collection[str]) -> Table:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(path, size=sum(part.file_size for part in archive.infolist()))
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file, load_merged_cells=True)
    sheet = _choose_sheet(path, book, reading.sheet)
    check_size(path, rows=sheet.total_height + 1, columns=sheet.total_width + 1)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged downwards, such as a patient's number beside several visits, holds for each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left < len(rows[0]) else ():
            row[left] = rows[top][left]
    top_rows = [[_text(cell) for cell in row] for row in rows[: TOP_ROWS + (reading.header_row or 0)]]
    header = find_header(top_rows, wanted, reading.header_row)
    if header + 1 >= len(rows):
        raise InputError(f"{path.name} has no rows below its header. Check the file, sheet and header_row.")
    columns = [_texts(cells) for cells in zip(*rows[header + 1 :], strict=True)]
    return Table(path.name, top_rows[header], columns, np.arange(header + 2, len(rows) + 1), reading)


def _choose_sheet(path: Path, book: Any, stated: str | int | None) -> Any:
    names = book.sheet_names
    if stated is not None:
        found = [name for name in names if fold(name) == fold(str(stated))]
        if not found and isinstance(stated, int) and 1 <= stated <= len(names):
            found = [names[stated - 1]]
        if not found:
            raise InputError(
                f"{path.name} has no sheet {quoted(stated)}. Set sheet to one of {listed(names)}."
            )
        return book.get_sheet_by_name(found[0])
    sheets = [book.get_sheet_by_name(name) for name in names]
    filled = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1]
    if len(filled) > 1:
        raise InputError(
            f"{path.name} has {len(filled)} filled sheets: {listed(sheet.name for sheet in filled)}. "
            f"Say which to read, such as sheet = {quoted(filled[0].name)}."
        )
    return filled[0] if filled else max(sheets, key=lambda sheet: sheet.height)


def _read_parquet(path: Path, reading: Reading, wanted: Collection[str]) -> Table:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        about = file.metadata
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_size(path, size=size, rows=about.num_rows, columns=about.num_columns)
        table = file.read()
    columns = [
        _texts(column.to_pylist())
        if pa.types.is_nested(column.type)
        else column.cast(pa.string()).fill_null("").combine_chunks()
        for column in table.columns
    ]
    return Table(path.name, table.column_names, columns, np.arange(1, len(table) + 1), reading)


def _read_statistical(path: Path, reading: Reading, wanted: Collection[str]) -> Table:
    """SPSS, Stata and SAS. A code is replaced by its value label."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{_STATISTICAL[path.suffix.lower()]}")
    _, about = read(path, metadataonly=True, encoding=reading.encoding)
    check_size(path, rows=about.number_rows or 0, columns=about.number_columns)
    data, about = read(path, encoding=reading.encoding, output_format="dict")
    codes, columns = {}, []
    for name, values in data.items():
        cells = [_text(value) for value in values]
        labels = {_text(code): label for code, label in about.variable_value_labels.get(name, {}).items()}
        if len(set(cells) - set(labels) - {""}) > 1:
            # Labels on a few points of a scale leave it a scale, but 999 = "unknown" is still missing.
            labels = {code: label for code, label in labels.items() if fold(label) in MISSING}
        codes[name] = labels
        columns.append(pa.array([labels.get(cell, cell) for cell in cells], pa.string()))
    return Table(path.name, list(data), columns, np.arange(1, len(columns[0]) + 1), reading, codes=codes)
