"""The paper's section 3.2: fill or drop, winsorise, select by information gain, and scale to [0, 1]."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import entr
from sklearn.base import BaseEstimator, TransformerMixin

from medbp.metrics.arrays import Floats, Mask

MOST_MISSING = 0.3
MOST_GRADES = 10  # a column with no more distinct values is a score or a code, and is never winsorised


class Cleaning(TransformerMixin, BaseEstimator):
    """Keeps `inputs` columns at most. In `fit`, the second column of `y` is 1 for the event.

    A column over 30% missing is dropped if it matters little, which we take to be a gain below the median.
    """

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs

    def fit(self, X: Floats, y: Floats) -> Self:
        frame = pd.DataFrame(X)
        self.fill_ = frame.mean().fillna(0).to_numpy(copy=True)
        for block in _categories(X):
            known = X[~np.isnan(X[:, block[0]])][:, block]
            counts = np.append(len(known) - known.sum(), known.sum(axis=0))  # the reference level comes first
            self.fill_[block] = np.arange(1, len(counts)) == counts.argmax()

        lower, upper = frame.quantile([0.25, 0.75]).to_numpy()
        continuous = (frame.nunique().to_numpy() > MOST_GRADES) & (upper > lower)
        reach = 1.5 * (upper - lower)
        self.low_, self.high_ = np.where(continuous, [lower - reach, upper + reach], [[-np.inf], [np.inf]])

        repaired = self._repaired(X)
        self.gain_ = information_gain(repaired, y[:, 1] == 1)
        usable = (np.isnan(X).mean(axis=0) <= MOST_MISSING) | (self.gain_ >= np.median(self.gain_))
        by_gain = np.argsort(-self.gain_, kind="stable")
        self.columns_ = np.sort(by_gain[usable[by_gain]][: self.inputs])
        self.least_, span = repaired.min(axis=0), np.ptp(repaired, axis=0)
        self.span_ = np.where(span > 0, span, 1)
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray(((self._repaired(X) - self.least_) / self.span_)[:, self.columns_])

    def summary(self, X: Floats, names: Sequence[str]) -> pd.DataFrame:
        """What the fitted cleaning does to each column, by falling information gain."""
        columns = {
            "missing": np.isnan(X).mean(axis=0),
            "winsorised": ((self.low_ > X) | (self.high_ < X)).sum(axis=0),
            "gain": self.gain_,
            "kept": np.isin(np.arange(len(names)), self.columns_),
        }
        return pd.DataFrame(columns, index=list(names)).sort_values("gain", ascending=False, kind="stable")

    def by_column(self) -> pd.DataFrame:
        """For model.json."""
        scaling = {"gain": 1 / self.span_, "offset": -self.least_ / self.span_}
        return pd.DataFrame({"fill": self.fill_, "low": self.low_, "high": self.high_, **scaling}).iloc[self.columns_]

    def _repaired(self, X: Floats) -> Floats:
        return np.asarray(np.where(np.isnan(X), self.fill_, X).clip(self.low_, self.high_))


def information_gain(X: Floats, event: Mask) -> Floats:
    """In bits, with each column cut at its quartiles. The top value always starts a new bin."""
    cuts = np.minimum(np.quantile(X, [0.25, 0.5, 0.75], axis=0), np.nextafter(X.max(axis=0), -np.inf))
    bins = (cuts[:, np.newaxis] < X).sum(axis=0)
    joint = np.array([[(bins[rows] == k).sum(axis=0) for k in range(4)] for rows in (event, ~event)]) / len(X)
    apart = entr(joint.sum(axis=0)).sum(axis=0) + entr(joint.sum(axis=1)).sum(axis=0)
    return np.asarray(np.maximum(apart - entr(joint).sum(axis=(0, 1)), 0) / np.log(2))


def _categories(X: Floats) -> Iterator[list[int]]:
    """Runs of 0/1 columns that code one input: they share their gaps, and no row has two ones."""
    gaps = np.isnan(X)
    block: list[int] = []
    for column in np.flatnonzero(((X == 0) | (X == 1) | gaps).all(axis=0)).tolist():
        joins = block and column == block[-1] + 1 and (gaps[:, column] == gaps[:, block[0]]).all()
        if block and not (joins and np.nansum(X[:, [*block, column]], axis=1).max() <= 1):
            yield block
            block = []
        block.append(column)
    if block:
        yield block
