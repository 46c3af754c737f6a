"""SPSS and Stata value labels name the categories of a column, or only a few points of an amount."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from medbp.tables.table import Distinct, Table

_NO_ANSWER = re.compile(r"9+[7-9]|77+|88+|-1|-[7-9]+")  # the customary codes for one
_STRAYS = 0.05  # the share of a column of categories that may be mistyped codes, which have no label


def labelled_amounts(table: Table, name: str) -> dict[str, float]:
    """The amount behind each label: 0 for "no pain" and 99 for "99 or older", but none for 99 "not examined"."""
    labels = _labels(table, name)
    uses = Counter(labels.values())
    return {
        label: float(code)
        for code, label in labels.items()
        if uses[label] == 1 and not _is_number(label) and (code in label or not _NO_ANSWER.fullmatch(code))
    }


def is_amount(table: Table, name: str) -> bool:
    """Whether a labelled column is an amount: its other values lie between the labels, or outnumber them."""
    codes = [float(code) for code in _labels(table, name)]
    if len(codes) < 2:
        return bool(codes)
    cells = Distinct.of(table[name])
    filled = np.array([not table.is_missing(text) for text in cells.texts])
    values = pd.to_numeric(pd.Series(cells.texts), errors="coerce").to_numpy(float)
    bare = filled & ~np.isnan(values)
    between = ((values > min(codes)) & (values < max(codes))).any()
    return bool(
        cells.counts[bare].sum() > _STRAYS * cells.counts[filled].sum() and (between or bare.sum() > len(codes))
    )


def _labels(table: Table, name: str) -> dict[str, str]:
    """The labels of numeric codes, but for those that mean missing."""
    labels, missing = table.labels(name), table.missing_codes(name)
    return {
        code: label
        for code, label in labels.items()
        if _is_number(code) and not table.is_missing(label) and label not in missing
    }


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text))
