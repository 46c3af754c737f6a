"""Whole rows that occur more than once, as joining two tables leaves them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from medbp.cohort.patients import cell_codes, identifiers, is_repeat, patient_columns, row_patterns
from medbp.cohort.spec import Spec
from medbp.tables.errors import InputError, quoted, spec_line
from medbp.tables.table import Table
from medbp.tables.words import fold

FEWEST_ROWS = 20  # in fewer, any column can have a value for each row


def copies_to_drop(spec: Spec, table: Table) -> NDArray[np.bool_]:
    """Refuses rows that repeat an earlier one, identifier included, until the spec says what they are.

    Without an identifier, equal rows may be different patients; `group_copies` judges those.
    """
    if spec.repeated_rows == "visits":
        return np.zeros(len(table), dtype=bool)
    # R and pandas number the rows as they save them, after any join, in a first column without a name.
    if table.names[0] in ("column 1", "Unnamed: 0") and fold(table.names[0]) != fold(spec.patient or ""):
        table = replace(table, names=table.names[1:], columns=table.columns[1:])
    copies = is_repeat(row_patterns(cell_codes(table)))
    if not copies.any():
        return copies
    if name := spec.patient or _identifier(spec, table.keep(~copies)):
        copies &= ~pd.isna(identifiers(table, name))
    if spec.repeated_rows == "copies":
        return copies
    if name and copies.any():
        raise InputError(
            f"An earlier row is repeated in every column, {quoted(name)} included, in {table.which_rows(copies)}. "
            "Joining two tables does this, and such patients would count more than once. Say what these rows are, at "
            f"the top of the spec:\n  {spec_line('repeated_rows', 'copies')}  # to count each once\n"
            f"  {spec_line('repeated_rows', 'visits')}  # if each is a visit or sample of its own"
            + f"\n  {spec_line('patient', name)}  # beside either, if it identifies the patient"
            * (not spec.patient)
        )
    return np.zeros(len(table), dtype=bool)


def _identifier(spec: Spec, distinct: Table) -> str | None:
    """A column that is named like an identifier, or an unused one that alone tells the distinct rows apart."""
    used = set(map(fold, spec.inputs + spec.extras + spec.outcome_columns))
    unique = (
        name
        for name, cells in distinct.items()
        if fold(name) not in used and pc.count_distinct(cells).as_py() == len(distinct) >= FEWEST_ROWS
    )
    return next(patient_columns(distinct, distinct.names), None) or next(unique, None)


def check_one_fate(
    spec: Spec, table: Table, patient: str, same_patient_and_inputs: NDArray[np.int64], event: NDArray[np.bool_]
) -> None:
    """An export of follow-up can list a patient once as alive and again as dead."""
    share = pd.Series(event).groupby(same_patient_and_inputs).transform("mean").to_numpy()
    if spec.repeated_rows != "visits" and (both := (share > 0) & (share < 1)).any():
        raise InputError(
            f"The same {quoted(patient)}, with the same inputs, is listed both with and without the event in "
            f"{table.which_rows(both)}, and would count twice. Keep each patient's last follow-up only or, if each "
            f"row is an episode of its own, add at the top of the spec:\n  {spec_line('repeated_rows', 'visits')}"
        )
