"""Everything that is measured on a validation. It is what results.json stores, and all that the report may show."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.evaluation.coefficients import Coefficients, regression_table
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.diagnosis_findings import diagnosis_findings
from medbp.evaluation.importance import permutation_importance
from medbp.evaluation.models import RIVALS
from medbp.evaluation.subgroups import by_subgroup
from medbp.evaluation.survival_findings import survival_findings
from medbp.evaluation.tasks import Diagnosis, Survival, Task
from medbp.evaluation.validation import Validation
from medbp.metrics.intervals import Interval

PARTICULARS: dict[type[Task], Callable[[Comparison, Cohort], Any]] = {
    Diagnosis: diagnosis_findings,
    Survival: survival_findings,
}


@dataclass(frozen=True)
class Contest:
    """Every metric of every model, and who wins. `difference` is the tuned network minus regression."""

    metric: str
    models: dict[str, dict[str, Interval]]
    difference: Interval
    winner: str
    margin: float
    equivalent: bool
    minus_regression: dict[str, Interval]
    beats_baseline: bool  # regression or the tuned network clearly does
    repeats: int
    rows: int

    @classmethod
    def of(cls, comparison: Comparison, **more: Any) -> Self:
        gains = [comparison.difference(model, minus="baseline") for model in RIVALS]
        others = [model for model in comparison.predictions if model not in ("baseline", "regression")]
        return cls(
            metric=comparison.task.metric,
            models=comparison.scores,
            difference=comparison.difference(),
            winner=comparison.winner,
            margin=comparison.margin,
            equivalent=comparison.equivalent,
            minus_regression={model: comparison.difference(model) for model in others},
            beats_baseline=any(gain.low > 0 if comparison.task.higher_is_better else gain.high < 0 for gain in gains),
            repeats=len(comparison.folds),
            rows=len(comparison.y),
            **more,
        )

    def main_score(self, model: str) -> Interval:
        return self.models[model][self.metric]


@dataclass(frozen=True)
class External(Contest):
    inputs: list[str]  # those that both tables hold


@dataclass(frozen=True)
class Findings(Contest):
    """`penalties` and `bends` are those of the models fitted to all rows. `particular` is by kind of outcome."""

    penalties: dict[str, float | None]
    bends: bool
    constant_columns: list[str]
    separating_columns: list[str]
    calibration: dict[str, pd.DataFrame]
    subgroups: pd.DataFrame
    importance: pd.DataFrame
    coefficients: Coefficients
    external: External | None
    particular: Any


def find(validation: Validation, seed: int) -> Findings:
    cohort, comparison, task = validation.cohort, validation.comparison, validation.task
    constant, separating = _degenerate_columns(cohort, comparison)
    shared = list(cohort.external.inputs) if cohort.external else []
    return Findings.of(
        comparison,
        penalties={model: validation.final[model].setting.penalty for model in RIVALS},
        bends=validation.final["regression"].setting.bends,
        constant_columns=constant,
        separating_columns=separating,
        calibration={model: comparison.calibration_curve(model) for model in comparison.contenders},
        subgroups=by_subgroup(comparison, cohort),
        importance=permutation_importance(comparison, cohort.X, list(cohort.schema.sources), seed),
        coefficients=regression_table(task, cohort.X, comparison.y, cohort.groups, list(cohort.schema.names)),
        external=validation.external and External.of(validation.external, inputs=shared),
        particular=PARTICULARS[type(task)](comparison, cohort) if type(task) in PARTICULARS else None,
    )


def _degenerate_columns(cohort: Cohort, comparison: Comparison) -> tuple[list[str], list[str]]:
    """The columns that are constant in some training fold, and those that hold one outcome only."""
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
    return names[constant].tolist(), names[separating & ~constant].tolist()
