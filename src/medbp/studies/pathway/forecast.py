"""Forecast against hindsight: the error as more becomes known, and the rows that exceed what admission foretold."""

from dataclasses import dataclass, replace

import numpy as np

from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.models import rivals
from medbp.evaluation.prediction import longer_than_expected
from medbp.evaluation.validation import Validation
from medbp.metrics.arrays import Floats
from medbp.metrics.estimate import mean
from medbp.metrics.intervals import Interval
from medbp.studies.pathway.units import as_stay, without_nursing


def errors_by_inputs(validation: Validation, admission: Validation | None, seed: int) -> dict[str, Interval]:
    """Held-out MAE from each set of inputs that the cohort has. `seed` is the validation's, so the folds are too."""
    cohort, comparison, task = validation.cohort, validation.comparison, validation.task

    def regression_on(X: Floats) -> Interval:
        model = {"regression": rivals(task)["regression"]}
        found = cross_validate(task, model, X, comparison.y, cohort.groups, len(comparison.folds), seed)
        return found.main_score("regression")

    errors = {"median": comparison.main_score("baseline")}
    if admission:
        errors["admission"] = admission.comparison.main_score("regression")
    if cohort.orders:
        errors["first_day"] = regression_on((cohort.orders.first_day == 1).to_numpy(float))
    if (others := without_nursing(cohort)) is not None:
        errors["without_nursing"] = regression_on(others.X)
    errors["all_inputs"] = comparison.main_score("regression")
    if cohort.spec.nursing:
        nursing = as_stay(cohort, cohort.spec.nursing).to_numpy()[:, np.newaxis]
        copied = np.where(np.isnan(nursing), comparison.predictions["baseline"], nursing)
        errors["copy_nursing"] = replace(comparison, predictions={"copy": copied}).main_score("copy")
    return errors


def minus_median(validation: Validation) -> dict[str, Interval]:
    """Each model's MAE minus that of giving everyone the median."""
    return {model: validation.comparison.difference(model, "baseline") for model in validation.comparison.contenders}


@dataclass(frozen=True)
class Overstays:
    stays: int  # by the model fitted to all rows, which is the one that `medbp predict` uses
    held_out: Interval  # the share of rows, each judged by a model that had not seen the patient


def count_overstays(validation: Validation, admission: Validation | None) -> Overstays:
    """A model that sees days of treatment expects every long stay, so this asks that for admission, or the median."""
    source, model = (admission, "regression") if admission else (validation, "baseline")
    y = source.comparison.y
    return Overstays(
        int(longer_than_expected(y, source.final[model].predict(source.cohort.X)).sum()),
        source.comparison.measure(model, lambda prediction: mean(longer_than_expected(y, prediction)), "share"),
    )
