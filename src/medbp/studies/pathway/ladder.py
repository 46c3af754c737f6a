"""What a small error means: how it shrinks as the inputs come closer to being the stay itself."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.models import rivals
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Estimator
from medbp.evaluation.validation import Validation
from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import Interval, spread
from medbp.studies.pathway.experiment import Experiment
from medbp.studies.pathway.units import as_stay, without_nursing


def climb(validation: Validation, admission: Validation | None, seed: int) -> dict[str, Interval]:
    """Held-out MAE of each rung that the cohort allows. `seed` is the validation's, so that the folds are too."""
    cohort, comparison, task = validation.cohort, validation.comparison, validation.task

    def regression_on(X: Floats) -> Interval:
        model = {"regression": rivals(task)["regression"]}
        found = cross_validate(task, model, X, comparison.y, cohort.groups, len(comparison.folds), seed)
        return found.main_score("regression")

    rungs = {"median": comparison.main_score("baseline")}
    if cohort.orders:
        rungs["first_day"] = regression_on((cohort.orders.first_day == 1).to_numpy(float))
    if admission:
        rungs["admission"] = admission.comparison.main_score("regression")
    if (others := without_nursing(cohort)) is not None:
        rungs["without_nursing"] = regression_on(others.X)
    rungs["all_inputs"] = comparison.main_score("regression")
    if cohort.spec.nursing:
        nursing = as_stay(cohort, cohort.spec.nursing).to_numpy()[:, np.newaxis]
        copied = np.where(np.isnan(nursing), comparison.predictions["baseline"], nursing)
        rungs["copy_nursing"] = replace(comparison, predictions={"copy": copied}).main_score("copy")
    return rungs


def conditions(
    experiment: Experiment, nursing: int | None, models: Mapping[str, Estimator], target: float, times: int, seed: int
) -> dict[str, pd.DataFrame]:
    """Each model's test errors on the same splits: as recorded, and with the `nursing` column set to the stay."""
    experiments = {"recorded": experiment}
    if nursing is not None:
        X = experiment.X.copy()
        X[:, nursing] = experiment.stay
        experiments["simulated"] = replace(experiment, X=X)

    def errors(variant: Experiment, model: Estimator) -> dict[str, Interval | float]:
        runs = pd.DataFrame(rerun(lambda own: variant.trial(model, own).measures(), times, seed))
        return {
            "median": spread(runs["median_test"]),
            "worst": spread(runs["worst_test"]),
            "all_within": float((runs["worst_test"] <= target).mean()),
        }

    return {
        data: pd.DataFrame.from_dict({name: errors(variant, model) for name, model in models.items()}, orient="index")
        for data, variant in experiments.items()
    }
