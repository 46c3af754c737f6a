"""The validated arm's models: cross-validated, fitted to all rows, and tested on a second table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from medbp.cohort import Cohort
from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.fitting import Fitted, fit
from medbp.evaluation.lineup import as_recipes
from medbp.evaluation.models import RIVALS, Recipe
from medbp.evaluation.parallel import run_each
from medbp.evaluation.tasks import Task
from medbp.metrics.arrays import Floats

REPEATS = 5
LARGE_COHORT = 5000  # rows; beyond it the choice of folds hardly moves a result
LARGE_COHORT_REPEATS = 2


@dataclass(frozen=True, repr=False)
class Validation:
    """`final` holds the baseline and the rivals, fitted to every row. `external` judges all on the second table."""

    cohort: Cohort
    comparison: Comparison
    final: dict[str, Fitted]
    external: Comparison | None

    @property
    def task(self) -> Task:
        return self.comparison.task


def choose_repeats(rows: int, repeats: int = 0, quick: bool = False) -> int:
    """The number asked for, or else the rule that the report prints."""
    return repeats or (1 if quick else REPEATS if rows <= LARGE_COHORT else LARGE_COHORT_REPEATS)


def compare_on(
    cohort: Cohort, task: Task, models: Mapping[str, Any], seed: int, repeats: int = 0, quick: bool = False
) -> Comparison:
    repeats = choose_repeats(len(cohort), repeats, quick)
    return cross_validate(task, as_recipes(task, models), cohort.X, _outcome(cohort), cohort.groups, repeats, seed)


def validate(
    cohort: Cohort, task: Task, models: Mapping[str, Any], seed: int, repeats: int = 0, quick: bool = False
) -> Validation:
    """Compare the models on `cohort.y` by repeated cross-validation, then fit those that are kept to all rows."""
    recipes = as_recipes(task, models)
    comparison = compare_on(cohort, task, recipes, seed, repeats, quick)
    final = _fit_to_all(cohort, task, {name: recipes[name] for name in ("baseline", *RIVALS)}, seed)
    return Validation(cohort, comparison, final, _judge_externally(cohort, task, recipes, seed))


def _outcome(cohort: Cohort) -> Floats:
    return np.asarray(cohort.y, dtype=float)


def _fit_to_all(cohort: Cohort, task: Task, models: dict[str, Recipe], seed: int) -> dict[str, Fitted]:
    fit_one = partial(fit, task=task, X=cohort.X, y=_outcome(cohort), groups=cohort.groups, seed=seed)
    return dict(zip(models, run_each(fit_one, models.values()), strict=True))


def _judge_externally(cohort: Cohort, task: Task, models: dict[str, Recipe], seed: int) -> Comparison | None:
    """Refit on the inputs that both tables have, and predict the second table once."""
    external = cohort.external
    if external is None:
        return None
    fitted = _fit_to_all(cohort.with_inputs(list(external.inputs)), task, models, seed)
    predictions = {name: model.predict(external.X)[np.newaxis] for name, model in fitted.items()}
    y, one_fold = _outcome(external), np.zeros((1, len(external.groups)), dtype=np.int64)
    weighted_y = task.for_scoring(external.X, y, external.groups)(external.X, y)  # it has a follow-up of its own
    return Comparison(task, y, external.groups, one_fold, predictions, weighted_y=weighted_y[np.newaxis])
