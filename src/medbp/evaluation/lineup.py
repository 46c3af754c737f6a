"""The models that every study compares. To add one, add an entry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sklearn.preprocessing import FunctionTransformer

from medbp.cohort import InputError
from medbp.evaluation.models import RIVALS, STRAIGHT, Recipe, rivals
from medbp.evaluation.tasks import Estimator, Task
from medbp.metrics.arrays import Floats

PAPER_NETWORK = "paper_network"


@dataclass(frozen=True)
class Model:
    """`recipe(task, select)` makes it; `select` is an optional step that drops inputs. A study supplies its own."""

    label: str
    recipe: Callable[[Task, Estimator], Recipe] | None = None


MODELS = {
    "baseline": Model("No predictors", lambda task, _: Recipe(FunctionTransformer(_no_columns), task.baseline())),
    STRAIGHT: Model(
        "Regression, straight lines", lambda task, select: replace(rivals(task, select)["regression"], bends=False)
    ),
    "regression": Model("Regression", lambda task, select: rivals(task, select)["regression"]),
    PAPER_NETWORK: Model("Paper's network"),
    "tuned_network": Model("Tuned network", lambda task, select: rivals(task, select)["tuned_network"]),
}


def line_up(task: Task, paper_network: Recipe | None = None, select: Estimator = None) -> dict[str, Recipe]:
    recipes = {name: model.recipe(task, select) if model.recipe else paper_network for name, model in MODELS.items()}
    return {name: recipe for name, recipe in recipes.items() if recipe}


def as_recipes(task: Task, models: Mapping[str, Any]) -> dict[str, Recipe]:
    """A plain estimator gets the inputs as the tuned network does."""
    if lacking := [name for name in ("baseline", *RIVALS) if name not in models]:
        raise InputError(f"The models lack {' and '.join(lacking)}, by which the comparison is judged. Put it back.")
    return {
        name: model if isinstance(model, Recipe) else Recipe(estimator=task.adopt(model))
        for name, model in models.items()
    }


def _no_columns(X: Floats) -> Floats:
    return X[:, :0]
