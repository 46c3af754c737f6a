"""Cox's partial likelihood with Efron's ties, arranged so that one evaluation costs O(n)."""

from functools import cached_property

import numpy as np
from scipy import sparse

from medbp.metrics.arrays import Floats


def relative_hazard(score: Floats) -> Floats:
    return np.asarray(np.exp(score.clip(-200, 200)))


class RiskSets:
    """Who is at risk at each event. `y` is the time, then 1 for an event; any other status censors.

    Rows are summed by stage: those censored before the first event time, the events at that time, those censored from
    then until the next, and so on. `failed` lists the rows with an event, by time. Values for each event follow it.
    """

    def __init__(self, y: Floats) -> None:
        event = y[:, 1] == 1
        self.event, self.times = event.astype(float), np.unique(y[event, 0])
        self._stage = 2 * np.searchsorted(self.times, y[:, 0], side="right") - event
        self._stages = 2 * len(self.times) + 1
        self.failed = np.flatnonzero(event)[np.argsort(self._stage[event], kind="stable")]
        self._own_stage = self._stage[self.failed]
        self.time_index = self._own_stage // 2
        # Efron: the k-th of d tied events sees a risk set from which k / d of the tied have left.
        place = np.arange(len(self.failed)) - np.searchsorted(self.time_index, self.time_index)
        self._left = place / np.bincount(self.time_index)[self.time_index]

    def totals(self, values: Floats) -> Floats:
        """For each event, the sum over its risk set. `values` has a number, or a row of them, for each row."""
        sums = np.bincount(self._stage, values, self._stages) if values.ndim == 1 else self._by_stage @ values
        remaining = np.cumsum(sums[::-1], axis=0)[::-1]
        return np.asarray(remaining[self._own_stage] - (self._left * sums[self._own_stage].T).T)

    def hazard(self, relative: Floats) -> Floats:
        """The baseline hazard at each of `times`."""
        return np.asarray(np.bincount(self.time_index, 1 / self.totals(relative), len(self.times)), dtype=float)

    def loss_and_expected(self, relative: Floats) -> tuple[float, Floats]:
        """Minus the log partial likelihood, and each row's expected events.

        Expected minus observed is the loss's derivative in the row's score.
        """
        at_risk = self.totals(relative)
        exposure = np.cumsum(np.bincount(self._own_stage, 1 / at_risk, self._stages), dtype=float)
        exposure -= np.bincount(self._own_stage, self._left / at_risk, self._stages)
        return float(np.log(at_risk / relative[self.failed]).sum()), relative * exposure[self._stage]

    @cached_property
    def _by_stage(self) -> sparse.csr_array:
        rows = len(self._stage)
        return sparse.csr_array((np.ones(rows), (self._stage, np.arange(rows))), (self._stages, rows))
