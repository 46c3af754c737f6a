"""Whether a cohort is large enough for its models, in words."""

from dataclasses import dataclass

from medbp.cohort.cohort import Cohort
from medbp.cohort.outcomes import KINDS
from medbp.language import N_, _, joined


@dataclass(frozen=True)
class SampleSize:
    patients: int
    sentence: str


def minimum_sample_size(cohort: Cohort) -> SampleSize:
    """The size that this cohort's regression needs. A network has more weights, and needs more."""
    parameters = len(cohort.schema.names)
    needed, assumption = KINDS[cohort.spec.kind].patients_needed(cohort, parameters)
    sentence = N_(
        "To keep overfitting small, a regression with {parameters:,} coefficient(s) needs at least {needed:,} "
        "patients by Riley's criteria; this cohort has {patients:,}, which is enough."
    )
    if cohort.patients < needed:
        sentence = N_(
            "To keep overfitting small, a regression with {parameters:,} coefficient(s) needs at least {needed:,} "
            "patients by Riley's criteria; this cohort has {patients:,}, which falls short."
        )
    found = _(sentence, parameters=parameters, needed=needed, patients=cohort.patients)
    basis = _(
        "That counts every candidate input, before any selection, and cautiously assumes a weak model ({fit}). A "
        "stronger one may need fewer patients.",
        fit=assumption,
    )
    return SampleSize(needed, joined(found, basis))


def weights_against_events(cohort: Cohort) -> str:
    """Counted for each hidden node, as a study's networks differ in size."""
    evidence = KINDS[cohort.spec.kind].effective_size(cohort)
    weights = len(cohort.schema.names) + 2  # with the node's bias and its weight to the output
    return _(
        "A neural network has more to estimate: with all the inputs, at least {weights:,} weights for each hidden "
        "node, against {evidence}.",
        weights=weights,
        evidence=evidence,
    )
