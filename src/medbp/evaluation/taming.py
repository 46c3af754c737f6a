"""Laboratory values are often skewed, and now and then mistyped. Left so, they would handicap regression."""

from typing import Self

import numpy as np
from pydantic import BaseModel
from sklearn.base import BaseEstimator, TransformerMixin

from medbp.evaluation.arrays import Floats

TAIL = 0.025
WILD = 3  # widths of the middle 95%, beyond its ends
SKEWED = 1.0
FEW_VALUES = 10  # a score or a grade, which needs neither treatment


class Measurement(BaseModel):
    """A column to clip. With a `shift`, log(value + shift) is added as a further column."""

    column: int
    low: float
    high: float
    shift: float | None = None


def skewness(values: Floats) -> float:
    centred = values - values.mean()
    return float(np.mean(centred * centred * centred) / (centred.std() or 1.0) ** 3)


def tame(X: Floats, measurements: list[Measurement]) -> Floats:
    low, high = np.full(X.shape[1], -np.inf), np.full(X.shape[1], np.inf)
    for each in measurements:
        low[each.column], high[each.column] = each.low, each.high
    clipped = np.clip(X, low, high)
    logs = [np.log(np.maximum(clipped[:, each.column], 0) + each.shift) for each in measurements if each.shift]
    return np.column_stack([clipped, *logs]) if logs else clipped


class Tamer(TransformerMixin, BaseEstimator):
    """Clips wild values, and gives each skewed, non-negative measurement its logarithm beside it."""

    def fit(self, X: Floats, y: object = None) -> Self:
        ordered, tail = np.sort(X.T), int(np.ceil(TAIL * len(X)))
        self.measurements_ = []
        for column in np.flatnonzero((np.diff(ordered) > 0).sum(axis=1) >= FEW_VALUES):
            values = ordered[column]
            width = values[-1 - tail] - values[tail]
            if width > 0:
                step = 10 ** np.floor(np.log10(width))  # all is rounded, so as to hold no patient's own value
                low = step * np.floor((values[tail] - WILD * width) / step)
                high = step * np.ceil((values[-1 - tail] + WILD * width) / step)
                shift = None
                if values[0] >= 0 and skewness(np.clip(values, low, high)) > SKEWED:
                    positive = values[values > 0]
                    shift = float(f"{positive[int(TAIL * len(positive))]:.1g}")
                self.measurements_.append(Measurement(column=int(column), low=low, high=high, shift=shift))
        return self

    def transform(self, X: Floats) -> Floats:
        return tame(X, self.measurements_)
