"""Codes among amounts: values that stand apart from the rest of a column, such as 999, -9 or 1900-01-01."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from medbp.cohort.spec import Spec
from medbp.language import _
from medbp.tables.errors import InputError, mentioned, quoted, spec_line
from medbp.tables.table import Floats, Table, text_of

MOST_CODES = 5  # side by side, as in 997, 998, 999
TAIL = 20  # the last rows, which show how fast a column thins out
LIKE_A_CODE, UNUSUAL, RARE = 0.05, 1e-3, 1e-6  # the more a value looks like a code, the less a gap must surprise
REPEATED = 3  # rows
ABSURD = 50  # times the next value
DECADE = 3652  # days


def check_codes(table: Table, columns: Mapping[str, NDArray[Any]], spec: Spec) -> list[str]:
    """Refuse codes in columns of numbers or of datetime64 dates, a value for each row of the table.

    Returns a note on each column that the spec allows as it is.
    """
    found, sentences, notes = {}, [], []
    for name, values in columns.items():
        dates = values.dtype.kind == "M"
        numbers = (values - np.datetime64(0, "D")) / np.timedelta64(1, "D") if dates else values
        if not (codes := find_codes(numbers, dates=dates)):
            continue
        coded = np.isin(numbers, codes)
        if spec.allows(name):
            notes.append(
                _(
                    "{column} has values far from the rest. They were kept because the spec allows it.",
                    column=mentioned([name]),
                )
            )
            continue
        found[name] = [_written(code, dates) for code in codes]
        low, high = (_written(end(numbers[~coded]), dates) for end in (np.nanmin, np.nanmax))
        sentences.append(
            f"Column {quoted(name)} of {table.file} has {' or '.join(found[name])} in {coded.sum():,} row(s), first "
            f"in row {table.rows[coded][0]}. That stands apart from its other values, which run from {low} to {high}."
        )
    if found:
        raise InputError(
            "\n".join(sentences[:20])
            + "\nSuch a value is usually a code for missing, or a typing error. Correct the cells, or put this line "
            f"at the top of the spec:\n  {table.reading.missing_line(found)}\n"
            f"If the values are true, keep them with this line instead:\n  {spec_line('allow', [*spec.allow, *found])}"
        )
    return notes


def _written(value: float, date: bool) -> str:
    return str(np.datetime64(int(value), "D")) if date else text_of(float(value))


def find_codes(values: NDArray[Any], *, dates: bool = False) -> list[float]:
    """The values that stand apart, in rising order. NaN is ignored, and dates are day numbers.

    A value stands apart if the column's own tail would hardly ever leave so wide a gap before so many rows.
    So a long tail passes, and so does a pile at a detection limit, which the tail runs up to.
    """
    distinct, counts = np.unique(values[np.isfinite(values)].astype(float), return_counts=True)
    found: list[float] = []
    while codes := (
        _at_top(-distinct[::-1], counts[::-1], -1, dates)
        or _at_top(distinct, counts, 1, dates)
        or ([] if dates else _piles_of_nines(distinct, counts))
    ):  # one code can hide another
        found += codes
        kept = ~np.isin(distinct, codes)
        distinct, counts = distinct[kept], counts[kept]
    return sorted(found)


def _at_top(distinct: Floats, counts: NDArray[np.intp], sign: int, dates: bool) -> list[float]:
    """The codes among the last of the rising values, which have been multiplied by `sign`."""
    for first in reversed(range(max(len(distinct) - MOST_CODES, 2), len(distinct))):
        rest, codes, rows = distinct[:first], distinct[first:], counts[first:]
        gap = codes[0] - rest[-1]
        if dates:
            chance = RARE if gap > DECADE and (gap > rest[-1] - rest[0] or rows.min() >= REPEATED) else 0
        else:
            chance = _telling_chance(rest, codes, rows, sign)
        if chance and counts[:first].sum() >= 10 and _chance_of_gap(rest, counts[:first], gap) ** rows.sum() < chance:
            return [float(sign * code) for code in codes]
    return []


def _telling_chance(rest: Floats, codes: Floats, rows: NDArray[np.intp], sign: int) -> float:
    """How unlikely the gap must be for these to be codes; 0 if they look like amounts, whatever the gap."""
    gap, repeated = codes[0] - rest[-1], rows.max() >= REPEATED
    # A code at the other end must not widen the range.
    width = min(rest[-1] - rest[0], 2 * (rest[-1] - rest[(len(rest) - 1) // 2]))
    if 0 in codes or (sign > 0 and codes[-1] == 1):  # none and all
        return 0
    if codes[0] > ABSURD * max(abs(rest[0]), abs(rest[-1])):
        return UNUSUAL
    typed = all(map(_typed_as_code, codes))
    if sign < 0 and rest[-1] <= 0 < codes[0]:  # the only negative values
        return LIKE_A_CODE if not (codes % 1).any() and (repeated or typed or gap > width / 2) else 0
    if codes[0] < 0 and (len(rest) <= 10 or rest[-1] > 3 * codes[0]):  # merely the smaller amounts
        return 0
    if typed and gap > width:
        return LIKE_A_CODE if repeated or codes[-1] % 10 == 9 else UNUSUAL
    if typed and repeated and (abs(codes[0]) > 10 or gap > width / 2):
        return UNUSUAL
    far = gap > max(2 * width, codes[-1] - codes[0])
    return RARE if far and rows.min() >= REPEATED and len(rest) > 2 and not _next_dose(rest, codes[0]) else 0


def _typed_as_code(value: float) -> bool:
    """9, 98, 997, 999.9, 77, 888 and the like."""
    return bool(re.fullmatch(r"9+[5-8]?|9+\.9+|7+|8+", f"{abs(value):.15g}"))


def _next_dose(rest: Floats, value: float) -> bool:
    """Whether the value continues a series such as 0, 1, 10, 100."""
    return bool(len(rest) <= 10 and rest[-2] > 0 and value / rest[-1] <= 2 * rest[-1] / rest[-2])


def _chance_of_gap(rest: Floats, counts: NDArray[np.intp], gap: float) -> float:
    """The chance that a row beyond `rest` clears the gap, if its tail is a power law (Hill's estimate)."""
    step = float(np.median(np.diff(rest[-6:])))  # rounding alone leaves this gap
    rest = rest - min(rest[0], 0) + step
    tail = np.repeat(rest[-TAIL:], np.minimum(counts[-TAIL:], TAIL))[-min(TAIL, int(counts.sum()) // 2) :]
    thinning = (np.log(tail / tail[0]).sum() + math.log1p(step / rest[-1])) / len(tail)
    return math.exp(-math.log1p(max(gap - step, 0) / rest[-1]) / thinning)


def _piles_of_nines(distinct: Floats, counts: NDArray[np.intp]) -> list[float]:
    """A 99 or 999 within a column's range, but far commoner than the values around it."""
    for place in np.flatnonzero((counts >= 2 * REPEATED) & (len(counts) > 10)).tolist():
        if distinct[place] in (99, 999, 9999, 99999, 99.9, 999.9):
            around = np.delete(counts[max(place - 10, 0) : place + 11], min(place, 10))
            if counts[place] > 4 * around.max() + 2:
                return [float(distinct[place])]
    return []
