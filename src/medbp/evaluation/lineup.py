"""The models that every study compares. To add one, add an entry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from medbp.cohort import Cohort, InputError
from medbp.evaluation.models import PAPER_NETWORK, RIVALS, STRAIGHT, Recipe, rivals
from medbp.evaluation.selection import Chosen
from medbp.evaluation.tasks import Estimator, Task
from medbp.language import N_


@dataclass(frozen=True)
class Model:
    """`recipe(task, select)` makes it; `select` is an optional step that drops inputs. A study supplies its own."""

    label: str
    recipe: Callable[[Task, Estimator], Recipe] | None = None


MODELS = {
    "baseline": Model(N_("No predictors"), lambda task, _: Recipe(Chosen(np.arange(0)), task.baseline())),
    STRAIGHT: Model(
        N_("Regression, straight lines"), lambda task, select: replace(rivals(task, select)["regression"], bends=False)
    ),
    "regression": Model(N_("Regression"), lambda task, select: rivals(task, select)["regression"]),
    PAPER_NETWORK: Model(N_("Paper's network")),
    "tuned_network": Model(N_("Tuned network"), lambda task, select: rivals(task, select)["tuned_network"]),
    "boosting": Model(N_("Gradient boosting"), lambda task, select: Recipe(estimator=task.boosting(), select=select)),
}


def line_up(task: Task, paper_network: Recipe | None = None, select: Estimator = None) -> dict[str, Recipe]:
    recipes = {name: model.recipe(task, select) if model.recipe else paper_network for name, model in MODELS.items()}
    return {name: recipe for name, recipe in recipes.items() if recipe}


def benchmarks(cohort: Cohort, task: Task) -> dict[str, Recipe]:
    """The spec's regressions on fewer inputs, for those whose inputs this cohort has."""
    if taken := [name for name in cohort.spec.benchmarks if name in MODELS]:
        raise InputError(f'[benchmarks] cannot use the name "{taken[0]}", which is that of a model. Choose another.')
    return {
        name: rivals(task, Chosen(np.flatnonzero(np.isin(cohort.schema.sources, inputs))))["regression"]
        for name, inputs in cohort.spec.benchmarks.items()
        if set(inputs) <= set(cohort.inputs)
    }


def as_recipes(task: Task, models: Mapping[str, Any]) -> dict[str, Recipe]:
    """A plain estimator gets the inputs as the tuned network does."""
    if lacking := [name for name in ("baseline", *RIVALS) if name not in models]:
        raise InputError(f"The models lack {' and '.join(lacking)}, by which the comparison is judged. Put it back.")
    for name, model in models.items():
        if isinstance(model, type) or not (isinstance(model, Recipe) or hasattr(model, "get_params")):
            raise InputError(
                f'The model "{name}" is no scikit-learn estimator. Give one such as RandomForestClassifier().'
            )
    return {
        name: model if isinstance(model, Recipe) else Recipe(estimator=task.adopt(model))
        for name, model in models.items()
    }
