"""Refuse a cohort with too few patients or events to cross-validate."""

import numpy as np

from medbp.cohort.cohort import Cohort
from medbp.cohort.privacy import count_patients
from medbp.tables.errors import InputError, listed, quoted

FOLDS = 5
FEWEST_IN_STUDY = 20


def check_enough(cohort: Cohort, file: str, section: str) -> None:
    """Every fold needs a patient of each kind. `section` is the part of the spec that states this outcome."""
    spec = cohort.spec
    left_out = "".join(f" {step}: {rows:,} row(s) left out." for step, rows in cohort.flow)

    def require(rows: np.typing.NDArray[np.bool_], least: int, what: str, fix: str) -> None:
        if (found := count_patients(cohort.groups[rows])) < least:
            raise InputError(f"Too few {what} in {file}: {found}, and the study needs {least}.{left_out} {fix}")

    fix = "Add patients" + (f", or check that {quoted(spec.patient)} identifies them." if spec.patient else ".")
    require(np.ones(len(cohort), dtype=bool), FEWEST_IN_STUDY, "patients", fix)
    if cohort.classes:
        for side, what in (
            (1, "events (patients with the outcome)"),
            (0, "controls (patients without the outcome)"),
        ):
            what = f"{what} in column {quoted(spec.outcome.column)}"
            require(cohort.y == side, FOLDS, what, f"Each of the {FOLDS} folds needs one. {fix}")
    elif spec.kind == "pathway" and np.ptp(cohort.y) == 0:
        same = "stay has the same length" if spec.outcome.is_time else "row has the same amount"
        raise InputError(f"In {file}, every {same}. Check {listed(spec.outcome.columns)}.")
    keys, y = spec.outcome, cohort.y
    if keys.horizon:
        time, event = y[:, 0], y[:, 1] == 1
        require(
            event,
            FOLDS,
            f"events in column {quoted(keys.event)}",
            f"Each of the {FOLDS} folds needs one. {fix}",
        )
        advice = (
            f"Check unit and horizon in [{section}]: median follow-up is about {float(f'{np.median(time):.2g}'):g}."
        )
        for horizon in keys.horizons:
            named = f"the horizon of {horizon:g} {keys.unit}"
            require(time > horizon, FOLDS, f"patients followed beyond {named}", f"Shorten it. {advice}")
            require(event & (time <= horizon), FOLDS, f"events before {named}", f"Lengthen it. {advice}")
