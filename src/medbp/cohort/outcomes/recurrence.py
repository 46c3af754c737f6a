"""Read the time to recurrence, with which death competes."""

import numpy as np

from medbp.cohort.checks.problems import Problems
from medbp.cohort.outcomes.base import Outcomes
from medbp.cohort.outcomes.exclusions import check_missing_times
from medbp.cohort.outcomes.status import CENSORED, COMPETING, EVENT
from medbp.cohort.outcomes.survival import read_survival
from medbp.cohort.spec import DAYS_IN, Spec
from medbp.language import N_, _
from medbp.tables.errors import InputError, quoted
from medbp.tables.table import Floats, Table

DAYS_BETWEEN_SCANS = 366  # at most, while a patient is under surveillance
_FLOAT_ERROR = 1e-9


def read_recurrence(table: Table, spec: Spec, survival: Outcomes | None, problems: Problems) -> Outcomes:
    """`survival` is None if it was refused. Then only the problems of recurrence's own columns are found."""
    found, earlier = Outcomes("recurrence"), len(problems)
    times = read_survival(table, spec.for_recurrence(), found, problems)
    if survival and len(problems) == earlier:
        with problems.noted():
            _join_with_survival(table, spec, survival, found)
            found.notes += check_missing_times(table, spec, found.section, times, found.y)
    found.exclusions = {N_("Recurrence time or status missing"): np.isnan(found.y.sum(axis=1))}
    return found


def _join_with_survival(table: Table, spec: Spec, survival: Outcomes, found: Outcomes) -> None:
    keys = spec.for_recurrence().outcome
    time, status = found.y.T  # views, changed in place below
    days = DAYS_IN[str(keys.unit)]
    followed = _follow_up(spec, days, survival, found)

    # The time of recurrence is usually left empty when there was none.
    if (free := np.isnan(time) & (status == CENSORED) & ~np.isnan(followed)).any():
        time[free] = followed[free]
        found.notes.append(
            _(
                "{rows:,} row(s) with no recurrence have no time for it, and count as free of recurrence until the "
                "last follow-up.",
                rows=free.sum(),
            )
        )
    if (early := (followed < 0) & (free | (survival.y[:, 1] > CENSORED)) & ~np.isnan(status)).any():
        raise InputError(
            f"Column {quoted(keys.start)} is later than the last follow-up, a negative time, in "
            f"{table.which_rows(early)}. Correct those cells, or empty them."
        )
    rounding = spec.rounding_days / days or _FLOAT_ERROR
    if (late := (time > followed + rounding) & (status == EVENT) & (survival.y[:, 1] == EVENT)).any():
        raise InputError(
            f"Column {quoted(keys.event_column or keys.last_column)} puts recurrence after death in "
            f"{table.which_rows(late)}. Correct the times, and check the unit of each."
        )

    # A death competes if the patient was still being watched. After a longer gap a recurrence could have gone
    # unseen, and to count the gap as free of it would understate the risk.
    died = (survival.y[:, 1] > CENSORED) & (status == CENSORED)
    gap = (followed - time) * days
    competes, lost = died & (gap <= DAYS_BETWEEN_SCANS), died & (gap > DAYS_BETWEEN_SCANS)
    time[competes], status[competes] = followed[competes], COMPETING
    if lost.any():
        found.notes.append(
            _(
                "{rows:,} row(s) were last known to be free of recurrence over a year before death. Their follow-up "
                "for recurrence ends at that earlier time (they are censored).",
                rows=lost.sum(),
            )
        )


def _follow_up(spec: Spec, days: float, survival: Outcomes, recurrence: Outcomes) -> Floats:
    """The time to death or last follow-up, in the unit of recurrence and from its start."""
    followed: Floats = survival.y[:, 0] * (DAYS_IN[str(spec.outcome.unit)] / days)
    if survival.start is not None and recurrence.start is not None:
        followed -= (recurrence.start - survival.start) / np.timedelta64(1, "D") / days
    followed[np.abs(followed) < _FLOAT_ERROR] = 0
    return followed
