"""The pieces of a page: headings, sentences, tables and figures, each able to show itself as HTML."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from medbp.metrics.intervals import Interval, number

TEMPLATES = Environment(
    loader=PackageLoader("medbp.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
MOST_ROWS_SHOWN = 80
Formats = str | Mapping[str, str]


@dataclass(frozen=True)
class Heading:
    text: str

    def html(self) -> str:
        return _macro("heading", self.text)


@dataclass(frozen=True)
class Sentence:
    text: str

    def html(self) -> str:
        return _macro("sentence", self.text)


@dataclass(frozen=True)
class Picture:
    caption: str
    alt: str
    files: dict[str, bytes]

    def html(self) -> str:
        source = "data:image/svg+xml;base64," + base64.b64encode(self.files["svg"]).decode()
        return _macro("figure", source, self.caption, self.alt)


@dataclass(frozen=True)
class Table:
    """`rows` hold the cells as shown, and `values` the same cells before formatting."""

    caption: str
    note: str
    columns: list[str]
    rows: list[list[str]]
    values: list[list[Any]]

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, caption: str, note: str = "", formats: Formats = ".3f") -> "Table":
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
        return cls(caption, note, columns, rows, values)

    def html(self) -> str:
        cut = f" The first {MOST_ROWS_SHOWN} rows; the workbook has all {len(self.rows):,}."
        caption = self.caption + (cut if len(self.rows) > MOST_ROWS_SHOWN else "")
        return _macro("table", caption, self.note, self.columns, self.rows[:MOST_ROWS_SHOWN])


def show(value: Any, format_spec: str = ".3f") -> str:
    """One cell as text. Whole numbers take no decimals, and what is undefined is a dash."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Interval):
        return format(value, format_spec)
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        return number(float(value), format_spec) if np.isfinite(float(value)) else "–"
    return "–" if value is None else str(value)


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else show(p)


def _macro(name: str, *arguments: Any) -> str:
    return str(getattr(TEMPLATES.get_template("blocks.html").module, name)(*arguments))
