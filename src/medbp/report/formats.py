"""Results as JSON, and tables as a workbook."""

import io
import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from medbp.report.blocks import Table

DIGITS = 6  # enough for any reader, and short of where machines differ


def plain(value: Any) -> Any:
    """Dataclasses, frames and arrays as JSON values. A frame becomes {row: {column: value}}; NaN becomes null.

    A field with repr=False is left out, and the fields of one named `particular` join its neighbours.
    """
    if is_dataclass(value):
        stored = {field.name: plain(getattr(value, field.name)) for field in fields(value) if field.repr}
        return stored | (stored.pop("particular", None) or {})
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict(orient="index"))
    if isinstance(value, Mapping | pd.Series):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.{DIGITS}g}") if math.isfinite(value) else None
    return value


def as_json(results: Any) -> bytes:
    return (json.dumps(plain(results), indent=1, ensure_ascii=False) + "\n").encode()


def as_workbook(tables: Mapping[str, Table]) -> bytes:
    """A sheet per table. Numbers stay numbers, and text is never a formula or a link."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # the same file on every run
        bold = workbook.add_format({"bold": True})
        for name, table in tables.items():
            sheet = workbook.add_worksheet(name[:31])
            sheet.set_column(0, len(table.columns), 26)
            sheet.write_string(0, 0, f"{table.caption} {table.note}".strip())
            for column, heading in enumerate(table.columns):
                sheet.write_string(2, column, heading, bold)
            for row, (texts, values) in enumerate(zip(table.rows, table.values, strict=True), start=3):
                for column, (text, value) in enumerate(zip(texts, plain(values), strict=True)):
                    if type(value) in (int, float):
                        sheet.write_number(row, column, value)
                    else:
                        sheet.write_string(row, column, text)
    return file.getvalue()
