"""What differs between a yes/no, a continuous and a survival outcome: models, predictions and metrics."""

from medbp.cohort.spec import Spec
from medbp.evaluation.tasks.base import TUNED_NETWORK, Coding, Estimator, Task
from medbp.evaluation.tasks.continuous import Continuous
from medbp.evaluation.tasks.diagnosis import Diagnosis
from medbp.evaluation.tasks.survival import Survival

__all__ = ["TASKS", "TUNED_NETWORK", "Coding", "Continuous", "Diagnosis", "Estimator", "Survival", "Task", "task_for"]

TASKS: dict[str, type[Task]] = {"diagnosis": Diagnosis, "pathway": Continuous, "survival": Survival}


def task_for(spec: Spec) -> Task:
    return TASKS[spec.kind].of(spec.outcome.horizon, spec.outcome.unit)
