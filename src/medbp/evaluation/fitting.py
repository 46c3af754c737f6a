"""How a recipe is tuned and fitted, on training rows alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from medbp.evaluation.folds import assign_folds, thin
from medbp.evaluation.models import Recipe
from medbp.evaluation.ridge import Regression
from medbp.evaluation.tasks import Coding, Estimator, Task
from medbp.evaluation.tasks.base import Loss
from medbp.metrics.arrays import Floats, Ints, Mask
from medbp.network.threads import one_thread

PENALTIES = (1000, 300, 100, 30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01)
INNER_FOLDS = 3
MOST_TUNING_ROWS = 5000  # a penalty acts as a prior, so one chosen on a subset serves the whole
LEAST_MEAN_FACTOR = 0.5
OVERFITTED = 1.1  # once the inner loss is this multiple of the best, weaker penalties are not tried


@dataclass(frozen=True)
class Setting:
    """What the inner folds choose."""

    coding: Coding
    bends: bool = False
    penalty: float | None = None


@dataclass(frozen=True)
class Fitted:
    """A fitted recipe. Predictions are the mean over `estimators`, decoded."""

    task: Task
    preparation: Estimator
    estimators: list[Estimator]
    setting: Setting
    mean_factor: Regression | None = None

    def predict(self, X: Floats) -> Floats:
        return self.predict_prepared(self.preparation.transform(X))

    def predict_prepared(self, prepared: Floats) -> Floats:
        total = sum(self.task.predict(estimator, prepared) for estimator in self.estimators)
        prediction = self.setting.coding.decode(np.asarray(total / len(self.estimators)))
        if self.mean_factor:
            prediction[:, -1] *= np.maximum(self.mean_factor.predict(prepared), LEAST_MEAN_FACTOR)
        return prediction


def fit(recipe: Recipe, task: Task, X: Floats, y: Floats, groups: Ints, seed: int) -> Fitted:
    """Fit every step of the recipe, the choice of penalty included, on these rows alone."""
    with one_thread():
        return Fitter(task, X, y, groups, seed).fit(recipe)


class Fitter:
    """Fits recipes to the rows marked `train`, or to all. What recipes have in common is done once.

    That is the inner folds, each preparation and each search. A result is the same whatever was fitted before it.
    """

    def __init__(self, task: Task, X: Floats, y: Floats, groups: Ints, seed: int, train: Mask | None = None) -> None:
        self.task, self.X, self.y, self.groups, self.seed = task, X, y, groups, seed
        self.rows = np.arange(len(y)) if train is None else np.flatnonzero(train)
        self._preparations: dict[tuple[object, ...], tuple[Estimator, Floats]] = {}
        self._searches: dict[tuple[object, ...], tuple[float, Setting]] = {}

    def fit(self, recipe: Recipe) -> Fitted:
        codings = self.task.codings(self.y[self.rows], tuned=bool(recipe.penalised))
        setting = Setting(codings[0])
        if recipe.penalised or self.task.has_prediction_interval:
            shapes = [replace(recipe, bends=False)]
            if recipe.bends and self._widths(recipe) != self._widths(shapes[0]):  # some input can bend
                shapes.append(recipe)
            tried = [self._search(shape, coding) for shape in shapes for coding in codings]
            setting = min(tried, key=lambda trial: trial[0])[1]
        preparation, prepared = self._prepare(replace(recipe, bends=setting.bends), self.rows)
        fit_at = self._path(recipe, setting, prepared, self.rows)
        fitted = fit_at(setting.penalty, recipe.starts)
        factor = setting.coding.mean_factor(prepared, self.y[self.rows], fitted.predict_prepared)
        return replace(fitted, preparation=preparation, mean_factor=factor)

    @cached_property
    def _inner_folds(self) -> list[tuple[Ints, Ints]]:
        """For each, the rows that are trained on and those that are held out."""
        rng, strata = np.random.default_rng(self.seed), self.task.strata(self.y)
        rows = self.rows[thin(strata[self.rows], self.groups[self.rows], MOST_TUNING_ROWS, rng)]
        folds = assign_folds(strata[rows], self.groups[rows], INNER_FOLDS, rng)
        return [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)]

    @cached_property
    def _scoring(self) -> tuple[Floats, Loss]:
        """The outcomes of the held-out rows, one inner fold after another, and the loss of predictions for them."""
        rows = np.concatenate([held_out for _, held_out in self._inner_folds])
        X, y = self.X[rows], self.y[rows]
        return y, self.task.loss_of(self.task.for_scoring(X, y, self.groups[rows])(X, y))

    def _search(self, recipe: Recipe, coding: Coding) -> tuple[float, Setting]:
        """The least loss in the inner folds, and the setting that gave it."""
        key = (recipe.penalised, recipe.estimator, id(recipe.target), *_preparing(recipe), coding)
        if key in self._searches:
            return self._searches[key]
        tried: list[tuple[float, float | None, Floats]] = []
        y, loss_of = self._scoring
        folds = []
        for train, held_out in self._inner_folds:
            preparation, prepared = self._prepare(recipe, train)
            folds.append(
                (self._path(recipe, Setting(coding), prepared, train), preparation.transform(self.X[held_out]))
            )

        def loss_at(penalty: float | None) -> float | None:
            held_out = [fit_at(penalty, 1).predict_prepared(prepared) for fit_at, prepared in folds]
            if penalty not in (None, PENALTIES[-1]) and any(map(self.task.collapsed, held_out)):
                return None
            predictions = np.concatenate(held_out)
            loss = float(loss_of(predictions).mean())
            tried.append((loss, penalty, predictions))
            return loss

        search_penalties(loss_at) if recipe.penalised else loss_at(None)
        loss, penalty, predictions = min(tried, key=lambda trial: trial[0])
        self._searches[key] = loss, Setting(coding.corrected(y, predictions), recipe.bends, penalty)
        return self._searches[key]

    def _widths(self, recipe: Recipe) -> list[int]:
        return [self._prepare(recipe, train)[1].shape[1] for train, _ in self._inner_folds]

    def _prepare(self, recipe: Recipe, rows: Ints) -> tuple[Estimator, Floats]:
        """The preparation that these rows teach, and the rows prepared."""
        key = (*_preparing(recipe), rows.tobytes())
        if key not in self._preparations:
            self._preparations[key] = recipe.prepare(self.X[rows], self.y[rows], self.groups[rows], self.seed)
        return self._preparations[key]

    def _path(
        self, recipe: Recipe, setting: Setting, prepared: Floats, rows: Ints
    ) -> Callable[[float | None, int], Fitted]:
        """A function from a penalty and a number of starts to a model of prepared inputs."""
        target = (self.y if recipe.target is None else recipe.target)[rows]
        coding, rng = setting.coding.fit(target), np.random.default_rng([self.seed, int(rows.sum())])
        path = recipe.path(prepared, coding.encode(target))

        def fit_at(penalty: float | None, starts: int) -> Fitted:
            estimators = [path(penalty or 0.0, rng) for _ in range(starts)]
            return Fitted(self.task, None, estimators, Setting(coding, setting.bends, penalty))

        return fit_at


def _preparing(recipe: Recipe) -> tuple[object, ...]:
    """All that decides a recipe's preparation."""
    return recipe.preparation, recipe.select, recipe.bends


def search_penalties(loss_at: Callable[[float], float | None]) -> None:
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
