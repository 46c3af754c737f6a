"""Symptoms as 0 and 1, and the paper's two ways of reducing them. Each is a step of a pipeline."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA

from medbp.cohort import Cohort
from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.evaluation.selection import Strongest
from medbp.metrics.arrays import Floats, Mask

HIGHEST_GRADE = 10
MOST_SYMPTOMS_LISTED = 40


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

    def by_column(self) -> pd.DataFrame:
        """For model.json."""
        return pd.DataFrame({"above": self.cuts_})


def well_collected(X: Floats, rate: float) -> Mask:
    """The columns that are filled in for at least this share of the rows; or all, if that leaves none that varies."""
    enough = (~np.isnan(X)).mean(axis=0) >= rate
    return np.asarray(enough | ~np.ptp(Present().fit_transform(X)[:, enough], axis=0).any())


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


@dataclass(frozen=True)
class Inputs:
    """What coding and the two reductions made of the cleaned records."""

    coded: int
    cut_at_median: list[str]
    commonest: pd.DataFrame  # each one's `share` of the records, and whether it is `kept`
    frequent: int
    collected: int  # the symptoms from which the components are made
    components: int
    explained: float  # by those components, as a share of the variance


def describe(cohort: Cohort, rows: Mask, frequent: MostFrequent, components: Components) -> Inputs:
    """Unless the table is public, a symptom that would point to a few patients is not listed."""
    X, groups, names = cohort.X[rows], cohort.groups[rows], np.array(cohort.schema.names)
    coded = Present().fit_transform(X)
    share = coded.mean(axis=0)
    listed = [
        column
        for column in np.argsort(-share, kind="stable")[:MOST_SYMPTOMS_LISTED]
        if cohort.spec.public
        or all(count_patients(groups[coded[:, column] == code]) >= FEWEST_PATIENTS for code in (0, 1))
    ]
    return Inputs(
        coded=len(names),
        cut_at_median=names[~is_symptom(X)].tolist(),
        commonest=pd.DataFrame({"share": share[listed], "kept": np.isin(listed, frequent.columns_)}, names[listed]),
        frequent=len(frequent.columns_),
        collected=components.pca_.n_features_in_,
        components=components.kept_,
        explained=float(components.explained_[components.kept_ - 1]),
    )
