"""What `medbp check` prints: plain text, to be shown without markup."""

import unicodedata

from medbp.cohort.cohort import Cohort
from medbp.cohort.errors import listed, printable
from medbp.cohort.sample_size import minimum_sample_size, weights_against_events


def describe(cohort: Cohort) -> str:
    """How each column was read, the cohort flow, the notes and the sample size. It holds no patient's values."""
    spec = cohort.spec
    lines = [f"The {spec.study} study on {spec.table}", *filter(None, [spec.data_note]), *_sections(cohort)]
    lines += ["", "Sample size", f"  {minimum_sample_size(cohort).sentence}", f"  {weights_against_events(cohort)}"]
    if cohort.external:
        lines += ["", f"External table {spec.external}", *_sections(cohort.external)]
    if cohort.cases:
        lines += ["", f"Example patients in {spec.cases}: {len(cohort.cases):,}"]
    return "\n".join(map(printable, lines))


def _sections(cohort: Cohort) -> list[str]:
    known = {column.name: column for column in cohort.extras_schema.columns + cohort.schema.columns}
    columns = [["Column", "Role", "Read as", "Missing", ""]]
    for reading in cohort.readings:
        details = list(reading.remarks)
        if (column := known.get(reading.name)) and column.levels:
            details.insert(0, listed(column.levels))
        elif column and column.low is not None:
            details.insert(0, f"within {column.low:,.12g} to {column.high:,.12g}")
        columns.append([reading.name, reading.role, reading.kind, f"{reading.missing:,}", "; ".join(details)])

    flow = [["Rows read", f"{cohort.rows_read:,}"], *([step, f"-{rows:,}"] for step, rows in cohort.flow)]
    flow += [["Rows used", f"{len(cohort):,}"], ["Patients", f"{cohort.patients:,}"]]
    if cohort.spec.kind != "pathway":
        flow.append(["Events", f"{cohort.events:,} ({cohort.events / len(cohort):.1%} of rows)"])
    if cohort.recurrence is not None:
        flow.append(["Recurrences", f"{cohort.recurrence[:, 1].sum():,.0f}"])
    notes = ["", "Notes", *(f"  - {note}" for note in cohort.notes)] if cohort.notes else []
    return ["", "Columns", *_aligned(columns), "", "Cohort flow", *_aligned(flow), *notes]


def _aligned(rows: list[list[str]]) -> list[str]:
    def width(text: str) -> int:
        return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (size - width(cell)) for cell, size in zip(row, widths, strict=True)] for row in rows)
    return ["  " + "  ".join(row).rstrip() for row in padded]
