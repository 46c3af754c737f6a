"""Death before recurrence: what a table does with it, and how much that matters."""

from dataclasses import dataclass

import numpy as np

from medbp.evaluation.arrays import Floats
from medbp.evaluation.survival_metrics import events_by
from medbp.protocols.colorectal.records import Records


@dataclass(frozen=True)
class CompetingDeaths:
    deaths: int  # without recurrence
    censored_at_death: int  # of those; the others' follow-up for recurrence ends earlier, or later
    followed_after_death: int
    recurrences_at_death: int
    risk_ignoring_death: float  # of recurrence by the horizon: one minus Kaplan-Meier
    risk_with_death: float  # Aalen and Johansen's cumulative incidence


def competing_deaths(records: Records) -> CompetingDeaths:
    lived, died, free, recurred = records.y.T
    if records.lag is not None:
        lived = lived - records.lag  # counted from the start of recurrence, like `free`
    same_time = np.isclose(free, lived, atol=records.rounding)
    without = (died == 1) & (recurred == 0)
    # A death competes only if the patient was still being watched for recurrence.
    competes = without & (same_time | (free > lived))
    first = np.column_stack([np.where(competes, lived, free), competes | (recurred == 1)])
    return CompetingDeaths(
        deaths=int(without.sum()),
        censored_at_death=int((without & same_time).sum()),
        followed_after_death=int((competes & ~same_time).sum()),
        recurrences_at_death=int((died * recurred * same_time).sum()),
        risk_ignoring_death=_incidence(np.column_stack([free, recurred]), recurred, records.horizon),
        risk_with_death=_incidence(first, recurred, records.horizon),
    )


def _incidence(y: Floats, counted: Floats, horizon: float) -> float:
    """Weighting events by the inverse chance of being uncensored gives both estimators exactly."""
    events = events_by(y, horizon)
    return float(np.mean(events.weight * events.happened * counted))
