"""The paper's cleaning, which deletes wrong and blank records, with a count for each rule."""

from dataclasses import dataclass, field

import numpy as np

from medbp.cohort import Cohort
from medbp.metrics.arrays import Mask

LEAST_PER_GROUP = 5


@dataclass(frozen=True)
class Cleaning:
    """`removed` gives each rule's count in order; a rule that was skipped has None."""

    read: int
    removed: dict[str, int | None]
    kept: int
    rows: Mask = field(repr=False)  # those kept


def clean(cohort: Cohort) -> Cleaning:
    """A rule is skipped if it would leave too few cases or controls; so is the last if it would take most rows."""
    blank = cohort.inputs.isna().to_numpy()
    rules = {
        "Exact copy of an earlier record": (cohort.repeated, 0.0),
        "Every input blank": (blank.all(axis=1), 0.0),
        "Some input blank": (blank.any(axis=1), 0.5),
    }
    kept = np.ones(len(cohort), dtype=bool)
    removed: dict[str, int | None] = {"No usable diagnosis": cohort.rows_read - len(cohort)}
    for rule, (broken, least_share) in rules.items():
        left = kept & ~broken
        enough = np.bincount(cohort.y[left], minlength=2).min() >= LEAST_PER_GROUP
        if enough and left.sum() >= least_share * kept.sum():
            kept, removed[rule] = left, int((kept & broken).sum())
        else:
            removed[rule] = None
    return Cleaning(cohort.rows_read, removed, int(kept.sum()), kept)
