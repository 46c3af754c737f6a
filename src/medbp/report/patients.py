"""The report's section on the cohort: its flow, its baseline table and what the checks noticed."""

import pandas as pd

from medbp.cohort import Cohort
from medbp.evaluation.baseline import CohortSummary
from medbp.report.blocks import Blocks, Heading, Table

ROW_SPLIT = "This arm splits rows, so a patient with several can be on both sides. That flatters its results."


def cohort(summary: CohortSummary, cohort: Cohort) -> Blocks:
    yield Heading("The cohort")
    yield from flow(cohort, "flow", "From the table to the cohort.")
    yield summary.sample_size_note
    yield Table.of(
        "baseline",
        summary.baseline,
        "The inputs: median [quartiles], or count (share of known values). Figures on a few patients are withheld.",
    )


def flow(cohort: Cohort, name: str, caption: str) -> Blocks:
    steps = [("Read from the table", cohort.rows_read), *((f"Left out: {why}", rows) for why, rows in cohort.flow)]
    steps += [("Analysed", len(cohort)), ("Patients among them", cohort.patients)]
    if cohort.events:
        steps.append((f"Rows with the outcome ({cohort.classes[1] if cohort.classes else 'event'})", cohort.events))
    if cohort.competing_events:
        steps.append(("Rows with a competing event first", cohort.competing_events))
    yield Table.of(name, pd.DataFrame(steps, columns=["Rows", "Count"]), caption)
    yield from cohort.notes
