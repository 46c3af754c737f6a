"""A saved model's predictions for new patients."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from medbp.cohort import Schema
from medbp.cohort.spec import DAYS_IN
from medbp.evaluation.fitting import Fitted
from medbp.evaluation.models import PAPER_NETWORK
from medbp.evaluation.saved_model import Admission, Endpoint, SavedModel
from medbp.evaluation.saved_network import SavedNetwork
from medbp.evaluation.survival_metrics import restricted_mean
from medbp.evaluation.tasks import Survival, Task
from medbp.evaluation.tasks.continuous import HIGH, MEAN, MEDIAN
from medbp.metrics.arrays import Floats, Mask

ROWS_AT_ONCE = 20_000  # keeps survival curves in the processor's cache
CELLS_AT_ONCE = 10_000_000  # and a wide model's matrix in memory


def predict(model: SavedModel, inputs: pd.DataFrame) -> pd.DataFrame:
    """A row for each row of typed inputs, with each model's columns for each endpoint. NaN if it cannot be served."""
    outcome = model.endpoints["outcome"]
    columns = predict_endpoint(outcome, model.inputs, inputs)
    if recurrence := model.endpoints.get("recurrence"):
        found = predict_endpoint(recurrence, model.inputs, inputs, None if recurrence.ignores_death else outcome)
        names = found.columns.str.replace(r"(risk|restricted_mean|horizon)", r"recurrence_\1", regex=True)
        if recurrence.ignores_death:
            names = names.where(names == "recurrence_horizon", names + "_ignoring_death")
        columns = columns.join(found.set_axis(names, axis=1))
    return columns


def predict_endpoint(
    endpoint: Endpoint, schema: Schema, inputs: pd.DataFrame, death: Endpoint | None = None
) -> pd.DataFrame:
    """With `death`, nobody is given a better chance of being free of the event than of being alive."""
    task, known = endpoint.task, inputs.copy(deep=False)
    for name, levels in endpoint.absent_levels.items():
        known[name] = known[name].mask(known[name].isin(levels))
    fitted = {name: each.fitted(task) for name, each in endpoint.models.items()}
    alive = {name: each.fitted(death.task) for name, each in death.models.items()} if death else {}
    chunks = [
        pd.concat(
            [_columns(each, X, alive.get(name), whole).add_prefix(f"{name}_") for name, each in fitted.items()], axis=1
        )
        for X, whole in zip(_matrices(schema, known), _matrices(schema, inputs), strict=True)
    ]
    columns = pd.concat(chunks, ignore_index=True)
    if paper := endpoint.paper_network:
        chunks = [_paper_columns(paper, task, X) for X in _matrices(schema, known)]
        columns = columns.join(pd.concat(chunks, ignore_index=True).add_prefix(f"{PAPER_NETWORK}_"))
    columns.loc[~serves(endpoint, schema, inputs)] = np.nan
    if endpoint.further:
        columns = columns.join(_by_horizon(endpoint, columns, schema, inputs))
    return columns.assign(horizon=task.span) if isinstance(task, Survival) else columns


def _by_horizon(endpoint: Endpoint, first: pd.DataFrame, schema: Schema, inputs: pd.DataFrame) -> pd.DataFrame:
    """Each horizon has its own models, which may cross. Outwards from the first, a risk yields to its neighbour."""
    found = {endpoint.horizon: first} | {
        each.horizon: predict_endpoint(each, schema, inputs) for each in endpoint.further
    }
    horizons, columns = sorted(filter(None, found)), dict[str, Floats]()
    place = horizons.index(endpoint.horizon or 0)
    for name in (f"{model}_risk" for model in endpoint.further[0].models):
        risks = np.array([found[horizon][name] for horizon in horizons])
        risks[place:] = np.maximum.accumulate(risks[place:])
        risks[place::-1] = np.minimum.accumulate(risks[place::-1])
        columns |= {f"{name}_{horizon:g}": risk for horizon, risk in zip(horizons, risks, strict=True)}
    return pd.DataFrame(columns)


def serves(endpoint: Endpoint, schema: Schema, inputs: pd.DataFrame) -> Mask:
    """The rows that hold enough for this endpoint's models."""
    if endpoint.needed is None:
        return np.ones(len(inputs), dtype=bool)
    known = inputs[[column.name for column in schema.columns]].notna()
    return np.asarray(known.any(axis=1) & known[endpoint.needed].all(axis=1))


def longer_than_expected(stay: Floats, prediction: Floats) -> Mask:
    """Whether each stay lies beyond the upper limit of its prediction interval."""
    return stay > prediction[:, HIGH]


def review_stays(admission: Admission, inputs: pd.DataFrame, stay: Floats) -> pd.DataFrame:
    """A row for each stay: what was expected at admission, and "yes" or "no". An unknown stay gets neither."""
    prediction = np.tile(admission.constant, (len(stay), 1))
    if admission.endpoint:
        prediction = predict_endpoint(admission.endpoint, admission.inputs, inputs).filter(like="regression").to_numpy()
    unknown = np.isnan(stay + prediction[:, HIGH])
    columns = {
        "expected_stay": prediction[:, MEAN if prediction.shape[1] > MEAN else MEDIAN],  # format 1 has no mean
        "median_stay": prediction[:, MEDIAN],
        "expected_stay_high": prediction[:, HIGH],
        "longer_than_expected": np.select([unknown, longer_than_expected(stay, prediction)], ["", "yes"], "no"),
    }
    return pd.DataFrame(columns)


def _matrices(schema: Schema, inputs: pd.DataFrame) -> Iterator[Floats]:
    """The model matrix, some rows at a time."""
    rows = min(ROWS_AT_ONCE, CELLS_AT_ONCE // (len(schema.names) + 1) + 1)
    for start in range(0, len(inputs), rows):
        yield schema.matrix(inputs[start : start + rows])


def _columns(fitted: Fitted, X: Floats, death: Fitted | None, death_X: Floats) -> pd.DataFrame:
    task, prepared = fitted.task, fitted.preparation.transform(X)
    columns = task.columns(fitted.predict_prepared(prepared))
    if isinstance(task, Survival):
        event_free = _event_free(fitted, prepared)
        if death:
            event_free = np.minimum(event_free, _alive_at(task, death, death_X))
        columns["restricted_mean"] = restricted_mean(event_free, task.times)
    return columns


def _paper_columns(paper: SavedNetwork, task: Task, X: Floats) -> pd.DataFrame:
    prediction, outputs = paper.predict(task, X)
    return task.columns(prediction).assign(**outputs)


def _event_free(fitted: Fitted, prepared: Floats) -> Floats:
    return np.asarray(np.mean([each.predict_event_free(prepared) for each in fitted.estimators], axis=0))


def _alive_at(task: Survival, death: Fitted, X: Floats) -> Floats:
    """The survival curve, read at another endpoint's times. Beyond its own horizon it keeps its last value."""
    own = death.task
    assert isinstance(own, Survival)
    times, grid = task.times * DAYS_IN[str(task.unit)] / DAYS_IN[str(own.unit)], np.append(0, own.times)
    weights = np.array([np.interp(times, grid, unit) for unit in np.eye(len(grid))])
    return np.asarray(weights[0] + _event_free(death, death.preparation.transform(X)) @ weights[1:])
