"""A yes or no."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from medbp.cohort.checks.problems import Problems
from medbp.cohort.cohort import Cohort
from medbp.cohort.outcomes import riley
from medbp.cohort.outcomes.base import LeakTargets, Minimum, OutcomeKind, Outcomes
from medbp.cohort.spec import Spec
from medbp.language import N_, _
from medbp.tables.errors import quoted
from medbp.tables.table import Table


class Diagnosis(OutcomeKind):
    def read(self, table: Table, spec: Spec, problems: Problems) -> Outcomes:
        found = Outcomes()
        status = found.read_status(table, spec.outcome, problems)
        found.y = found.status = status.codes
        found.classes = (status.names[0], status.names[1])
        found.exclusions = {N_("Outcome missing"): np.isnan(found.y)}
        return found

    def leak_targets(self, y: NDArray[Any], horizon: float | None) -> LeakTargets:
        return LeakTargets({N_("the outcome"): (y >= 0, y == 1)})

    def minimums(self, cohort: Cohort, section: str) -> Iterator[Minimum]:
        column = quoted(cohort.spec.outcome.column)
        yield cohort.y == 1, f"events (patients with the outcome) in column {column}", ""
        yield cohort.y == 0, f"controls (patients without the outcome) in column {column}", ""

    def patients_needed(self, cohort: Cohort, parameters: int) -> tuple[int, str]:
        share = cohort.events / len(cohort)
        return riley.binary(riley.ASSUMED_SHARE * riley.max_r2_binary(share), parameters, share), riley.assumed_fit()

    def effective_size(self, cohort: Cohort) -> str:
        return _(
            "{rows:,} rows with the rarer of the two outcomes", rows=min(cohort.events, len(cohort) - cohort.events)
        )
