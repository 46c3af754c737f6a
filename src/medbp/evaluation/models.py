"""The four models, as recipes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from medbp.evaluation.arrays import Floats, Mask
from medbp.evaluation.taming import Tamer
from medbp.evaluation.tasks import Estimator, Task

STARTS = 3
RIVALS = ("regression", "tuned_network")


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
    preparation = make_pipeline(mean_imputer(), *([] if select is None else [select]), Tamer(), StandardScaler())
    return {
        "regression": Recipe(preparation, penalised=task.regression),
        "tuned_network": Recipe(preparation, penalised=task.network, starts=STARTS),
    }


def seeded(estimator: Estimator, seed: int) -> Estimator:
    """An unfitted copy in which every `random_state`, however deeply nested, is `seed`."""
    copy = clone(estimator)
    return copy.set_params(**{name: seed for name in copy.get_params() if name.endswith("random_state")})


def _no_columns(X: Floats) -> Floats:
    return X[:, :0]
