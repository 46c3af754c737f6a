"""Open a table of any supported format. The format is told by content, as exports are often misnamed."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from medbp.tables.delimited import read_delimited
from medbp.tables.errors import InputError, quoted
from medbp.tables.files import check_size, read_bytes
from medbp.tables.keys import Reading
from medbp.tables.layout import require_header, trim
from medbp.tables.statistical import READERS, read_statistical
from medbp.tables.table import Table, texts_of
from medbp.tables.workbook import read_workbook


def open_table(path: Path, reading: Reading, wanted: Collection[str] = ()) -> Table:
    """The file's cells as text. `wanted` column names help to find the header."""
    start = read_bytes(path, 8)
    if not start:
        raise InputError(f"{path.name} is empty. Export the table again.")
    try:
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return require_header(trim(read_workbook(path, reading, wanted)), wanted)
        if start.startswith(b"PAR1"):
            return trim(_read_parquet(path, reading))
        if path.suffix.lower() in READERS:
            return trim(read_statistical(path, reading))
    except InputError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise InputError(
            f"{path.name} cannot be read ({quoted(error)}). If it is damaged, zipped or has a password, "
            "save a plain copy as .xlsx or CSV."
        ) from None
    return require_header(trim(read_delimited(path, reading, wanted)), wanted)


def _read_parquet(path: Path, reading: Reading) -> Table:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        about = file.metadata
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_size(path, size=size, rows=about.num_rows, columns=about.num_columns)
        table = file.read()
    columns = [_arrow_texts(column) for column in table.columns]
    return Table(path.name, table.column_names, columns, np.arange(1, len(table) + 1), reading)


def frame_as_table(frame: pd.DataFrame, name: str, reading: Reading) -> Table:
    columns = [
        _arrow_texts(pa.chunked_array([pa.array(values)]))
        if values.dtype.kind in "iuf"
        else texts_of(values.astype(object).where(values.notna(), None).tolist())
        for _, values in frame.items()
    ]
    return Table(name, list(map(str, frame.columns)), columns, np.arange(1, len(frame) + 1), reading)


def _arrow_texts(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_nested(column.type) or pa.types.is_duration(column.type):
        return texts_of(column.to_pylist())
    return column.cast(pa.string()).fill_null("").combine_chunks()
