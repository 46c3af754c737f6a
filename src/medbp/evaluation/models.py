"""A model as a recipe, and the recipes of the two rivals."""

from collections.abc import Callable
from dataclasses import dataclass

import sklearn  # its submodules load on first use, so `medbp predict` starts without them
from sklearn.base import clone

from medbp.evaluation.preparation import Preparation
from medbp.evaluation.ridge import Path
from medbp.evaluation.tasks import Estimator, Task
from medbp.metrics.arrays import Floats, Ints

STARTS = 3
RIVALS = ("regression", "tuned_network")
STRAIGHT, PAPER_NETWORK = "straight_regression", "paper_network"


@dataclass(frozen=True)
class Recipe:
    """How to make a model: a scikit-learn transformer, then an estimator, both still unfitted.

    Without a transformer the inputs get `Preparation`, on the columns that `select` keeps if it is given, and with
    `bends` if the inner folds favour them. Give either a fixed `estimator`, or a `penalised(X, y)` path to have inner
    folds choose the penalty. `target`, one row per row of the cohort, replaces the outcome in training (a paper's own
    coding).
    """

    preparation: Estimator = None
    estimator: Estimator = None
    penalised: Callable[[Floats, Floats], Path] | None = None
    starts: int = 1
    target: Floats | None = None
    select: Estimator = None
    bends: bool = False

    def prepare(self, X: Floats, y: Floats, groups: Ints, seed: int) -> tuple[Estimator, Floats]:
        """The fitted transformer, and these rows as it gives them."""
        if self.preparation is not None:
            transformer = seeded(self.preparation, seed).fit(X, y)
            return transformer, transformer.transform(X)
        columns = None if self.select is None else clone(self.select).fit(X, y).columns_
        return Preparation.fit_transform(X, groups, columns, self.bends)

    def path(self, X: Floats, y: Floats) -> Path:
        """A fixed estimator ignores the penalty."""
        if self.penalised:
            return self.penalised(X, y)
        return lambda _, rng: seeded(self.estimator, int(rng.integers(2**31))).fit(X, y)


def mean_imputer() -> Estimator:
    return sklearn.impute.SimpleImputer(keep_empty_features=True)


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
