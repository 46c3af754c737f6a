"""What weakens a study without stopping it."""

from medbp.cohort.cohort import Cohort
from medbp.cohort.outcomes import KINDS
from medbp.tables.errors import listed


def cohort_notes(cohort: Cohort) -> list[str]:
    """Inputs that carry little or nothing, and what weakens the outcome."""
    distinct, empty = cohort.inputs.nunique(), cohort.inputs.isna().mean()
    weak = {
        "Empty in every row, so of no use": distinct == 0,
        "The same in every row, so of no use": (distinct == 1) & (empty == 0),
        "One value or empty, so of no use (if empty means no, fill it in)": (distinct == 1) & (empty > 0),
        "Missing in more than 30% of rows": (empty > 0.3) & (distinct > 1),
    }
    notes = [f"{what}: {listed(found.index[found])}." for what, found in weak.items() if found.any()]
    return notes + KINDS[cohort.spec.kind].notes(cohort)
