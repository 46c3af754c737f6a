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
    """A rule is skipped if it would leave too few cases or controls."""
    rules = {
        "Exact copy of an earlier record": cohort.repeated,
        "Every input blank": cohort.inputs.isna().all(axis=1).to_numpy(),
    }
    kept = np.ones(len(cohort), dtype=bool)
    removed: dict[str, int | None] = {"No usable diagnosis": cohort.rows_read - len(cohort)}
    for rule, broken in rules.items():
        if np.bincount(cohort.y[kept & ~broken], minlength=2).min() >= LEAST_PER_GROUP:
            kept, removed[rule] = kept & ~broken, int((kept & broken).sum())
        else:
            removed[rule] = None
    return Cleaning(cohort.rows_read, removed, int(kept.sum()), kept)
