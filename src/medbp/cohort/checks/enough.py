"""Refuse a cohort with too few patients or events to cross-validate."""

from medbp.cohort.cohort import Cohort
from medbp.cohort.outcomes import KINDS
from medbp.cohort.privacy import count_patients
from medbp.tables.errors import InputError, quoted

FOLDS = 5
FEWEST_IN_STUDY = 20


def check_enough(cohort: Cohort, file: str, section: str) -> None:
    """Every fold needs a patient of each kind. `section` is the part of the spec that states this outcome."""
    spec = cohort.spec
    left_out = "".join(f" {step}: {rows:,} row(s) left out." for step, rows in cohort.flow)
    add = "Add patients" + (f", or check that {quoted(spec.patient)} identifies them." if spec.patient else ".")

    def require(found: int, least: int, what: str, fix: str) -> None:
        if found < least:
            raise InputError(f"Too few {what} in {file}: {found}, and the study needs {least}.{left_out} {fix}")

    require(cohort.patients, FEWEST_IN_STUDY, "patients", add)
    for rows, what, fix in KINDS[spec.kind].minimums(cohort, section):
        require(count_patients(cohort.groups[rows]), FOLDS, what, fix or f"Each of the {FOLDS} folds needs one. {add}")
