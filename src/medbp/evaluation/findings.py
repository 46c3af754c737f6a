"""Everything that is measured on a validation. It is what results.json stores, and all that the report may show."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.evaluation.coefficients import Associations, Coefficients, table_2_schema
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.diagnosis_findings import diagnosis_findings
from medbp.evaluation.importance import mean_shap, start_importance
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
    recommended: str
    margin: float
    equivalent: bool
    minus_regression: dict[str, Interval]
    beats_baseline: list[str]  # the rivals that clearly do
    repeats: int
    rows: int

    @classmethod
    def of(cls, comparison: Comparison, **more: Any) -> Self:
        others = [model for model in comparison.predictions if model not in ("baseline", "regression")]
        return cls(
            metric=comparison.task.metric,
            models=comparison.scores,
            difference=comparison.difference(),
            winner=comparison.winner,
            recommended=comparison.recommended,
            margin=comparison.margin,
            equivalent=comparison.equivalent,
            minus_regression={model: comparison.difference(model) for model in others},
            beats_baseline=[model for model in RIVALS if comparison.beats_baseline(model)],
            repeats=len(comparison.folds),
            rows=len(comparison.y),
            **more,
        )

    def main_score(self, model: str) -> Interval:
        return self.models[model][self.metric]


@dataclass(frozen=True)
class Performance(Contest):
    """How the predictions fared, in the folds or on a test set. `particular` is by kind of outcome."""

    inputs: list[str]
    calibration: dict[str, pd.DataFrame]
    subgroups: pd.DataFrame
    horizons: dict[str, Contest]  # those after the first
    particular: Any

    @classmethod
    def on(cls, cohort: Cohort, comparison: Comparison, further: Iterable[Comparison] = ()) -> Self:
        particulars = PARTICULARS.get(type(comparison.task))
        return cls.of(
            comparison,
            inputs=list(cohort.inputs),
            calibration={model: comparison.calibration_curve(model) for model in comparison.contenders},
            subgroups=by_subgroup(comparison, cohort),
            horizons={
                f"{at:g}": Contest.of(each) for at, each in zip(cohort.spec.outcome.horizons[1:], further, strict=False)
            },
            particular=particulars(comparison, cohort) if particulars else None,
        )


@dataclass(frozen=True)
class Findings(Performance):
    """`penalties`, `bends`, `columns_kept` and `shap` are those of the models fitted to all rows."""

    penalties: dict[str, float | None]
    bends: bool
    columns_kept: int
    constant_columns: list[str]
    separating_columns: list[str]
    importance: pd.DataFrame
    shap: pd.Series  # of the recommended model
    coefficients: Coefficients
    external: Performance | None


def find(validation: Validation, seed: int) -> Findings:
    cohort, comparison, final = validation.cohort, validation.comparison, validation.final
    schema = table_2_schema(cohort)
    frame = pd.DataFrame(schema.matrix(cohort.inputs), columns=schema.names)
    associations = Associations(validation.task, frame, comparison.y, cohort.groups, schema.sources)
    await_importance = start_importance(comparison, cohort.X, cohort.schema.sources, seed)
    coefficients, (constant, separating) = associations.everything(), _degenerate_columns(cohort, comparison)
    performance = Performance.on(cohort, comparison, [each.comparison for each in validation.further])
    external = None
    if cohort.external and validation.external:
        further = [each.external for each in validation.further if each.external]
        external = Performance.on(cohort.external, replace(validation.external, developed=comparison), further)
        external = replace(external, recommended=comparison.recommended)  # a test set chooses nothing
    importance = await_importance()
    return Findings(
        **vars(performance),
        penalties={model: final[model].setting.penalty for model in RIVALS},
        bends=final["regression"].setting.bends,
        columns_kept=len(final["regression"].preparation.columns),
        constant_columns=constant,
        separating_columns=separating,
        importance=importance,
        shap=mean_shap(final[comparison.recommended], cohort.X, cohort.schema.sources, list(importance.index), seed),
        coefficients=coefficients,
        external=external,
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
