"""The validated arm's models: cross-validated, fitted to all rows, and tested on a second table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from medbp.cohort import Cohort
from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.fitting import Fitted, fit
from medbp.evaluation.lineup import as_recipes, benchmarks, line_up
from medbp.evaluation.models import PAPER_NETWORK, RIVALS, Recipe
from medbp.evaluation.parallel import stream_each
from medbp.evaluation.tasks import Task, task_for
from medbp.metrics.arrays import Floats

REPEATS = 5
LARGE_COHORT = 5000  # rows; beyond it the choice of folds hardly moves a result
LARGE_COHORT_REPEATS = 2
KEPT = ("baseline", *RIVALS)


@dataclass(frozen=True, repr=False)
class Validation:
    """`final` holds the baseline, the rivals and any paper's network, fitted to every row.

    `external` judges all on the second table.
    """

    cohort: Cohort
    comparison: Comparison
    final: dict[str, Fitted]
    external: Comparison | None
    further: list[Validation] = field(default_factory=list)  # the kept models at each horizon after the first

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
    recipes = as_recipes(task, models) | benchmarks(cohort, task)
    return cross_validate(task, recipes, cohort.X, _outcome(cohort), cohort.groups, repeats, seed)


def validate(
    cohort: Cohort, task: Task, models: Mapping[str, Any], seed: int, repeats: int = 0, quick: bool = False
) -> Validation:
    """Compare the models on `cohort.y` by repeated cross-validation, then fit those that are kept to all rows."""
    recipes = as_recipes(task, models)
    kept = {name: recipes[name] for name in (*KEPT, PAPER_NETWORK) if name in recipes}
    fitting = _fit_to_all(cohort, task, kept, seed)  # beside the folds, which would leave some cores idle
    comparison = compare_on(cohort, task, recipes, seed, repeats, quick)
    final = dict(fitting)
    further = []
    for other in map(cohort.at_horizon, cohort.spec.outcome.horizons[1:]):
        anew = line_up(task_for(other.spec), select=recipes["regression"].select)  # a recipe knows its horizon
        further.append(validate(other, task_for(other.spec), {name: anew[name] for name in KEPT}, seed, repeats, quick))
    return Validation(cohort, comparison, final, _judge_externally(cohort, task, recipes, final, seed), further)


def judge_on(test: Cohort, task: Task, predicted: Mapping[str, Floats]) -> Comparison:
    """Judge each model's predictions for a test set."""
    predictions = {name: each[np.newaxis] for name, each in predicted.items()}
    y, one_fold = _outcome(test), np.zeros((1, len(test)), dtype=np.int64)
    weighted_y = task.for_scoring(test.X, y, test.groups)(test.X, y)  # it has a follow-up of its own
    return Comparison(task, y, test.groups, one_fold, predictions, weighted_y=weighted_y[np.newaxis])


def _outcome(cohort: Cohort) -> Floats:
    return np.asarray(cohort.y, dtype=float)


def _fit_to_all(cohort: Cohort, task: Task, models: dict[str, Recipe], seed: int) -> Iterator[tuple[str, Fitted]]:
    fit_one = partial(fit, task=task, X=cohort.X, y=_outcome(cohort), groups=cohort.groups, seed=seed)
    return zip(models, stream_each(fit_one, models.values()), strict=True)


def _judge_externally(
    cohort: Cohort, task: Task, models: dict[str, Recipe], final: dict[str, Fitted], seed: int
) -> Comparison | None:
    """The final models meet the test set. If it lacks inputs, smaller models are fitted for it."""
    test = cohort.external
    if test is None:
        return None
    shared = cohort.with_inputs(list(test.inputs))
    models, ready = models | benchmarks(shared, task), final if list(test.inputs) == list(cohort.inputs) else {}
    fitted = ready | dict(_fit_to_all(shared, task, {name: models[name] for name in models if name not in ready}, seed))
    return judge_on(test, task, {name: fitted[name].predict(test.X) for name in models})
