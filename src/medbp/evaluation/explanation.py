"""SHAP values: a prediction's distance from the average, shared out among the inputs.

The kernel explainer is used because it compiles nothing; the permutation explainer first spends seconds in numba.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from medbp.metrics.arrays import Floats

BACKGROUND_ROWS, EXPLAINED_ROWS, COALITIONS = 50, 100, 300


@dataclass(frozen=True, repr=False)
class Explanation:
    """Both series have a row for each input, the largest first, in the unit of the prediction."""

    ranking: pd.Series  # the mean absolute SHAP value
    patient: pd.Series  # one patient's SHAP values; they add up to `prediction` minus `average`
    average: float
    prediction: float


def explain(
    predict: Callable[[Floats], Floats], X: Floats, patient: Floats, sources: list[str], seed: int
) -> Explanation:
    """`sources` names the input behind each column of X, so that a category's columns are added up."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about shap's plots and progress bar, which are not used
        import shap

    rng = np.random.default_rng(seed)
    background, explained = (X[rng.permutation(len(X))[:rows]] for rows in (BACKGROUND_ROWS, EXPLAINED_ROWS))
    explainer = shap.KernelExplainer(predict, background)
    state = np.random.get_state()  # noqa: NPY002  (shap draws from the global generator)
    np.random.seed(rng.integers(2**31))  # noqa: NPY002
    try:
        samples = COALITIONS + 2 * X.shape[1]
        values = explainer.shap_values(np.vstack([patient, explained]), nsamples=samples, l1_reg=False, silent=True)
    finally:
        np.random.set_state(state)  # noqa: NPY002

    by_input = pd.DataFrame(values.T).groupby(np.array(sources), sort=False).sum()
    return Explanation(
        ranking=by_input.iloc[:, 1:].abs().mean(axis=1).sort_values(ascending=False, kind="stable"),
        patient=by_input[0].sort_values(key=np.abs, ascending=False, kind="stable"),
        average=float(explainer.expected_value),
        prediction=float(predict(patient[np.newaxis])[0]),
    )
