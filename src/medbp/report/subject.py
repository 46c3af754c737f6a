"""What a part of the report is about."""

from dataclasses import dataclass

from medbp.cohort import Cohort
from medbp.evaluation.findings import Findings
from medbp.evaluation.tasks import Task
from medbp.metrics.catalogue import METRICS, Metric


@dataclass(frozen=True)
class Subject:
    """The findings for one endpoint: "outcome", "recurrence" or "admission"."""

    found: Findings
    task: Task
    cohort: Cohort
    endpoint: str = "outcome"

    @property
    def metric(self) -> Metric:
        return METRICS[self.found.metric]

    @property
    def which(self) -> str:
        """What tells a second endpoint's headings and captions from the first's."""
        return "" if self.endpoint == "outcome" else f" ({self.endpoint})"

    @property
    def scope(self) -> str:
        """The horizon, if there is one, and the endpoint."""
        return self.task.when + self.which

    def named(self, block: str) -> str:
        return block if self.endpoint == "outcome" else f"{self.endpoint}-{block}"
