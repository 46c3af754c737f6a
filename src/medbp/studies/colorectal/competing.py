"""Death before recurrence, and how much it matters to allow for it."""

from dataclasses import dataclass

import numpy as np

from medbp.cohort import Cohort
from medbp.evaluation.censoring import FollowUp
from medbp.evaluation.hazards import COMPETING, EVENT


@dataclass(frozen=True)
class CompetingEvents:
    count: int  # by the horizon
    risk: float  # of the event by the horizon: Aalen and Johansen's cumulative incidence
    risk_if_censored: float  # one minus Kaplan-Meier


def competing_events(cohort: Cohort) -> CompetingEvents:
    (time, status), horizon = cohort.y.T, float(cohort.spec.outcome.horizon or np.nan)
    return CompetingEvents(
        count=int(((status == COMPETING) & (time <= horizon)).sum()),
        risk=FollowUp(cohort.y, horizon).incidence().value,
        risk_if_censored=FollowUp(np.column_stack([time, status == EVENT]), horizon).incidence().value,
    )
