"""Symptoms as 0 and 1, and the paper's two ways of reducing them. Each is a step of a pipeline."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA

from medbp.evaluation.selection import Strongest
from medbp.metrics.arrays import Floats, Mask

HIGHEST_GRADE = 10


def is_symptom(X: Floats) -> Mask:
    """The columns that hold grades: whole numbers from 0, which means absent, to HIGHEST_GRADE at most."""
    graded = (np.round(X) == X) & (X >= 0) & (X <= HIGHEST_GRADE)
    return np.asarray((graded | np.isnan(X)).all(axis=0) & ((X == 0).any(axis=0) | ~(X > 1).any(axis=0)))


def has_grades(X: Floats) -> bool:
    """Whether coding as 0 and 1 loses anything."""
    return any(len(np.unique(column[~np.isnan(column)])) > 2 for column in X.T)


class Present(TransformerMixin, BaseEstimator):
    """1 for a symptom of any grade, or for a measurement above its median. A blank is 0."""

    def fit(self, X: Floats, y: Floats | None = None) -> Self:
        self.cuts_ = np.zeros(X.shape[1])
        for column in np.flatnonzero(~is_symptom(X)):
            values = X[~np.isnan(X[:, column]), column]
            # Where most values are the highest, as in a 1/2 coding, nothing lies above the median.
            self.cuts_[column] = min(np.median(values), np.nextafter(values.max(), -np.inf))
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray(self.cuts_ < X, dtype=float)


class MostFrequent(Strongest):
    """Keeps the `inputs` columns that are most often present. It takes coded and uncoded columns alike."""

    def scores(self, X: Floats, y: Floats) -> Floats:
        return np.asarray(Present().fit_transform(X).mean(axis=0))


class Components(TransformerMixin, BaseEstimator):
    """The first `inputs` principal components, or as many as the table has."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs

    def fit(self, X: Floats, y: Floats | None = None) -> Self:
        self.pca_ = PCA(svd_solver="covariance_eigh").fit(X)
        self.explained_ = np.cumsum(self.pca_.explained_variance_ratio_)
        # Components without variance are rounding error, which the network's scaling would magnify.
        self.kept_ = min(self.inputs, int(np.sum(self.pca_.explained_variance_ratio_ > 1e-10)))
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray((X - self.pca_.mean_) @ self.pca_.components_[: self.kept_].T)
