"""Counting patients, so that no output names or describes a handful of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.language import N_, _
from medbp.tables.columns import Column
from medbp.tables.words import fold

FEWEST_PATIENTS = 5  # a category of fewer is never named
OTHER = N_("(other)")
_POOLED = N_("Categories of fewer than {fewest} patients ({count:,} in all) were pooled as {other}.")
_BLANKED = N_("Categories of fewer than {fewest} patients ({count:,} in all) were read as missing.")


def count_patients(groups: NDArray[np.int64]) -> int:
    return len(pd.unique(groups))


def patients_per_level(codes: NDArray[np.integer], groups: NDArray[np.int64], levels: int) -> NDArray[np.intp]:
    present = codes >= 0
    pairs = pd.unique(groups[present] * levels + codes[present])
    return np.bincount(pairs % max(levels, 1), minlength=levels)


def pool_rare(column: Column, groups: NDArray[np.int64]) -> Column:
    """Pool the categories of too few patients, so that their names reach no output. Too small a pool is missing."""
    if not isinstance(column.values, pd.Categorical):
        return column
    levels, codes, other = column.values.categories, column.values.codes, _(OTHER)
    rare = (patients_per_level(codes, groups, len(levels)) < FEWEST_PATIENTS) | (levels.map(fold) == fold(other))
    if not rare.any():
        return column
    kept, pooled = list(levels[~rare]), count_patients(groups[np.append(rare, False)[codes]]) >= FEWEST_PATIENTS
    recode = np.append(np.where(rare, len(kept) if pooled else -1, np.cumsum(~rare) - 1), -1)
    values = pd.Categorical.from_codes(recode[codes], pd.Index(kept + [other] * pooled, dtype=object))
    remark = _(_POOLED if pooled else _BLANKED, count=rare.sum(), fewest=FEWEST_PATIENTS, other=other)
    return replace(column, values=values, remarks=[*column.remarks, remark])


def blank_rare(column: Column, groups: NDArray[np.int64]) -> Column:
    """Make missing each category, yes or no that too few of these patients have: no prediction may rest on them."""
    if column.kind == "number":
        return column
    values = pd.Categorical(column.values)
    patients = patients_per_level(values.codes, groups, len(values.categories))
    rare = (patients > 0) & (patients < FEWEST_PATIENTS)
    if not rare.any():
        return column
    remark = _(_BLANKED, count=rare.sum(), fewest=FEWEST_PATIENTS)
    return replace(blank(column, list(values.categories[rare])), remarks=[*column.remarks, remark])


def blank(column: Column, levels: Sequence[str | float]) -> Column:
    values = column.values.copy()
    values[pd.Series(values).isin(levels).to_numpy()] = np.nan
    return replace(column, values=values)
