"""SHAP values: a prediction's distance from the average, shared out among the inputs.

A patient's inputs are swapped one by one into another patient's row, in a random order and in its reverse. That is
exact where at most two inputs act together, and the shares always add up.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from medbp.metrics.arrays import Floats

MOST_CELLS = 4_000_000  # in one call of the model


def shap_values(
    predict: Callable[[Floats], Floats], patients: Floats, background: Floats, sources: Sequence[str], seed: int
) -> pd.DataFrame:
    """A row for each patient and a column for each input. `sources` names the input behind each column."""
    rng, (input_of, names) = np.random.default_rng(seed), pd.factorize(np.array(sources))
    turns = np.array([rng.permutation(len(names)) for _ in background])
    turns, background = np.vstack([turns, len(names) - 1 - turns]), np.vstack([background, background])
    swapped = turns[:, None, input_of] < np.arange(len(names) + 1)[:, None]  # (background, step, column)
    shares = []
    for some in np.array_split(patients, min(len(patients), 1 + len(patients) * swapped.size // MOST_CELLS)):
        rows = np.where(swapped, some[:, None, None], background[:, None])
        gains = np.diff(predict(rows.reshape(-1, rows.shape[-1])).reshape(rows.shape[:-1]))
        shares.append(np.take_along_axis(gains, turns[None], axis=2).mean(axis=1))
    return pd.DataFrame(np.vstack(shares), columns=names)
