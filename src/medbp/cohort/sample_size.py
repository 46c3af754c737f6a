"""Whether a cohort is large enough for its models, in words."""

from dataclasses import dataclass

from medbp.cohort.cohort import Cohort
from medbp.cohort.outcomes import KINDS


@dataclass(frozen=True)
class SampleSize:
    patients: int
    sentence: str


def minimum_sample_size(cohort: Cohort) -> SampleSize:
    """The size that this cohort's regression needs. A network has more weights, and needs more."""
    parameters = len(cohort.schema.names)
    needed, assumption = KINDS[cohort.spec.kind].patients_needed(cohort, parameters)
    return SampleSize(
        needed,
        f"By Riley's criteria, a regression with {parameters:,} candidate parameter{'s' * (parameters != 1)} "
        f"(counted before any selection) needs at least {needed:,} patients if it reaches {assumption}, a cautious "
        f"assumption; this cohort has {cohort.patients:,}.",
    )


def weights_against_events(cohort: Cohort) -> str:
    """Counted for each hidden node, as a study's networks differ in size."""
    evidence = KINDS[cohort.spec.kind].effective_size(cohort)
    weights = len(cohort.schema.names) + 2  # with the node's bias and its weight to the output
    return f"A network on all the inputs has at least {weights:,} weights for each hidden node, against {evidence}."
