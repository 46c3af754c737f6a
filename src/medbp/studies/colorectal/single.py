"""Side questions on the whole sample: the regression tables, the starting weights and the dropped inputs."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from medbp.cohort.checks.enough import FOLDS
from medbp.evaluation.coefficients import Coefficients, regression_table
from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.models import rivals, seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Diagnosis, Estimator, Survival
from medbp.metrics.intervals import Interval, spread
from medbp.studies.colorectal.experiment import Models
from medbp.studies.colorectal.records import DEATH, DIED, RECURRED, Records


def regression_tables(records: Records, cleaning: Estimator) -> dict[str, Coefficients]:
    """Cox regression for death and logistic regression for recurrence, on the cleaned columns in their own units."""
    unscaled = records.cleaned(cleaning[:-1])
    X, y, groups, names = unscaled.X, unscaled.y, unscaled.groups, unscaled.names.tolist()
    return {
        "cox": regression_table(Survival(records.limit), X, y[:, DEATH], groups, names),
        "logistic": regression_table(Diagnosis(), X, y[:, RECURRED], groups, names),
    }


def training_errors(cleaned: Records, networks: Models, times: int, seed: int) -> pd.DataFrame:
    """A row for each network: the spread of its scaled squared error before and after training."""

    def once(own: int) -> list[Any]:
        fits = (seeded(network, own).fit(cleaned.X, cleaned.y) for network in networks.values())
        return [fit.network_.history_["loss"][[0, -1]] for fit in fits]

    by_network = np.stack(rerun(once, times, seed), axis=-1)
    spreads = [[spread(errors) for errors in stages] for stages in by_network]
    return pd.DataFrame(spreads, index=list(networks), columns=["start", "end"])


def restored_gain(records: Records, cleaning: Estimator, repeats: int, seed: int) -> Interval | None:
    """What the inputs dropped for their gaps add to ridge Cox regression's C up to `limit`; None if there are none."""
    dense = clone(cleaning["repair"]).fit(records.X).columns_
    if len(dense) == records.X.shape[1] or records.y[:, DIED].sum() < FOLDS:
        return None
    task = Survival(records.limit)
    every = rivals(task)["regression"]
    models = {"every": every, "fewer": replace(every, select=cleaning["repair"])}
    comparison = cross_validate(task, models, records.X, records.y[:, DEATH], records.groups, repeats, seed)
    return comparison.difference("every", "fewer")
