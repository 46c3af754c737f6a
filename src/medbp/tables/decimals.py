"""Settle whether 1,234 or 1.234 is a decimal or a thousand: by the column, the spec, then the file."""

from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from medbp.tables.errors import InputError
from medbp.tables.table import Table, matches

Mark = Literal[".", ","]


def ambiguous_pattern(marks: str) -> str:
    """The pattern of a number that can be read both ways."""
    return rf"^-?[1-9][0-9]{{0,2}}[{marks}][0-9]{{3}}$"


def looks_grouped(cells: pa.Array, values: NDArray[np.float64]) -> bool:
    """A column such as 950, 1.234, 2.100 holds whole numbers, or else very odd measurements."""
    size = np.abs(values)
    if (size >= 1000).any() or not (size >= 100).any():
        return False
    grouped = matches(cells, ambiguous_pattern("."))
    others = size[~grouped & ~np.isnan(size)]
    return bool(grouped.any() and (others >= 100).any() and (others % 1 == 0).all())


def points_may_group(table: Table) -> bool:
    """Whether the file is of a kind in which 1.234 might be a thousand."""
    if table.separator is None or table.reading.decimal == ".":
        return False
    return table.reading.decimal == "," or table.separator == ";" or _file_mark(table) == ","


def decimal_mark(table: Table, name: str, text: str, grouped: bool, usual: Mark | None) -> Mark:
    """The decimal mark of a column in which `text` can be read both ways."""
    in_file = _file_mark(table)
    if grouped and in_file == ".":
        in_file = None  # the column and the file disagree
    if in_file and usual and in_file != usual:
        in_file = usual = None  # the file and the training table disagree
    if mark := _shown_mark(table[name]) or table.reading.decimal or in_file or usual:
        return mark
    raise InputError(
        f"{table.cell(name, text)}, which could be a decimal or a thousand. "
        'State the decimal mark: decimal = "." or decimal = ",".'
    )


def _shown_mark(cells: pa.Array) -> Mark | None:
    """The decimal mark of the cells that can be read in only one way, if they agree."""

    def shown(mark: str, other: str) -> bool:
        forms = (
            rf"([0-9]+[{other}][0-9]{{3}}|0|[0-9]{{4,}})[{mark}][0-9]+",  # 1,234.5 or 0.123 or 1234.567
            rf"[0-9]+[{mark}]([0-9]{{1,2}}|[0-9]{{4,}})",  # 1.5 or 1.2345
            rf"[0-9]{{1,3}}([{other}][0-9]{{3}}){{2,}}",  # 1,234,567
        )
        return bool(matches(cells, rf"^[\s<>+-]*({'|'.join(forms)})\s*$").any())

    point, comma = shown(".", ","), shown(",", ".")
    return None if point == comma else "." if point else ","


def _file_mark(table: Table) -> Mark | None:
    if "mark" not in table.cache:
        table.cache["mark"] = _shown_mark(pa.concat_arrays([cells[:1000] for cells in table.columns]))
    mark: Mark | None = table.cache["mark"]
    return mark
