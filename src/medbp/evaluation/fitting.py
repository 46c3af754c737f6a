"""How a recipe is tuned and fitted, on training rows alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from medbp.evaluation.arrays import Floats, Ints
from medbp.evaluation.folds import assign_folds, thin
from medbp.evaluation.metrics import PREDICTION_COVERAGE
from medbp.evaluation.models import Recipe, seeded
from medbp.evaluation.taming import SKEWED, skewness
from medbp.evaluation.tasks import Continuous, Estimator, Task

PENALTIES = (1000, 300, 100, 30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01)
INNER_FOLDS = 3
MOST_TUNING_ROWS = 5000  # a penalty acts as a prior, so one chosen on a subset serves the whole
OVERFITTED = 1.1  # once the inner loss is this multiple of the best, weaker penalties are not tried
FARTHEST = 5  # standard deviations of a log outcome; further out, a prediction would explode


@dataclass(frozen=True)
class Setting:
    """What the inner folds choose."""

    penalty: float | None = None
    log_outcome: bool = False


@dataclass(frozen=True)
class Fitted:
    """A fitted recipe. Predictions are the mean over `estimators`, times `unit`, plus `offset`."""

    task: Task
    preparation: Estimator
    estimators: list[Estimator]
    penalty: float | None = None
    log_outcome: bool = False  # then all that is on the log scale, and the prediction is a median
    offset: float = 0.0
    unit: float = 1.0
    margin: float = 0.0  # half the width of a continuous outcome's prediction interval

    def predict(self, X: Floats) -> Floats:
        return self.predict_prepared(self.preparation.transform(X))

    def predict_prepared(self, prepared: Floats) -> Floats:
        total = sum(self.task.predict(estimator, prepared) for estimator in self.estimators)
        prediction = np.asarray(self.offset + self.unit * total / len(self.estimators))
        if not isinstance(self.task, Continuous):
            return prediction
        limits = np.array([0, -self.margin, self.margin])
        if self.log_outcome:
            reach = FARTHEST * self.unit
            return np.asarray(np.exp(np.clip(prediction, self.offset - reach, self.offset + reach) + limits))
        return np.asarray(np.maximum(prediction + limits, 0))  # a stay is never negative


def fit(recipe: Recipe, task: Task, X: Floats, y: Floats, groups: Ints, seed: int) -> Fitted:
    """Fit every step of the recipe, the choice of penalty included, on these rows alone."""
    rng = np.random.default_rng(seed)
    setting, margin = Setting(), 0.0
    if recipe.penalised or isinstance(task, Continuous):
        rows = thin(task.strata(y), groups, MOST_TUNING_ROWS, rng)
        setting, held_out = _tune(recipe.for_rows(rows), task, X[rows], y[rows], groups[rows], rng)
        if isinstance(task, Continuous):  # a cross-conformal interval
            errors = np.abs(np.log(y[rows] / held_out[:, 0]) if setting.log_outcome else y[rows] - held_out[:, 0])
            margin = float(np.quantile(errors, min(1, PREDICTION_COVERAGE * (1 + 1 / len(errors))), method="higher"))
    preparation = seeded(recipe.preparation, seed).fit(X, y)
    return replace(_train(recipe, task, preparation, preparation.transform(X), y, setting, rng), margin=margin)


def _tune(
    recipe: Recipe, task: Task, X: Floats, y: Floats, groups: Ints, rng: np.random.Generator
) -> tuple[Setting, Floats]:
    """The setting with the least loss in inner folds, and its held-out predictions."""
    folds = assign_folds(task.strata(y), groups, INNER_FOLDS, rng)
    splits = []
    for fold in np.unique(folds):
        train = folds != fold
        preparation = seeded(recipe.preparation, 0).fit(X[train], y[train])
        splits.append((replace(recipe.for_rows(train), starts=1), train, preparation, preparation.transform(X)))
    original_order, loss_of = np.argsort(np.argsort(folds, kind="stable")), task.loss_of(y)
    try_logs = bool(recipe.penalised) and isinstance(task, Continuous) and y.min() > 0 and skewness(y) > SKEWED

    predictions: dict[Setting, Floats] = {}

    def held_out_loss(penalty: float | None, log_outcome: bool) -> float | None:
        setting = Setting(penalty, log_outcome)
        held_out = [
            _train(inner, task, step, ready[train], y[train], setting, rng).predict_prepared(ready[~train])
            for inner, train, step, ready in splits
        ]
        if penalty not in (None, PENALTIES[-1]) and any(_collapsed(task, fold) for fold in held_out):
            return None
        predictions[setting] = np.concatenate(held_out)[original_order]
        return float(loss_of(predictions[setting]).mean())

    for log_outcome in (False, True) if try_logs else (False,):
        if recipe.penalised:
            _search_penalties(partial(held_out_loss, log_outcome=log_outcome))
        else:
            held_out_loss(None, log_outcome)
    return min(predictions.items(), key=lambda tried: loss_of(tried[1]).mean())


def _search_penalties(loss_at: Callable[[float], float | None]) -> None:
    """Try penalties from strong to weak until they overfit, then one between the best two. None means unusable."""
    losses: dict[float, float] = {}
    for penalty in PENALTIES:
        if (loss := loss_at(penalty)) is not None:
            losses[penalty] = loss
            if loss > OVERFITTED * min(losses.values()):
                break
    if len(losses) > 1:  # one step of the grid can move a network's calibration slope from 0.9 to 1.3
        best, second, *_ = sorted(losses, key=losses.__getitem__)
        loss_at(float(f"{math.sqrt(best * second):.2g}"))


def _collapsed(task: Task, prediction: Floats) -> bool:
    """Too strong a penalty sets a network's weights to zero, and it then ranks patients by rounding error."""
    risk = task.headline(prediction)
    return not isinstance(task, Continuous) and bool(np.ptp(risk) < 0.002 * risk.mean())


def _train(
    recipe: Recipe,
    task: Task,
    preparation: Estimator,
    prepared: Floats,
    y: Floats,
    setting: Setting,
    rng: np.random.Generator,
) -> Fitted:
    target, offset, unit = y if recipe.target is None else recipe.target, 0.0, 1.0
    if recipe.penalised and isinstance(task, Continuous):  # so that a penalty means the same in any unit
        target = np.log(y) if setting.log_outcome else y
        offset, unit = float(target.mean()), float(target.std()) or 1.0
        target = (target - offset) / unit
    seeds = rng.integers(2**31, size=recipe.starts).tolist()
    estimators = [recipe.build(setting.penalty, len(y), seed).fit(prepared, target) for seed in seeds]
    return Fitted(task, preparation, estimators, setting.penalty, setting.log_outcome, offset, unit)
