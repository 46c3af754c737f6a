"""What weakens a study without stopping it."""

from medbp.cohort.cohort import Cohort
from medbp.cohort.outcomes import KINDS
from medbp.language import N_, _
from medbp.tables.errors import mentioned


def cohort_notes(cohort: Cohort) -> list[str]:
    """Inputs that carry little or nothing, and what weakens the outcome."""
    distinct, empty = cohort.inputs.nunique(), cohort.inputs.isna().mean()
    weak = {
        N_("Empty in every row, so of no use: {names}."): distinct == 0,
        N_("The same in every row, so of no use: {names}."): (distinct == 1) & (empty == 0),
        N_("One value or empty, so of no use (if empty means no, fill it in): {names}."): (distinct == 1) & (empty > 0),
        N_("Missing in more than 30% of rows: {names}."): (empty > 0.3) & (distinct > 1),
    }
    notes = [_(note, names=mentioned(found.index[found])) for note, found in weak.items() if found.any()]
    return notes + KINDS[cohort.spec.kind].notes(cohort)
