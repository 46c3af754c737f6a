"""What differs between a yes/no, a continuous and a survival outcome: models, predictions and metrics."""

from medbp.evaluation.tasks.base import TUNED_NETWORK, Coding, Estimator, Task
from medbp.evaluation.tasks.continuous import Continuous
from medbp.evaluation.tasks.diagnosis import Diagnosis
from medbp.evaluation.tasks.survival import Survival

__all__ = ["TUNED_NETWORK", "Coding", "Continuous", "Diagnosis", "Estimator", "Survival", "Task"]
