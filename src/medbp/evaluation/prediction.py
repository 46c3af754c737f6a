"""A saved model's predictions for new patients."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from medbp.cohort import Schema
from medbp.evaluation.arrays import Floats, Mask
from medbp.evaluation.saved_model import Expectation, SavedModel
from medbp.evaluation.survival_metrics import restricted_mean
from medbp.evaluation.tasks import Continuous, Survival, Task

ROWS_AT_ONCE = 20_000  # keeps survival curves in the processor's cache
CELLS_AT_ONCE = 10_000_000  # and a wide model's matrix in memory


def predict(model: SavedModel, inputs: pd.DataFrame) -> pd.DataFrame:
    """A row for each row of typed inputs, with each model's columns for each endpoint."""
    by_prefix = {
        f"{model_name}_" if name == "outcome" else f"{model_name}_{name}_": predictor.fitted(endpoint.task)
        for name, endpoint in model.endpoints.items()
        for model_name, predictor in endpoint.models.items()
    }
    chunks = [
        pd.concat([_columns(each.task, each.predict(X)).add_prefix(name) for name, each in by_prefix.items()], axis=1)
        for X in _matrices(model.inputs, inputs)
    ]
    return pd.concat(chunks, ignore_index=True)


def longer_than_expected(stay: Floats, prediction: Floats) -> Mask:
    """Whether each stay lies beyond the upper limit of its prediction interval."""
    return stay > prediction[:, 2]


def review_stays(expected: Expectation, inputs: pd.DataFrame, stay: Floats) -> pd.DataFrame:
    """A row for each stay: what was expected at admission, and "yes" or "no". An unknown stay gets neither."""
    prediction = np.concatenate([expected.predict(X) for X in _matrices(expected.inputs, inputs)])
    longer = np.select([np.isnan(stay), longer_than_expected(stay, prediction)], ["", "yes"], "no")
    columns = {"expected_stay": prediction[:, 0], "expected_stay_high": prediction[:, 2]}
    return pd.DataFrame(columns | {"longer_than_expected": longer})


def _matrices(schema: Schema, inputs: pd.DataFrame) -> Iterator[Floats]:
    """The model matrix, some rows at a time."""
    rows = min(ROWS_AT_ONCE, CELLS_AT_ONCE // (len(schema.names) + 1) + 1)
    for start in range(0, len(inputs), rows):
        yield schema.matrix(inputs[start : start + rows])


def _columns(task: Task, prediction: Floats) -> pd.DataFrame:
    if isinstance(task, Continuous):
        return pd.DataFrame(prediction, columns=["prediction", "low", "high"])
    columns = pd.DataFrame({"risk": task.headline(prediction)})
    if isinstance(task, Survival):
        columns["restricted_mean"] = restricted_mean(prediction, task.times)
    return columns
