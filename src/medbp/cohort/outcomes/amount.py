"""A length of stay, or another amount above zero."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from medbp.cohort.checks.codes import check_codes
from medbp.cohort.checks.problems import Problems
from medbp.cohort.cohort import Cohort
from medbp.cohort.outcomes import riley
from medbp.cohort.outcomes.base import LeakTargets, Minimum, OutcomeKind, Outcomes
from medbp.cohort.outcomes.exclusions import check_zeros
from medbp.cohort.outcomes.times import refuse_negative
from medbp.cohort.spec import Spec
from medbp.language import N_, _
from medbp.tables.errors import listed
from medbp.tables.table import Table


class Amount(OutcomeKind):
    def read(self, table: Table, spec: Spec, problems: Problems) -> Outcomes:
        keys, found = spec.outcome, Outcomes()
        times = found.read_times(table, keys)
        found.y, found.status = times.last, np.zeros(len(table))
        missing, zero = (
            (N_("Length of stay missing"), N_("Length of stay of zero"))
            if keys.is_time
            else (N_("Amount missing"), N_("Amount of zero"))
        )
        found.exclusions = {missing: np.isnan(found.y), zero: found.y == 0}
        with problems.noted():
            found.notes += check_codes(table, times.columns, spec)
            refuse_negative(table, keys, times)
        with problems.noted():
            found.notes += check_zeros(table, keys, found.y)
        return found

    def leak_targets(self, y: NDArray[Any], horizon: float | None) -> LeakTargets:
        return LeakTargets(amounts=[(~np.isnan(y), y)])

    def minimums(self, cohort: Cohort, section: str) -> Iterator[Minimum]:
        advice = f"Check {listed(cohort.spec.outcome.columns)}."
        yield cohort.y != np.median(cohort.y), "patients whose outcome differs from the median", advice

    def patients_needed(self, cohort: Cohort, parameters: int) -> tuple[int, str]:
        needed = riley.continuous(riley.ASSUMED_SHARE, parameters, cohort.y.mean(), cohort.y.std(ddof=1))
        return needed, f"R^2 = {riley.ASSUMED_SHARE}"

    def effective_size(self, cohort: Cohort) -> str:
        return _(N_("{rows:,} stays") if cohort.spec.outcome.is_time else N_("{rows:,} rows"), rows=len(cohort))
