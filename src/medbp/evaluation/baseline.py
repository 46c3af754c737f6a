"""Who was studied: the cohort's counts, and each input summarised without giving a patient away."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.cohort.sample_size import minimum_sample_size, weights_against_events
from medbp.language import _, joined
from medbp.metrics.arrays import Floats, Ints, Mask
from medbp.tables.words import yes_or_no

INDENT = "\N{EM SPACE}"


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
        sample_size_note=joined(size.sentence, weights_against_events(cohort)),
        notes=cohort.notes,
        baseline=baseline_table(cohort),
    )


def baseline_table(cohort: Cohort) -> pd.DataFrame:
    """Table 1: by [split] if there is one, and otherwise by outcome."""
    spec = cohort.spec
    cohort = cohort.with_inputs(list(dict.fromkeys([*spec.admission_inputs, *cohort.inputs])))
    inputs, groups, happened = cohort.inputs, cohort.groups, _happened(cohort)
    if spec.split and (test := cohort.external):
        inputs = pd.concat([inputs, test.inputs], ignore_index=True)
        groups, tested = np.append(groups, cohort.patients + test.groups), np.arange(len(inputs)) >= len(cohort)
        parts = {_("Development set"): ~tested, _("Test set"): tested}
    elif happened is not None:
        without, having = cohort.classes or (_("No event"), _("Event"))
        if {yes_or_no(without), yes_or_no(having)} == {0, 1}:
            without, having = _("Without the outcome"), _("With the outcome")
        parts = {without: ~happened, having: happened}
    else:
        parts = {}
    parts = {
        f"{name} (n = {rows.sum():,})": rows for name, rows in [(_("All"), np.ones(len(groups), bool)), *parts.items()]
    }
    cells = _Cells(groups, list(parts.values()), 0 if spec.public else FEWEST_PATIENTS)

    lines = []
    for name, column in inputs.items():
        label, known = spec.label(name), column.notna().to_numpy()
        if isinstance(column.dtype, pd.CategoricalDtype):
            lines.append([label, *[""] * len(parts)])
            lines += [
                [INDENT + level, *cells.counts((column == level).to_numpy(), known)] for level in column.cat.categories
            ]
        elif column.dropna().isin([0, 1]).all():
            lines.append([label, *cells.counts((column == 1).to_numpy(), known)])
        else:
            lines.append([label, *cells.quartiles(column)])
        if not known.all():
            lines.append([INDENT + _("Missing"), *cells.counts(~known, np.ones_like(known))])
    return pd.DataFrame(lines, columns=[_("Characteristic"), *parts])


def _happened(cohort: Cohort) -> Mask | None:
    return np.reshape(cohort.y, (len(cohort), -1))[:, -1] == 1 if cohort.events else None


@dataclass(frozen=True)
class _Cells:
    """One line of the table. The first part is everyone. No figure rests on fewer than `least` patients."""

    groups: Ints
    parts: list[Mask]
    least: int

    def counts(self, has: Mask, known: Mask) -> list[str]:
        cells = [self._count(has, known & part) for part in self.parts]
        if "<" in "".join(cells[1:]) and "<" not in cells[0]:  # or subtraction would give the count away
            cells[0] = "–"
        return cells

    def _count(self, has: Mask, among: Mask) -> str:
        if 0 < count_patients(self.groups[has & among]) < self.least:
            return f"<{self.least}"
        if 0 < count_patients(self.groups[~has & among]) < self.least:
            return _("all but <{least}", least=self.least)
        return f"{has[among].sum():,} ({has[among].mean():.0%})" if among.any() else "–"

    def quartiles(self, column: pd.Series) -> list[str]:
        """Each figure needs five patients on either side of it, or it would be as good as their own values."""
        values = column.to_numpy(float)
        low, high = column.quantile([0.25, 0.75])
        figures = 4 if 0 < 100 * (high - low) < abs(high) else 3  # three would turn the year 2016 into 2020
        return [self._quartiles(values, part & ~np.isnan(values), figures) for part in self.parts]

    def _quartiles(self, values: Floats, rows: Mask, figures: int) -> str:
        patients = count_patients(self.groups[rows])
        if patients < max(2 * self.least, 1):
            return "–"
        quartiles = np.quantile(values[rows], [0.5, 0.25, 0.75])
        median, lower, upper = (f"{float(f'{each:.{figures}g}'):,.12g}" for each in quartiles)
        return f"{median} [{lower}, {upper}]" if patients >= 4 * self.least else median
