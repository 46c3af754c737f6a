"""How a recipe is tuned and fitted, on training rows alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from medbp.evaluation.folds import assign_folds, thin
from medbp.evaluation.models import Recipe
from medbp.evaluation.tasks import Coding, Estimator, Task
from medbp.metrics.arrays import Floats, Ints, Mask

PENALTIES = (1000, 300, 100, 30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01)
INNER_FOLDS = 3
MOST_TUNING_ROWS = 5000  # a penalty acts as a prior, so one chosen on a subset serves the whole
OVERFITTED = 1.1  # once the inner loss is this multiple of the best, weaker penalties are not tried

InnerFold = tuple[Recipe, Mask, Floats]  # the recipe for its training rows, those rows, and all rows prepared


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

    def predict(self, X: Floats) -> Floats:
        return self.predict_prepared(self.preparation.transform(X))

    def predict_prepared(self, prepared: Floats) -> Floats:
        total = sum(self.task.predict(estimator, prepared) for estimator in self.estimators)
        return self.setting.coding.decode(np.asarray(total / len(self.estimators)))


def fit(recipe: Recipe, task: Task, X: Floats, y: Floats, groups: Ints, seed: int) -> Fitted:
    """Fit every step of the recipe, the choice of penalty included, on these rows alone."""
    rng, codings = np.random.default_rng(seed), task.codings(y, tuned=bool(recipe.penalised))
    setting = Setting(codings[0])
    if recipe.penalised or task.always_needs_inner_folds:
        rows = thin(task.strata(y), groups, MOST_TUNING_ROWS, rng)
        setting = _tune(recipe.for_rows(rows), task, X[rows], y[rows], groups[rows], codings, rng)
    preparation = replace(recipe, bends=setting.bends).prepare(X, y, groups, seed)
    return replace(_train(recipe, task, preparation.transform(X), y, setting, rng), preparation=preparation)


def _tune(
    recipe: Recipe, task: Task, X: Floats, y: Floats, groups: Ints, codings: list[Coding], rng: np.random.Generator
) -> Setting:
    """The setting with the least loss in inner folds."""
    folds = assign_folds(task.strata(y), groups, INNER_FOLDS, rng)
    original_order = np.argsort(np.argsort(folds, kind="stable"))
    loss_of = task.loss_of(task.for_scoring(X, y, groups)(X, y))
    tried: list[tuple[float, Setting]] = []

    def inner_fold(train: Mask, bends: bool) -> InnerFold:
        inner = replace(recipe.for_rows(train), starts=1, bends=bends)
        return inner, train, inner.prepare(X[train], y[train], groups[train], 0).transform(X)

    def held_out_loss(splits: list[InnerFold], setting: Setting, penalty: float | None) -> float | None:
        setting = replace(setting, penalty=penalty)
        held_out = [
            _train(inner, task, ready[train], y[train], setting, rng).predict_prepared(ready[~train])
            for inner, train, ready in splits
        ]
        if penalty not in (None, PENALTIES[-1]) and any(map(task.collapsed, held_out)):
            return None
        predictions = np.concatenate(held_out)[original_order]
        loss = float(loss_of(predictions).mean())
        tried.append((loss, replace(setting, coding=setting.coding.corrected(y, predictions))))
        return loss

    widths = None
    for bends in (False, True) if recipe.bends else (False,):
        splits = [inner_fold(folds != fold, bends) for fold in np.unique(folds)]
        if widths == (widths := [ready.shape[1] for *_, ready in splits]):  # no input can bend
            break
        for coding in codings:
            loss_at = partial(held_out_loss, splits, Setting(coding, bends))
            _search_penalties(loss_at) if recipe.penalised else loss_at(None)
    return min(tried, key=lambda trial: trial[0])[1]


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


def _train(
    recipe: Recipe, task: Task, prepared: Floats, y: Floats, setting: Setting, rng: np.random.Generator
) -> Fitted:
    """A model of prepared inputs."""
    target = y if recipe.target is None else recipe.target
    coding = setting.coding.fit(target)
    seeds = rng.integers(2**31, size=recipe.starts).tolist()
    estimators = [recipe.build(setting.penalty, len(y), seed).fit(prepared, coding.encode(target)) for seed in seeds]
    return Fitted(task, None, estimators, replace(setting, coding=coding))
