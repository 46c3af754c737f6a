"""Further questions for a survival comparison: the thirds of held-out risk, and the competing event."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.censoring import FollowUp
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.hazards import COMPETING, EVENT
from medbp.evaluation.models import RIVALS
from medbp.evaluation.tasks import Survival
from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import UNDEFINED, Interval, combine

GROUPS = ("low", "middle", "high")


@dataclass(frozen=True)
class CompetingEvents:
    count: int  # by the horizon
    risk: float  # of the event by the horizon: Aalen and Johansen's cumulative incidence
    risk_if_censored: float  # one minus Kaplan-Meier


@dataclass(frozen=True)
class SurvivalFindings:
    decision_curve: pd.DataFrame
    competing: CompetingEvents
    risk_by_group: dict[str, pd.Series]  # at the horizon
    risk_curves: dict[str, pd.DataFrame] = field(repr=False)


def survival_findings(comparison: Comparison, cohort: Cohort) -> SurvivalFindings:
    curves = {model: risk_groups(comparison, model) for model in RIVALS}
    return SurvivalFindings(
        comparison.decision_curves(comparison.contenders),
        competing_events(cohort.y, float(cohort.spec.outcome.horizon or np.nan)),
        {model: curve.iloc[-1] for model, curve in curves.items()},
        curves,
    )


def competing_events(y: Floats, horizon: float) -> CompetingEvents:
    time, status = y.T
    return CompetingEvents(
        count=int(((status == COMPETING) & (time <= horizon)).sum()),
        risk=FollowUp(y, horizon).incidence().value,
        risk_if_censored=FollowUp(np.column_stack([time, status == EVENT]), horizon).incidence().value,
    )


def risk_groups(comparison: Comparison, model: str) -> pd.DataFrame:
    """A column of cumulative incidences for each third, by each patient's first row and mean held-out risk.

    Rows are the task's grid of times, so that no patient's own time shows. Tied risks can leave a group empty.
    """
    task = comparison.task
    assert isinstance(task, Survival)
    first = np.unique(comparison.groups, return_index=True)[1]
    risk, y = task.headline(comparison.predictions[model].mean(axis=0))[first], comparison.outcomes[0][first]
    third = np.searchsorted(np.quantile(risk, [1 / 3, 2 / 3]), risk)
    curves = {GROUPS[group]: incidence_curve(y[third == group], task.horizon) for group in np.unique(third)}
    return pd.DataFrame(curves, np.append(0, task.times))


def incidence_curve(y: Floats, horizon: float) -> list[Interval]:
    """From the start to the horizon; undefined once censoring has left fewer than five patients to go by."""
    follow_up, curve = FollowUp(y, horizon), [Interval(0.0, 0.0, 0.0)]
    for step, time in enumerate(follow_up.times):
        followed = np.count_nonzero(y[:, 0] >= time) >= FEWEST_PATIENTS
        curve.append(combine([follow_up.incidence(step)], np.arange(len(y)), "share") if followed else UNDEFINED)
    return curve
