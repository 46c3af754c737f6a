"""`medbp.read_table`: any supported file as a typed DataFrame."""

import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from medbp.cohort.checks.roles import date_columns, holds_codes, named_as_identifier
from medbp.tables.columns import read_column
from medbp.tables.dates import read_dates
from medbp.tables.formats import open_table
from medbp.tables.keys import Reading
from medbp.tables.table import Distinct
from medbp.tables.words import tidy


def read_table(path: str | Path, *, categorical: Collection[str] = (), **options: Any) -> pd.DataFrame:
    """Read CSV, TSV, Excel, SPSS, Stata, SAS or Parquet as a study would, but with no category pooled.

    Numbers and yes/no words become float64, dates datetime64, identifiers text and other words categories.
    `options` are the spec's reading keys: sheet, encoding, header_row, decimal, date_order and missing.
    Raises InputError for a file that is ambiguous, and warns of rows skipped as totals or footnotes.
    """
    table = open_table(Path(path), Reading.checked(options))
    table.check_missing()
    stated = {table.position(name) for name in categorical}
    dated = date_columns(table, (name for name in table.names if table.position(name) not in stated))
    dates = read_dates(table, dated)
    columns: dict[str, Any] = {}
    for position, name in enumerate(table.names):
        if name in dates:
            columns[name] = dates[name].astype("datetime64[ns]")
        elif position not in stated and (named_as_identifier(name) or holds_codes(table, name)):
            columns[name] = Distinct.of(table[name]).map(lambda text: tidy(text) or None, object)
        else:
            columns[name] = read_column(table, name, categorical=position in stated).values
    for remark in table.remarks:
        warnings.warn(remark, stacklevel=2)
    return pd.DataFrame(columns)
