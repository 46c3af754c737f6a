"""Who was studied: the cohort's counts, and each input summarised without giving a patient away."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.cohort.sample_size import minimum_sample_size, weights_against_events
from medbp.metrics.arrays import Ints, Mask


@dataclass(frozen=True)
class CohortSummary:
    rows_read: int
    rows_used: int
    events: int
    patients: int
    inputs: int
    columns: int
    complete_rows: int
    excluded: dict[str, int]
    minimum_sample_size: int
    sample_size_note: str
    notes: list[str]
    baseline: pd.DataFrame


def describe_cohort(cohort: Cohort) -> CohortSummary:
    size = minimum_sample_size(cohort)
    return CohortSummary(
        rows_read=cohort.rows_read,
        rows_used=len(cohort),
        events=cohort.events,
        patients=cohort.patients,
        inputs=cohort.inputs.shape[1],
        columns=len(cohort.schema.names),
        complete_rows=int(cohort.inputs.notna().all(axis=1).sum()),
        excluded=dict(cohort.flow),
        minimum_sample_size=size.patients,
        sample_size_note=f"{size.sentence} {weights_against_events(cohort)}",
        notes=cohort.notes,
        baseline=baseline_table(cohort),
    )


def baseline_table(cohort: Cohort) -> pd.DataFrame:
    if cohort.classes:
        parts = {name: cohort.y == code for code, name in enumerate(cohort.classes)}
    else:
        parts = {"All": np.ones(len(cohort), dtype=bool)}
    parts = {f"{name} (n = {rows.sum():,})": rows for name, rows in parts.items()}
    least = 0 if cohort.spec.public else FEWEST_PATIENTS

    lines = []
    for name, column in cohort.inputs.items():
        known = {part: rows & column.notna().to_numpy() for part, rows in parts.items()}
        empty = column.isna().to_numpy()
        missing = {"Missing": _withheld(empty, np.ones_like(empty), cohort, least) or int(empty.sum())}
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = {f"{name}: {level}": column == level for level in column.cat.categories}
        else:
            levels = {f"{name}: yes": column == 1} if column.dropna().isin([0, 1]).all() else {}
        for label, has in levels.items():
            counts = {part: _count(has.to_numpy(), rows, cohort, least) for part, rows in known.items()}
            lines.append({"Input": label} | counts | missing)
        if not levels:
            lines.append(
                {"Input": name}
                | {part: _quartiles(column[rows], cohort.groups[rows], least) for part, rows in known.items()}
                | missing
            )
    return pd.DataFrame(lines)


def _withheld(has: Mask, among: Mask, cohort: Cohort, least: int) -> str | None:
    """What stands for a count of rows where it or its complement would point to a few patients."""
    if 0 < count_patients(cohort.groups[has & among]) < least:
        return f"under {least} patients"
    if 0 < count_patients(cohort.groups[~has & among]) < least:
        return f"all but under {least} patients"
    return None


def _count(has: Mask, among: Mask, cohort: Cohort, least: int) -> str:
    if not among.any():
        return "–"
    return _withheld(has, among, cohort, least) or f"{has[among].sum():,} ({has[among].mean():.0%})"


def _quartiles(values: pd.Series, groups: Ints, least: int) -> str:
    """Each figure needs five patients on either side of it, or it would be as good as their own values."""
    patients = count_patients(groups)
    if patients < max(2 * least, 1):
        return f"under {2 * least} patients" if patients else "–"
    median, lower, upper = (f"{float(f'{value:.3g}'):,.12g}" for value in values.quantile([0.5, 0.25, 0.75]))
    return f"{median} [{lower}, {upper}]" if patients >= 4 * least else median
