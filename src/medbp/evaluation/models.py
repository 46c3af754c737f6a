"""A model as a recipe, and the recipes of the two rivals."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sklearn.base import clone
from sklearn.impute import SimpleImputer

from medbp.evaluation.preparation import Preparation
from medbp.evaluation.tasks import Estimator, Task
from medbp.metrics.arrays import Floats, Ints, Mask

STARTS = 3
RIVALS = ("regression", "tuned_network")
STRAIGHT = "straight_regression"


@dataclass(frozen=True)
class Recipe:
    """How to make a model: a scikit-learn transformer, then an estimator, both still unfitted.

    Without a transformer the inputs get `Preparation`, on the columns that `select` keeps if it is given, and with
    `bends` if the inner folds favour them. Give either a fixed `estimator`, or `penalised(penalty, rows)` to have inner
    folds choose the penalty. `target`, one row per row of the cohort, replaces the outcome in training (a paper's own
    coding).
    """

    preparation: Estimator = None
    estimator: Estimator = None
    penalised: Callable[[float, int], Estimator] | None = None
    starts: int = 1
    target: Floats | None = None
    select: Estimator = None
    bends: bool = False

    def prepare(self, X: Floats, y: Floats, groups: Ints, seed: int) -> Estimator:
        """The fitted transformer."""
        if self.preparation is not None:
            return seeded(self.preparation, seed).fit(X, y)
        columns = None if self.select is None else clone(self.select).fit(X, y).columns_
        return Preparation.fit(X, groups, columns, self.bends)

    def build(self, penalty: float | None, rows: int, seed: int) -> Estimator:
        if self.penalised is None or penalty is None:
            return seeded(self.estimator, seed)
        estimator = self.penalised(penalty, rows)
        estimator.random_state = seed  # it is new, and cloning would cost a tenth of a small fit
        return estimator

    def for_rows(self, rows: Mask) -> "Recipe":
        return self if self.target is None else replace(self, target=self.target[rows])


def mean_imputer() -> Estimator:
    return SimpleImputer(keep_empty_features=True)


def rivals(task: Task, select: Estimator = None) -> dict[str, Recipe]:
    """Regression and the tuned network: the same preparation, and the same search for a penalty."""
    return {
        "regression": Recipe(penalised=task.regression, select=select, bends=True),
        "tuned_network": Recipe(penalised=task.network, starts=STARTS, select=select),
    }


def seeded(estimator: Estimator, seed: int) -> Estimator:
    """An unfitted copy in which every `random_state`, however deeply nested, is `seed`."""
    copy = clone(estimator)
    return copy.set_params(**{name: seed for name in copy.get_params() if name.endswith("random_state")})
