"""Counting patients, so that no output names or describes a handful of them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.cohort.columns import Column

FEWEST_PATIENTS = 5  # a category of fewer is never named
OTHER = "(other)"


def count_patients(groups: NDArray[np.int64]) -> int:
    return len(np.unique(groups))


def patients_per_level(codes: NDArray[np.integer], groups: NDArray[np.int64], levels: int) -> NDArray[np.intp]:
    present = codes >= 0
    pairs = pd.unique(groups[present] * levels + codes[present])
    return np.bincount(pairs % max(levels, 1), minlength=levels)


def pool_rare(column: Column, groups: NDArray[np.int64]) -> Column:
    """Pool the categories of too few patients, so that their names reach no output."""
    if not isinstance(column.values, pd.Categorical):
        return column
    levels, codes = column.values.categories, column.values.codes
    rare = (patients_per_level(codes, groups, len(levels)) < FEWEST_PATIENTS) | (levels == OTHER)
    if not rare.any():
        return column
    recode = np.append(np.where(rare, (~rare).sum(), np.cumsum(~rare) - 1), -1)
    values = pd.Categorical.from_codes(recode[codes], [*levels[~rare], OTHER])
    remark = f"{rare.sum():,} level(s) of fewer than {FEWEST_PATIENTS} patients were pooled as {OTHER}"
    return Column("category", values, [*column.remarks, remark], signs=column.signs)
