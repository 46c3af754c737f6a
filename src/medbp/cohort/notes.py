"""What weakens a study without stopping it."""

from medbp.cohort.cohort import Cohort
from medbp.tables.errors import listed


def cohort_notes(cohort: Cohort) -> list[str]:
    """Inputs that carry little or nothing, and heavy censoring."""
    distinct, empty = cohort.inputs.nunique(), cohort.inputs.isna().mean()
    weak = {
        "Empty in every row, so of no use": distinct == 0,
        "The same in every row, so of no use": (distinct == 1) & (empty == 0),
        "One value or empty, so of no use (if empty means no, fill it in)": (distinct == 1) & (empty > 0),
        "Missing in more than 30% of rows": (empty > 0.3) & (distinct > 1),
    }
    notes = [f"{what}: {listed(found.index[found])}." for what, found in weak.items() if found.any()]
    outcome = cohort.spec.outcome
    if outcome.horizon:
        early = (cohort.y[:, 1] == 0) & (cohort.y[:, 0] < outcome.horizon)
        if early.mean() > 0.3:
            notes.append(
                f"Heavy censoring: {early.mean():.0%} of rows were last seen without the event before the horizon of "
                f"{outcome.horizon:g} {outcome.unit}. The status at the horizon is known in the other "
                f"{(~early).sum():,}, and results assume that those who left fared like similar patients who stayed."
            )
    return notes
