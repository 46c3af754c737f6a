"""The four models as recipes, and how a recipe is fitted and tuned on training rows alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from medbp.evaluation.arrays import Floats, Ints, Mask
from medbp.evaluation.folds import assign_folds, thin
from medbp.evaluation.metrics import PREDICTION_COVERAGE
from medbp.evaluation.tasks import Continuous, Estimator, Task

PENALTIES = (1000, 300, 100, 30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01)
INNER_FOLDS = 3
MOST_TUNING_ROWS = 5000  # a penalty acts as a prior, so one chosen on a subset serves the whole
OVERFITTED = 1.1  # once the inner loss is this multiple of the best, weaker penalties are not tried
STARTS = 3


@dataclass(frozen=True)
class Recipe:
    """How to make a model: a scikit-learn transformer, then an estimator, both still unfitted.

    Give either a fixed `estimator`, or `penalised(penalty, rows)` to have inner folds choose the penalty.
    `target`, one row per row of the cohort, replaces the outcome in training (a paper's own coding).
    """

    preparation: Estimator
    estimator: Estimator = None
    penalised: Callable[[float, int], Estimator] | None = None
    starts: int = 1
    target: Floats | None = None

    def build(self, penalty: float | None, rows: int, seed: int) -> Estimator:
        if self.penalised is None or penalty is None:
            return seeded(self.estimator, seed)
        estimator = self.penalised(penalty, rows)
        estimator.random_state = seed  # it is new, and cloning would cost a tenth of a small fit
        return estimator

    def for_rows(self, rows: Mask) -> "Recipe":
        return self if self.target is None else replace(self, target=self.target[rows])


@dataclass(frozen=True)
class Fitted:
    """A fitted recipe. Predictions are the mean over `estimators`, times `unit`, plus `offset`."""

    task: Task
    preparation: Estimator
    estimators: list[Estimator]
    penalty: float | None = None
    offset: float = 0.0
    unit: float = 1.0
    margin: float = 0.0  # half the width of a continuous outcome's prediction interval

    def predict(self, X: Floats) -> Floats:
        return self.predict_prepared(self.preparation.transform(X))

    def predict_prepared(self, prepared: Floats) -> Floats:
        total = sum(self.task.predict(estimator, prepared) for estimator in self.estimators)
        prediction = np.asarray(self.offset + self.unit * total / len(self.estimators))
        if isinstance(self.task, Continuous):  # a stay is never negative
            return np.maximum(prediction + np.array([0, -self.margin, self.margin]), 0)
        return prediction


def mean_imputer() -> Estimator:
    return SimpleImputer(keep_empty_features=True)


def four_models(task: Task, paper_network: Recipe, select: Estimator = None) -> dict[str, Recipe]:
    """The paper's network among its three comparators; `select` is an optional step that drops inputs."""
    baseline = Recipe(FunctionTransformer(_no_columns), task.baseline())
    regression, network = rivals(task, select).values()
    return {
        "baseline": baseline,
        "regression": regression,
        "paper_network": paper_network,
        "tuned_network": network,
    }


def rivals(task: Task, select: Estimator = None) -> dict[str, Recipe]:
    """Regression and the tuned network: the same preparation, and the same search for a penalty."""
    preparation = make_pipeline(mean_imputer(), StandardScaler(), *([] if select is None else [select]))
    return {
        "regression": Recipe(preparation, penalised=task.regression),
        "tuned_network": Recipe(preparation, penalised=task.network, starts=STARTS),
    }


def seeded(estimator: Estimator, seed: int) -> Estimator:
    """An unfitted copy in which every `random_state`, however deeply nested, is `seed`."""
    copy = clone(estimator)
    return copy.set_params(**{name: seed for name in copy.get_params() if name.endswith("random_state")})


def fit(recipe: Recipe, task: Task, X: Floats, y: Floats, groups: Ints, seed: int) -> Fitted:
    """Fit every step of the recipe, the choice of penalty included, on these rows alone."""
    rng = np.random.default_rng(seed)
    penalty, margin = None, 0.0
    if recipe.penalised or isinstance(task, Continuous):
        rows = thin(task.strata(y), groups, MOST_TUNING_ROWS, rng)
        penalty, losses = _tune(recipe.for_rows(rows), task, X[rows], y[rows], groups[rows], rng)
        if isinstance(task, Continuous):  # a cross-conformal interval
            level = min(1, PREDICTION_COVERAGE * (1 + 1 / len(losses)))
            margin = float(np.sqrt(np.quantile(losses, level, method="higher")))
    preparation = seeded(recipe.preparation, seed).fit(X, y)
    fitted = _train(recipe, task, preparation, preparation.transform(X), y, penalty, rng)
    return replace(fitted, margin=margin)


def _tune(
    recipe: Recipe, task: Task, X: Floats, y: Floats, groups: Ints, rng: np.random.Generator
) -> tuple[float | None, Floats]:
    """The penalty with the least loss in inner folds, from strong to weak, and each row's loss under it."""
    folds = assign_folds(task.strata(y), groups, INNER_FOLDS, rng)
    splits = []
    for fold in np.unique(folds):
        train = folds != fold
        preparation = seeded(recipe.preparation, 0).fit(X[train], y[train])
        splits.append((replace(recipe.for_rows(train), starts=1), train, preparation, preparation.transform(X)))
    original_order = np.argsort(np.argsort(folds, kind="stable"))

    loss_of = task.loss_of(y)
    losses: dict[float | None, Floats] = {}
    for penalty in PENALTIES if recipe.penalised else (None,):
        held_out = [
            _train(inner, task, step, prepared[train], y[train], penalty, rng).predict_prepared(prepared[~train])
            for inner, train, step, prepared in splits
        ]
        if penalty not in (None, PENALTIES[-1]) and any(_collapsed(task, fold) for fold in held_out):
            continue
        losses[penalty] = loss_of(np.concatenate(held_out)[original_order])
        best = min(losses, key=lambda tried: losses[tried].mean())
        if losses[penalty].mean() > OVERFITTED * losses[best].mean():
            break
    return best, losses[best]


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
    penalty: float | None,
    rng: np.random.Generator,
) -> Fitted:
    target, offset, unit = y if recipe.target is None else recipe.target, 0.0, 1.0
    if recipe.penalised and isinstance(task, Continuous):  # so that a penalty means the same in any unit
        offset, unit = float(y.mean()), float(y.std()) or 1.0
        target = (y - offset) / unit
    seeds = rng.integers(2**31, size=recipe.starts).tolist()
    estimators = [recipe.build(penalty, len(y), seed).fit(prepared, target) for seed in seeds]
    return Fitted(task, preparation, estimators, penalty, offset, unit)


def _no_columns(X: Floats) -> Floats:
    return X[:, :0]
