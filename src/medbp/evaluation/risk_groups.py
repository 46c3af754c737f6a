"""Kaplan-Meier curves for the thirds of held-out risk."""

import numpy as np
import pandas as pd

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.arrays import Floats
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.intervals import UNDEFINED, Interval
from medbp.evaluation.models import RIVALS
from medbp.evaluation.tasks import Survival

GROUPS = ("low", "middle", "high")


def rivals_risk_groups(comparison: Comparison) -> dict[str, pd.DataFrame]:
    return {model: risk_groups(comparison, model) for model in RIVALS}


def risk_groups(comparison: Comparison, model: str) -> pd.DataFrame:
    """A column of intervals for each third, by each patient's first row and mean held-out risk.

    Rows are the task's grid of times, so that no patient's own time shows. Tied risks can leave a group empty.
    """
    task = comparison.task
    assert isinstance(task, Survival)
    first = np.unique(comparison.groups, return_index=True)[1]
    risk, y = task.headline(comparison.predictions[model].mean(axis=0))[first], comparison.y[first]
    third = np.searchsorted(np.quantile(risk, [1 / 3, 2 / 3]), risk)
    times = np.append(0, task.times)
    return pd.DataFrame({GROUPS[group]: kaplan_meier(y[third == group], times) for group in np.unique(third)}, times)


def kaplan_meier(y: Floats, times: Floats) -> list[Interval]:
    """The share without the event at each time; undefined once fewer than five patients remain."""
    from lifelines import KaplanMeierFitter

    fit = KaplanMeierFitter().fit(y[:, 0], y[:, 1])
    curve = pd.concat([fit.survival_function_, fit.confidence_interval_], axis=1).reindex(times, method="ffill")
    return [
        Interval(*row) if np.count_nonzero(y[:, 0] >= time) >= FEWEST_PATIENTS else UNDEFINED
        for time, row in zip(times, curve.to_numpy().tolist(), strict=True)
    ]
