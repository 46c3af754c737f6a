"""What a page is made of: headings, sentences, tables and figures. They are plain values, which a renderer sets."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from medbp.language import _
from medbp.metrics.intervals import Interval, number

ESTIMATE = re.compile(r"(\S{1,11}) (\(\S{1,12}(?: to |～)\S{1,12}\))")  # a cell with its confidence limits
EQUATION_DIGITS = ".7g"  # a spline's cubes nearly cancel
Formats = str | Mapping[str, str]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Chart:
    """The caption says how to read the figure; `alt` says what is drawn, for those who cannot see it."""

    name: str
    figure: Figure
    caption: str
    alt: str


@dataclass(frozen=True)
class Picture:
    """A chart once it is drawn: `files` holds its bytes by suffix."""

    name: str
    caption: str
    alt: str
    files: dict[str, bytes]
    number: str = ""


@dataclass(frozen=True)
class Table:
    """`rows` hold the cells as shown, and `values` the same cells before formatting. `note` labels the data."""

    name: str
    caption: str
    columns: list[str]
    rows: list[list[str]]
    note: str = ""
    values: list[list[Any]] = field(default_factory=list)
    number: str = ""

    @classmethod
    def of(cls, name: str, frame: pd.DataFrame, caption: str, formats: Formats = ".3f") -> Table:
        """A named index becomes the first column. `formats` is one format, or one per column or row label."""
        labels = list(frame.index)
        if any(frame.index.names):
            frame = frame.reset_index()
        columns = [str(column) for column in frame.columns]
        values = [list(row) for row in frame.itertuples(index=False, name=None)]

        def format_of(column: str, label: Any) -> str:
            return formats if isinstance(formats, str) else formats.get(column, formats.get(label, ".3f"))

        rows = [
            [show(value, format_of(column, label)) for column, value in zip(columns, row, strict=True)]
            for label, row in zip(labels, values, strict=True)
        ]
        return cls(name, caption, columns, rows, values=values)


Block = str | Heading | Picture | Table  # a string is a paragraph
Blocks = Iterable[Block | Chart]


def show(value: Any, format_spec: str = ".3f") -> str:
    """One cell as text. Whole numbers take no decimals, and an empty cell is a dash."""
    if isinstance(value, bool | np.bool_):
        return _("yes") if value else _("no")
    if isinstance(value, Interval):
        return format(value, format_spec)
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        return number(float(value), format_spec) if np.isfinite(float(value)) else "–"
    return "–" if value is None else str(value)


def p_value(p: float, equals: str = "") -> str:
    return "< 0.001" if p < 0.001 else equals + show(p)


def plus(value: float, digits: str = EQUATION_DIGITS) -> str:
    """A term that is added in a formula, with its sign."""
    return f" {'+' if value > 0 else '−'} {abs(value):{digits}}" if value else ""
