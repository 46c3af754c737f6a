"""What `medbp check` prints: plain text, to be shown without markup."""

from rich.cells import cell_len, set_cell_size

from medbp.cohort.cohort import Cohort
from medbp.cohort.sample_size import minimum_sample_size, weights_against_events
from medbp.tables.errors import listed, printable


def describe(cohort: Cohort) -> str:
    """How each column was read, the cohort flow, the notes and the sample size. It holds no patient's values."""
    spec = cohort.spec
    lines = [f"The {spec.study} study on {spec.table}", *filter(None, [spec.data_note]), *_sections(cohort)]
    lines += ["", "Sample size", f"  {minimum_sample_size(cohort).sentence}", f"  {weights_against_events(cohort)}"]
    if cohort.external:
        lines += ["", f"Test set: {cohort.external.spec.table}", *_sections(cohort.external)]
    if cohort.cases:
        lines += ["", f"Example patients in {spec.cases}: {len(cohort.cases):,}"]
    return "\n".join(map(printable, lines))


def _sections(cohort: Cohort) -> list[str]:
    known = {column.name: column for column in cohort.extras_schema.columns + cohort.schema.columns}
    columns = [["Column", "Role", "Read as", "Missing", ""]]
    recurrence, named = cohort.recurrence, {reading.name for reading in cohort.readings}
    further = [reading for reading in recurrence.readings if reading.name not in named] if recurrence else []
    for reading in sorted(cohort.readings + further, key=lambda reading: reading.role != "outcome"):
        details = list(reading.remarks)
        if (column := known.get(reading.name)) and column.levels:
            details.insert(0, listed(column.levels))
        elif column and column.low is not None:
            details.insert(0, f"nearly all within {column.low:,.12g} to {column.high:,.12g}")
        columns.append([reading.name, reading.role, reading.kind, f"{reading.missing:,}", "; ".join(details)])

    lines = ["", "Columns", *_aligned(columns), "", "Cohort flow", *_flow(cohort, "Events", "Competing events")]
    notes = list(cohort.notes)
    if recurrence:
        lines += ["", "Cohort flow for recurrence", *_flow(recurrence, "Recurrences", "Deaths without recurrence")]
        notes += [f"For recurrence: {note}" for note in recurrence.notes if note not in cohort.notes]
    return lines + (["", "Notes", *(f"  - {note}" for note in notes)] if notes else [])


def _flow(cohort: Cohort, events: str, competing: str) -> list[str]:
    flow = [["Rows read", f"{cohort.rows_read:,}"], *([step, f"-{rows:,}"] for step, rows in cohort.flow)]
    flow += [["Rows used", f"{len(cohort):,}"], ["Patients", f"{cohort.patients:,}"]]
    for label, rows in ((events, cohort.events), (competing, cohort.competing_events)):
        if rows:
            flow.append([label, f"{rows:,} ({rows / len(cohort):.1%} of rows)"])
    return _aligned(flow)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    padded = ([set_cell_size(cell, size) for cell, size in zip(row, widths, strict=True)] for row in rows)
    return ["  " + "  ".join(row).rstrip() for row in padded]
