"""Open a table of any supported format. The format is told by content, as exports are often misnamed."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pyarrow as pa

from medbp.cohort.delimited import read_delimited
from medbp.cohort.errors import InputError, quoted
from medbp.cohort.files import check_size, read_bytes
from medbp.cohort.keys import Reading
from medbp.cohort.layout import trim
from medbp.cohort.table import Table, text_of, texts_of
from medbp.cohort.words import MISSING, fold
from medbp.cohort.workbook import read_workbook

_STATISTICAL = {".sav": "sav", ".zsav": "sav", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}


def open_table(path: Path, reading: Reading, wanted: Collection[str] = ()) -> Table:
    """The file's cells as text. `wanted` column names help to find the header."""
    start = read_bytes(path, 8)
    if not start:
        raise InputError(f"{path.name} is empty. Export the table again.")
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        read = read_workbook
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


def _read_parquet(path: Path, reading: Reading, wanted: Collection[str]) -> Table:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        about = file.metadata
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_size(path, size=size, rows=about.num_rows, columns=about.num_columns)
        table = file.read()
    columns = [
        texts_of(column.to_pylist())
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
        cells = [text_of(value) for value in values]
        labels = {text_of(code): label for code, label in about.variable_value_labels.get(name, {}).items()}
        if len(set(cells) - set(labels) - {""}) > 1:
            # Labels on a few points of a scale leave it a scale, but 999 = "unknown" is still missing.
            labels = {code: label for code, label in labels.items() if fold(label) in MISSING}
        codes[name] = labels
        columns.append(pa.array([labels.get(cell, cell) for cell in cells], pa.string()))
    return Table(path.name, list(data), columns, np.arange(1, len(columns[0]) + 1), reading, codes=codes)
