"""The paper's section 3.2: fill or drop, winsorise, select by information gain, and scale to [0, 1].

Each step learns what it needs from the matrix, so that the same pipeline serves an external table's fewer inputs.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import entr
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from medbp.evaluation.selection import Strongest
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats, Mask

MOST_MISSING = 0.3
MOST_GRADES = 10  # a column with no more distinct values is a score or a code, and is never winsorised


def paper_cleaning(inputs: int) -> Estimator:
    """A transformer that keeps `inputs` columns at most. In `fit`, the second column of `y` is the event."""
    return make_pipeline(Repair(), InformationGain(inputs), MinMaxScaler())


class Repair(TransformerMixin, BaseEstimator):
    """Drops columns over 30% missing (unless all are), fills gaps, and pulls outliers in to the box plot's fences."""

    def fit(self, X: Floats, y: object = None) -> Self:
        frame = pd.DataFrame(X)
        dense = (frame.isna().mean() <= MOST_MISSING).to_numpy()
        self.columns_ = np.flatnonzero(dense | ~dense.any())

        self.fill_ = frame.mean().fillna(0).to_numpy(copy=True)
        for block in _categories(X):
            known = X[~np.isnan(X[:, block[0]])][:, block]
            counts = np.append(len(known) - known.sum(), known.sum(axis=0))  # the reference level comes first
            self.fill_[block] = np.arange(1, len(counts)) == counts.argmax()

        lower, upper = frame.quantile([0.25, 0.75]).to_numpy()
        continuous = (frame.nunique().to_numpy() > MOST_GRADES) & (upper > lower)
        reach = 1.5 * (upper - lower)
        self.low_, self.high_ = np.where(continuous, [lower - reach, upper + reach], [[-np.inf], [np.inf]])
        return self

    def outliers(self, X: Floats) -> Mask:
        return np.asarray((self.low_ > X) | (self.high_ < X))

    def transform(self, X: Floats) -> Floats:
        return np.asarray(np.where(np.isnan(X), self.fill_, X).clip(self.low_, self.high_)[:, self.columns_])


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


class InformationGain(Strongest):
    """Keeps the columns that say most about whether the event happened."""

    def scores(self, X: Floats, y: Floats) -> Floats:
        """In bits, with each column cut at its quartiles. The top value always starts a new bin."""
        cuts = np.minimum(np.quantile(X, [0.25, 0.5, 0.75], axis=0), np.nextafter(X.max(axis=0), -np.inf))
        bins, event = (cuts[:, np.newaxis] < X).sum(axis=0), y[:, 1] == 1
        joint = np.array([[(bins[rows] == k).sum(axis=0) for k in range(4)] for rows in (event, ~event)]) / len(X)
        apart = entr(joint.sum(axis=0)).sum(axis=0) + entr(joint.sum(axis=1)).sum(axis=0)
        return np.asarray(np.maximum(apart - entr(joint).sum(axis=(0, 1)), 0) / np.log(2))
