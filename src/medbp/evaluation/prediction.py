"""A saved model's predictions for new patients."""

import numpy as np
import pandas as pd

from medbp.evaluation.arrays import Floats, Mask
from medbp.evaluation.saved_model import Expectation, SavedModel
from medbp.evaluation.survival_metrics import restricted_mean
from medbp.evaluation.tasks import Continuous, Survival, Task

ROWS_AT_ONCE = 20_000  # keeps survival curves in the processor's cache


def predict(model: SavedModel, X: Floats) -> pd.DataFrame:
    """A row for each row of the model matrix X, with each model's columns for each endpoint."""
    parts = []
    for name, endpoint in model.endpoints.items():
        for model_name, predictor in endpoint.models.items():
            fitted = predictor.fitted(endpoint.task)
            chunks = np.array_split(X, 1 + len(X) // ROWS_AT_ONCE)
            columns = pd.concat([_columns(fitted.task, fitted.predict(rows)) for rows in chunks], ignore_index=True)
            parts.append(columns.add_prefix(f"{model_name}_" if name == "outcome" else f"{model_name}_{name}_"))
    return pd.concat(parts, axis=1)


def longer_than_expected(stay: Floats, prediction: Floats) -> Mask:
    """Whether each stay lies beyond the upper limit of its prediction interval."""
    return stay > prediction[:, 2]


def review_stays(expected: Expectation, X: Floats, stay: Floats) -> pd.DataFrame:
    """A row for each stay: what was expected at admission, and "yes" or "no". An unknown stay gets neither."""
    prediction = expected.predict(X)
    longer = np.select([np.isnan(stay), longer_than_expected(stay, prediction)], ["", "yes"], "no")
    columns = {"expected_stay": prediction[:, 0], "expected_stay_high": prediction[:, 2]}
    return pd.DataFrame(columns | {"longer_than_expected": longer})


def _columns(task: Task, prediction: Floats) -> pd.DataFrame:
    if isinstance(task, Continuous):
        return pd.DataFrame(prediction, columns=["prediction", "low", "high"])
    columns = pd.DataFrame({"risk": task.headline(prediction)})
    if isinstance(task, Survival):
        columns["restricted_mean"] = restricted_mean(prediction, task.times)
    return columns
