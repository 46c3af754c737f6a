"""SPSS, Stata and SAS files."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from medbp.tables.errors import InputError
from medbp.tables.files import check_size, encoding_of, read_bytes
from medbp.tables.keys import Reading
from medbp.tables.table import Table, text_of

READERS = {".sav": "sav", ".zsav": "sav", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
# pyreadstat knows a few display formats by their exact names. These are the families, in any width and style.
_MOMENT = re.compile(r"%-?t[cC]|DATETIME|DATEAMPM|YMDHMS|MDYAMPM|NLDATM|DTDATE|([BE]|IS)8601D[TNXZ]")
_DAY = re.compile(
    r"%-?t?d|[AEJS]?DATE(?!TIME|AMPM)|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYMON|WEEKDAT|WORDDAT|NLDATE|JULIAN|MINGUO|NENGO"
    r"|[A-Z]{3}DF(DD|DE|WDX|WKX)|([BE]|IS)8601DA"
)
_AS_BYTES = "ISO-8859-1"  # leaves every byte as it is
_UNSTATED = (None, "WINDOWS-1252", _AS_BYTES)  # what is reported of a file that names no encoding
_CARD = 80  # a SAS transport file is a whole number of 80-byte records


def read_statistical(path: Path, reading: Reading) -> Table:
    """A code that has a value label is replaced by it; labels.py reads amounts back."""
    import pyreadstat

    kind = READERS[path.suffix.lower()]
    read = getattr(pyreadstat, f"read_{kind}")
    _, about = read(path, metadataonly=True, encoding=reading.encoding or _AS_BYTES)
    check_size(path, rows=about.number_rows or 0, columns=about.number_columns)
    if kind == "xport":
        _check_whole(path, sum(about.variable_storage_width.values()))
    formats = set(filter(None, about.original_variable_types.values()))
    options = {
        "output_format": "dict",
        "extra_date_formats": list(filter(_DAY.match, formats)),
        "extra_datetime_formats": list(filter(_MOMENT.match, formats)),
    }
    encoding = reading.encoding
    if not encoding and about.file_encoding in _UNSTATED:
        encoding = _encoding_of_texts(*read(path, encoding=_AS_BYTES, **options))
    data, about = read(path, encoding=encoding, **options)
    codes = {
        name: {text_of(code): label for code, label in labels.items() if label.strip()}
        for name, labels in about.variable_value_labels.items()
    }
    columns = []
    for name, values in data.items():
        labels = codes.get(name, {})
        columns.append(pa.array([labels.get(cell, cell) for cell in map(text_of, values)], pa.string()))
    return Table(path.name, list(data), columns, np.arange(1, len(columns[0]) + 1), reading, value_labels=codes)


def _encoding_of_texts(data: dict[str, Any], about: Any) -> str:
    texts = [*data, *filter(None, about.column_labels)]
    texts += [label for labels in about.variable_value_labels.values() for label in labels.values()]
    for name, kind in about.readstat_variable_types.items():
        texts += dict.fromkeys(data[name]) if kind == "string" else ()
    return encoding_of("\n".join(text for text in texts if text and not text.isascii()).encode("latin-1"))


def _check_whole(path: Path, row_bytes: int) -> None:
    """A transport file does not state its number of rows, but only spaces may follow the last whole one."""
    data = read_bytes(path)
    start = data.find(b"HEADER RECORD*******OBS") + _CARD
    left_over = (len(data) - start) % row_bytes
    if len(data) % _CARD or data[len(data) - left_over :].strip(b" \0"):
        raise InputError(f"{path.name} ends in the middle of a row: it was cut short. Copy or export it again.")
