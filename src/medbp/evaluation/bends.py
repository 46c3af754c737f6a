"""What lets regression bend: a restricted cubic spline for a measurement, and an effect for each level of a code."""

from typing import Self

import numpy as np
from pydantic import BaseModel

from medbp.cohort.privacy import FEWEST_PATIENTS, patients_per_level
from medbp.metrics.arrays import Floats, Ints

FEW_VALUES = 10  # a column with no more is a score or a grade
# Harrell's quantiles for three, four, five and seven knots, by the least number of rows that gets them.
KNOTS = {
    0: np.linspace(0.1, 0.9, 3),
    200: np.linspace(0.05, 0.95, 4),
    600: np.linspace(0.05, 0.95, 5),
    2000: np.linspace(0.025, 0.975, 7),
}


class Bend(BaseModel):
    """Further columns for one input. A spline is `smooth`; a code's line may turn at each of its knots.

    `weights` make them uncorrelated with the straight line and with each other. The k-th has a standard deviation
    of 1 / k, so that a ridge penalty shrinks a wiggle more than a gentle curve.
    """

    column: int
    knots: list[float]
    smooth: bool
    weights: list[list[float]]

    @classmethod
    def fit(cls, column: int, values: Floats, groups: Ints) -> Self | None:
        known = ~np.isnan(values)
        ordered = np.sort(values := values[known])
        levels = np.append(ordered[:1], ordered[1:][ordered[1:] > ordered[:-1]])
        if len(levels) < 3:
            return None
        if smooth := len(levels) > FEW_VALUES:
            places = KNOTS[max(rows for rows in KNOTS if rows <= len(values))] * (len(values) - 1)
            knots = np.interp(places, np.arange(len(values)), ordered)
            step = 10 ** np.floor(np.log10(knots[-1] - knots[0] or 1) - 1)
            knots = np.array(sorted(set(step * np.rint(knots / step))))
        else:
            patients = patients_per_level(np.searchsorted(levels, values), groups[known], len(levels))
            knots = levels[patients >= FEWEST_PATIENTS]
        if len(knots) < 3:
            return None

        basis = _basis(values, knots, smooth)
        basis -= basis.mean(axis=0)
        line, curves = basis[:, 0], basis[:, 1:]
        without_line = np.vstack([-line @ curves / (line @ line), np.eye(curves.shape[1])])
        residuals = basis @ without_line
        variances, directions = np.linalg.eigh(residuals.T @ residuals / len(values))
        kept = np.flatnonzero(variances > 1e-12)[::-1]
        weights = without_line @ directions[:, kept] / np.sqrt(variances[kept]) / np.arange(1, len(kept) + 1)
        return cls(column=column, knots=knots.tolist(), smooth=smooth, weights=weights.tolist())

    def transform(self, values: Floats) -> Floats:
        return np.asarray(_basis(values, np.array(self.knots), self.smooth) @ np.array(self.weights))


def _basis(values: Floats, knots: Floats, smooth: bool) -> Floats:
    """The straight line, then a column for each knot but two. Both kinds are straight beyond the outer knots."""
    span = knots[-1] - knots[0]
    line, places = (values - knots[0]) / span, (knots[:, np.newaxis] - knots[0]) / span
    beyond = np.maximum(line - places, 0)  # a row for each knot, which NumPy does quicker than a column
    if not smooth:
        return np.concatenate([line[np.newaxis], beyond[1:-1]]).T
    cubes = beyond * beyond * beyond
    slopes = (cubes[:-1] - cubes[-1]) / (1 - places[:-1])
    return np.concatenate([line[np.newaxis], slopes[:-1] - slopes[-1]]).T
