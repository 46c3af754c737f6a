"""The validated arm of a study, from a cohort to everything that its report shows."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.evaluation.coefficients import Coefficients, regression_table
from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.fitting import Fitted, fit
from medbp.evaluation.importance import permutation_importance
from medbp.evaluation.models import STRAIGHT, Recipe, with_straight_regression
from medbp.evaluation.parallel import run_each
from medbp.evaluation.subgroups import by_subgroup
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
    coefficients: Coefficients
    subgroups: pd.DataFrame
    importance: pd.DataFrame
    external: Comparison | None
    notes: list[str]

    @property
    def task(self) -> Task:
        return self.comparison.task


def choose_repeats(rows: int, repeats: int = 0, quick: bool = False) -> int:
    """The number asked for, or else the rule that the report prints."""
    return repeats or (1 if quick else REPEATS if rows <= LARGE_COHORT else LARGE_COHORT_REPEATS)


def validate(
    cohort: Cohort,
    task: Task,
    models: dict[str, Recipe],
    seed: int,
    repeats: int = 0,
    quick: bool = False,
) -> Validation:
    """Compare the models on `cohort.y` by repeated cross-validation, then fit those that are kept to all rows."""
    X, y, groups, models = cohort.X, _outcome(cohort), cohort.groups, with_straight_regression(models)
    kept = {name: recipe for name, recipe in models.items() if name not in ("paper_network", STRAIGHT)}
    comparison = cross_validate(task, models, X, y, groups, choose_repeats(len(y), repeats, quick), seed)
    return Validation(
        cohort,
        comparison,
        final=_fit_to_all(cohort, task, kept, seed),
        coefficients=regression_table(task, X, y, groups, list(cohort.schema.names)),
        subgroups=by_subgroup(comparison, cohort),
        importance=permutation_importance(comparison, X, list(cohort.schema.sources), seed),
        external=_judge_externally(cohort, task, models, seed),
        notes=_degenerate_columns(cohort, comparison),
    )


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


def _degenerate_columns(cohort: Cohort, comparison: Comparison) -> list[str]:
    """Name the columns that are constant, or that hold one outcome only, in some training fold."""
    frame, names = pd.DataFrame(cohort.X), np.array(cohort.schema.names)
    strata = comparison.task.strata(comparison.y)
    indicator = (frame.isin([0, 1]) | frame.isna()).all().to_numpy()
    constant, separating = np.zeros((2, len(names)), dtype=bool)
    for folds in comparison.folds:
        for fold in np.unique(folds):
            train = frame[folds != fold]
            constant |= ~(train.max() > train.min()).to_numpy()
            by_outcome = train.groupby(strata[folds != fold])
            separating |= indicator & ~(by_outcome.max() > by_outcome.min()).all().to_numpy()
    findings = (
        (constant, "Constant in at least one training fold, and so without effect there"),
        (
            separating & ~constant,
            "Has a level with one outcome only in at least one training fold; the penalty bounds its effect",
        ),
    )
    return [f"{finding}: {', '.join(names[columns])}." for columns, finding in findings if columns.any()]
