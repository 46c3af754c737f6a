"""Cutting a wide table down, as a pipeline step so that it happens inside each training fold."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from medbp.metrics.arrays import Floats, Ints


class Strongest(TransformerMixin, BaseEstimator):
    """Keeps the `inputs` columns that correlate most with the outcome, as t tests would rank them.

    Unlike SelectKBest it takes constant columns, and tables that are narrow already, without warning.
    """

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs

    def fit(self, X: Floats, y: Floats) -> Self:
        self.columns_ = np.sort(np.argsort(-self.scores(X, y), kind="stable")[: self.inputs])
        return self

    def scores(self, X: Floats, y: Floats) -> Floats:
        """One score a column; the highest are kept. Override it to select by another rule."""
        gaps = np.isnan(X)
        X = np.where(gaps, np.nansum(X, axis=0) / np.maximum((~gaps).sum(axis=0), 1), X)
        deviation = X.std(axis=0)
        return np.asarray(np.abs((y - y.mean()) @ X) / np.where(deviation > 1e-12, deviation, np.inf))

    def transform(self, X: Floats) -> Floats:
        return X[:, self.columns_]

    def by_column(self) -> pd.DataFrame:
        """For model.json; see saved_network.py."""
        return pd.DataFrame(index=self.columns_)


class Chosen(BaseEstimator):
    """Keeps the given columns."""

    def __init__(self, columns: Ints) -> None:
        self.columns = columns

    def fit(self, X: Floats, y: Floats) -> Self:
        self.columns_ = self.columns
        return self

    def transform(self, X: Floats) -> Floats:
        return X[:, self.columns_]
