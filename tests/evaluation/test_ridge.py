"""The comparison's regressions, along the whole ladder of penalties, against scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from medbp.evaluation.fitting import PENALTIES
from medbp.evaluation.ridge import MOST_ROTATED_COLUMNS, regression_path


@pytest.mark.parametrize("logistic", [False, True])
@pytest.mark.parametrize("columns", [12, MOST_ROTATED_COLUMNS + 1])
def test_every_penalty_gives_scikit_learns_coefficients(rng, columns, logistic):
    X = 0.8 * rng.normal(size=(150, columns)) + 0.6 * rng.normal(size=(150, 1))
    y = X[:, 0] - X[:, 1] + rng.logistic(size=len(X)) + 1
    y = 1.0 * (y > 0) if logistic else y
    path = regression_path(X, y, logistic)
    for penalty in PENALTIES:
        exact = LogisticRegression(alpha=2 * penalty, solver="newton-cholesky", tol=1e-12)
        theirs, ours = (exact if logistic else Ridge(penalty)).fit(X, y), path(penalty, None)
        assert np.append(ours.coef_, ours.intercept_) == pytest.approx(
            np.append(theirs.coef_, theirs.intercept_), abs=2e-3 if columns > len(X) else 2e-5
        )
