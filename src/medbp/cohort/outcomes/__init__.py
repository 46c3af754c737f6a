"""What is to be predicted. All that differs between kinds of outcome is in one class for each."""

from medbp.cohort.outcomes.amount import Amount
from medbp.cohort.outcomes.base import OutcomeKind
from medbp.cohort.outcomes.diagnosis import Diagnosis
from medbp.cohort.outcomes.survival import Survival

KINDS: dict[str, OutcomeKind] = {"diagnosis": Diagnosis(), "pathway": Amount(), "survival": Survival()}
