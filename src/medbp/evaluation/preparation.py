"""How regression and the tuned network see the inputs: outliers limited, logarithms taken, and then gaps filled.

Everything is learnt from observed values and rounded, so that a saved model holds no patient's own value.
"""

from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.evaluation.bends import FEW_VALUES, Bend
from medbp.metrics.arrays import Floats, Ints

TAIL = 0.025
WILD = 3  # widths of the middle 95%, beyond its ends
SKEWED = 1.0
GAP_SCALE = 0.5  # that of a column which is half empty, so that the effect of a rarer gap is shrunk more
MOST_BENT_COLUMNS = 200


class Limits(BaseModel):
    """A column to clip. With a `shift`, log(value + shift) is added as a further column."""

    column: int
    low: float
    high: float
    shift: float | None = None


class Preparation(BaseModel):
    """Its output is the chosen `columns`, their logarithms, their bends, and whether each of `gaps` is empty.

    A gap takes the mean of its output column, unless `fill` gives other standardised values.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    columns: list[int]
    limits: list[Limits]
    bends: list[Bend] = []
    gaps: list[int] = []
    centre: list[float] = []
    scale: list[float] = []
    fill: list[float] = []

    @classmethod
    def fit(cls, X: Floats, groups: Ints, columns: Ints | None = None, bends: bool = False) -> Self:
        return cls.fit_transform(X, groups, columns, bends)[0]

    @classmethod
    def fit_transform(cls, X: Floats, groups: Ints, columns: Ints | None, bends: bool) -> tuple[Self, Floats]:
        columns = np.arange(X.shape[1]) if columns is None else columns
        chosen = X[:, columns]
        limits = _limits(chosen, groups)
        limited = limit(chosen, limits)
        found = _bends(limited, limits, groups) if bends and len(columns) <= MOST_BENT_COLUMNS else []
        unscaled = cls(columns=columns.tolist(), limits=limits, bends=found, gaps=_gaps(chosen, groups))

        values = unscaled._derive(chosen, limited)
        empty = np.isnan(values)
        known = np.maximum(len(values) - np.count_nonzero(empty, axis=0), 1)
        values[empty] = 0
        centre = values.sum(axis=0) / known
        values -= centre
        values[empty] = 0
        scale = np.sqrt((values * values).sum(axis=0) / known)
        scale[scale <= 1e-12 * np.abs(centre)] = 1
        scale[limited.shape[1] :] = 1  # bends have their scale already
        scale[len(scale) - len(unscaled.gaps) :] = GAP_SCALE
        preparation = unscaled.model_copy(update={"centre": centre.tolist(), "scale": scale.tolist()})
        return preparation, np.divide(values, scale, order="C")

    def transform(self, X: Floats) -> Floats:
        chosen = X[:, self.columns]
        values = self._derive(chosen, limit(chosen, self.limits))
        values -= self.centre
        standard: Floats = np.divide(values, self.scale, order="C")
        np.copyto(standard, self.fill or 0.0, where=np.isnan(standard))
        return standard

    def _derive(self, chosen: Floats, limited: Floats) -> Floats:
        bent = (bend.transform(limited[:, bend.column]) for bend in self.bends)
        return np.hstack([limited, *bent, np.isnan(chosen[:, self.gaps])])


def skewness(values: Floats) -> Floats:
    """Along the last axis, leaving out gaps."""
    known = ~np.isnan(values)
    centred = values - values.mean(axis=-1, where=known, keepdims=True)
    squares = centred * centred
    variance, cubed = (powers.mean(axis=-1, where=known) for powers in (squares, squares * centred))
    return np.asarray(cubed / np.where(variance > 0, variance, 1) ** 1.5)


def limit(X: Floats, limits: list[Limits]) -> Floats:
    """The clipped columns, then the logarithms. Gaps stay gaps."""
    low, high = np.full(X.shape[1], -np.inf), np.full(X.shape[1], np.inf)
    for each in limits:
        low[each.column], high[each.column] = each.low, each.high
    clipped = np.clip(X, low, high)
    logs = [np.log(np.maximum(clipped[:, each.column], 0) + each.shift) for each in limits if each.shift]
    return np.column_stack([clipped, *logs]) if logs else clipped


def _limits(X: Floats, groups: Ints) -> list[Limits]:
    ordered, known = np.sort(np.ascontiguousarray(X.T)), np.count_nonzero(~np.isnan(X), axis=0)
    columns, tail = np.arange(len(known)), np.minimum(np.ceil(TAIL * known).astype(int), len(X) - 1)
    bottom, top = ordered[columns, tail], ordered[columns, known - 1 - tail]
    lowest, highest = _fifth_most_extreme(X, ordered, groups)
    usable = lowest < highest  # any other column tells under five patients from the rest, so it gets no effect
    measured = usable & (bottom < top) & (np.count_nonzero(np.diff(ordered) > 0, axis=1) >= FEW_VALUES)

    low, high = np.where(measured, [bottom, top], np.where(usable, [lowest, highest], 0))
    step, reach = 10 ** np.floor(np.log10(np.where(usable, high - low, 1))), WILD * measured * (high - low)
    low, high = step * np.floor((low - reach) / step), step * np.ceil((high + reach) / step)
    limits = [Limits(column=column, low=low[column], high=high[column]) for column in columns.tolist()]

    amounts = columns[measured & (ordered[:, 0] >= 0)]
    for column in amounts[skewness(ordered[amounts].clip(low[amounts, None], high[amounts, None])) > SKEWED]:
        positive = ordered[column, ordered[column] > 0]
        limits[column].shift = float(f"{positive[int(TAIL * len(positive))]:.1g}")
    return limits


def _fifth_most_extreme(X: Floats, ordered: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """For each column, the value that five patients reach from below, and from above; NaN if it has fewer."""
    lows = highs = ordered
    if (patients := count_patients(groups)) < FEWEST_PATIENTS:
        return np.full(X.shape[1], np.nan), np.full(X.shape[1], np.nan)
    if patients < len(groups):
        order = np.argsort(groups, kind="stable")
        starts = np.unique(groups[order], return_index=True)[1]
        lows, highs = (np.sort(extreme.reduceat(X[order], starts).T) for extreme in (np.fmin, np.fmax))
    from_top = np.count_nonzero(~np.isnan(highs), axis=1) - FEWEST_PATIENTS
    return lows[:, FEWEST_PATIENTS - 1], highs[np.arange(len(highs)), from_top]


def _bends(limited: Floats, limits: list[Limits], groups: Ints) -> list[Bend]:
    """A measurement that has a logarithm bends on that scale."""
    logs = iter(range(len(limits), limited.shape[1]))
    columns = [next(logs) if each.shift else each.column for each in limits]
    return [bend for column in columns if (bend := Bend.fit(column, limited[:, column], groups))]


def _gaps(X: Floats, groups: Ints) -> list[int]:
    """One column for each pattern of gaps that enough patients have, and enough have not."""
    empty, patterns = np.isnan(X), dict[bytes, int]()
    for column in np.flatnonzero(empty.sum(axis=0) >= FEWEST_PATIENTS).tolist():
        rows = empty[:, column]
        if min(count_patients(groups[rows]), count_patients(groups[~rows])) >= FEWEST_PATIENTS:
            patterns.setdefault(np.packbits(rows).tobytes(), column)
    return list(patterns.values())
