"""A paper's own network in model.json: what is done to each column, and the network with all scaling folded into it.

A study's own step can be saved if it has `by_column()`: a frame whose index is the columns that it keeps, with
any of the columns of `UNCHANGED`. An estimator that wraps a network can be saved if it has `unpacked()`.
"""

from dataclasses import dataclass, field, replace
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from typing import Any, Self

import numpy as np
import pandas as pd
import sklearn  # its submodules load on first use, so `medbp predict` starts without them

from medbp.cohort import Cohort
from medbp.evaluation.fitting import Fitted
from medbp.evaluation.predictor import Predictor
from medbp.evaluation.preparation import Preparation
from medbp.evaluation.stored import Stored
from medbp.evaluation.tasks import Estimator, Task
from medbp.metrics.arrays import Floats
from medbp.network import from_dict

# In this order: fill a gap, clip, code as 1 if above a value and else as 0, and scale.
UNCHANGED = {"fill": np.nan, "low": np.nan, "high": np.nan, "above": np.nan, "gain": 1.0, "offset": 0.0}
VALUES = ["fill", "low", "high", "above"]
ROWS_CHECKED = 2000


@dataclass(frozen=True)
class Unpacked:
    """What a wrapping estimator comes to. `estimator` takes the inputs, or else the `score` of a `network`'s outputs.

    `outputs` names those outputs for `medbp predict`, each with the least value that it can mean.
    """

    estimator: Estimator
    network: dict[str, Any] | None = None
    score: Preparation | None = None
    outputs: dict[str, float | None] = field(default_factory=dict)


class Column(Stored):
    column: int
    fill: float | None = None
    low: float | None = None
    high: float | None = None
    above: float | None = None

    def of(self, X: Floats) -> Floats:
        values = X[:, self.column] if self.fill is None else np.nan_to_num(X[:, self.column], nan=self.fill)
        values = np.clip(values, self.low, self.high)
        return values if self.above is None else np.asarray(values > self.above, dtype=float)


class SavedNetwork(Stored):
    """The model matrix passes through any `columns`, then any `network`, and then `predictor`."""

    columns: list[Column] = []
    network: dict[str, Any] | None = None
    outputs: dict[str, float | None] = {}
    predictor: Predictor

    @classmethod
    def of(cls, fitted: Fitted | None, cohort: Cohort) -> Self | None:
        """None unless the stored form predicts as `fitted` does, for these patients and for one with only gaps."""
        if fitted is None:
            return None
        X = np.vstack([cohort.X[:: 1 + len(cohort) // ROWS_CHECKED], np.full(cohort.X.shape[1], np.nan)])
        try:
            steps = None if isinstance(fitted.preparation, Preparation) else _steps(fitted.preparation, X.shape[1])
            exact = cls._of(fitted, steps)
            if not np.allclose(exact.predict(fitted.task, X)[0], fitted.predict(X), rtol=1e-6, atol=1e-6):
                return None
        except AttributeError, LookupError, TypeError, ValueError:  # an edited recipe may hold anything
            return None
        if steps is None or cohort.spec.public:
            return exact
        return cls._of(fitted, _without_patients(steps, fitted.preparation.transform(cohort.X), cohort))

    @classmethod
    def _of(cls, fitted: Fitted, steps: pd.DataFrame | None) -> Self:
        (estimator,) = fitted.estimators
        inner = estimator.unpacked() if hasattr(estimator, "unpacked") else Unpacked(estimator)
        preparation = inner.score or (fitted.preparation if steps is None else _as_they_are(len(steps)))
        predictor = Predictor.of(replace(fitted, preparation=preparation, estimators=[inner.estimator]))
        columns = []
        if steps is not None:
            for first in [inner.network] if inner.network else predictor.starts[0]:
                if isinstance(first, dict):
                    _fold(steps, first["layers"][0])
            columns = [
                Column(column=column, **{name: value for name, value in values.items() if np.isfinite(value)})
                for column, values in steps[VALUES].iterrows()
            ]
        return cls(columns=columns, network=inner.network, outputs=inner.outputs, predictor=predictor)

    def predict(self, task: Task, X: Floats) -> tuple[Floats, dict[str, Floats]]:
        """The task's prediction, and the named outputs."""
        if self.columns:
            X = np.column_stack([column.of(X) for column in self.columns])
        if self.network:
            X = from_dict(self.network).outputs(X)
        outputs = {name: np.clip(X[:, place], least, None) for place, (name, least) in enumerate(self.outputs.items())}
        return self.predictor.fitted(task).predict(X), outputs


def _steps(preparation: Estimator, width: int) -> pd.DataFrame:
    """A row for each input of the network. Steps that repeat, or come in another order, fail the check in `of`."""
    found = pd.DataFrame(UNCHANGED, index=range(width))
    for step in list(preparation) if isinstance(preparation, sklearn.pipeline.Pipeline) else [preparation]:
        own = _by_column(step)
        found = found.iloc[own.index].assign(**{name: own[name].to_numpy() for name in own})
    return found


def _by_column(step: Estimator) -> pd.DataFrame:
    match step:
        case sklearn.impute.SimpleImputer():
            return pd.DataFrame({"fill": step.statistics_}).dropna()
        case sklearn.preprocessing.MinMaxScaler():
            return pd.DataFrame({"gain": step.scale_, "offset": step.min_})
        case sklearn.preprocessing.StandardScaler():
            return pd.DataFrame({"gain": 1 / step.scale_, "offset": -step.mean_ / step.scale_})
    return step.by_column()


def _as_they_are(width: int) -> Preparation:
    return Preparation(columns=list(range(width)), limits=[], centre=[0.0] * width, scale=[1.0] * width)


def _fold(steps: pd.DataFrame, layer: dict[str, Any]) -> None:
    """Make a stored first layer do the scaling too. A column's minimum and range are patients' values."""
    weights = np.array(layer["weights"])
    layer["weights"] = (weights * steps["gain"].to_numpy()).tolist()
    layer["biases"] = (layer["biases"] + weights @ steps["offset"].to_numpy()).tolist()


def _without_patients(steps: pd.DataFrame, prepared: Floats, cohort: Cohort) -> pd.DataFrame:
    """Values are rounded. A column that tells under five patients from the rest is held at its usual value."""
    steps, limits = steps.copy(), Preparation.fit(cohort.X, cohort.groups, steps.index.to_numpy()).limits
    for place, column in enumerate(steps.index):
        if limits[place].low == limits[place].high:
            steps.loc[column] = UNCHANGED | {"fill": 0.0, "gain": 0.0, "offset": np.median(prepared[:, place])}
            continue
        values = cohort.X[:, column]
        spread = np.ptp(np.nanquantile(values, [0.25, 0.75])) or np.nanstd(values)
        steps.loc[column, VALUES] = [_rounded(steps.at[column, name], spread, down=name == "above") for name in VALUES]
    return steps


def _rounded(value: float, spread: float, down: bool) -> float:
    """To the second digit of `spread`. A cut goes down, so that a value on the same grid stays on its side."""
    if not np.isfinite(value):
        return value
    step = Decimal(10) ** (Decimal(repr(float(spread))).adjusted() - 1)
    return float((Decimal(repr(float(value))) / step).to_integral(ROUND_FLOOR if down else ROUND_HALF_EVEN) * step)
