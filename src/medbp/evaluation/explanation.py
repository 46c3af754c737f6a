"""SHAP values: a prediction's distance from the average, shared out among the inputs.

The kernel explainer is used because it compiles nothing; the permutation explainer first spends seconds in numba.
"""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

from medbp.metrics.arrays import Floats

COALITIONS = 200


def explain(
    predict: Callable[[Floats], Floats], background: Floats, rows: Floats, sources: list[str], seed: int
) -> pd.DataFrame:
    """A row for each input and a column for each of `rows`, adding up to its prediction minus the background's mean.

    `sources` names the input behind each column of the matrix, so that a category's columns are added up.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about shap's plots and progress bar, which are not used
        import shap

    explainer = shap.KernelExplainer(predict, background)
    state = np.random.get_state()  # noqa: NPY002  (shap draws from the global generator)
    np.random.seed(np.random.default_rng(seed).integers(2**31))  # noqa: NPY002
    try:
        values = explainer.shap_values(rows, nsamples=COALITIONS + 2 * len(sources), l1_reg=False, silent=True)
    finally:
        np.random.set_state(state)  # noqa: NPY002
    return pd.DataFrame(values.T).groupby(np.array(sources), sort=False).sum()
