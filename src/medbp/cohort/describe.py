"""What `medbp check` prints: plain text, to be shown without markup."""

from rich.cells import cell_len, set_cell_size

from medbp.cohort.cohort import Cohort
from medbp.cohort.sample_size import minimum_sample_size, weights_against_events
from medbp.language import N_, _, joined, speaking, unit_in_words
from medbp.tables.errors import mentioned, printable

_ROLES = (N_("outcome"), N_("patient"), N_("input"), N_("extra"))
_WORDS = (*_ROLES, N_("status"), N_("date"), N_("identifier"), N_("number"), N_("yes/no"), N_("category"))


def describe(cohort: Cohort) -> str:
    """How each column was read, the cohort flow, the notes and the sample size. It holds no patient's values."""
    with speaking(cohort.spec.language):
        return "\n".join(map(printable, _lines(cohort)))


def _lines(cohort: Cohort) -> list[str]:
    spec = cohort.spec
    title = _("The {study} study on {table}", study=spec.study, table=spec.table)
    lines = [title, *filter(None, [spec.data_note]), *_sections(cohort)]
    lines += ["", _("Sample size"), f"  {minimum_sample_size(cohort).sentence}", f"  {weights_against_events(cohort)}"]
    if cohort.external:
        lines += ["", _("Test set: {table}", table=cohort.external.spec.table), *_sections(cohort.external)]
    if cohort.cases:
        lines += ["", _("Example patients in {table}: {rows:,}", table=spec.cases, rows=len(cohort.cases))]
    return lines


def _sections(cohort: Cohort) -> list[str]:
    known = {column.name: column for column in cohort.extras_schema.columns + cohort.schema.columns}
    columns = [[_("Column"), _("Role"), _("Read as"), _("Missing"), ""]]
    recurrence, named = cohort.recurrence, {reading.name for reading in cohort.readings}
    further = [reading for reading in recurrence.readings if reading.name not in named] if recurrence else []
    for reading in sorted(cohort.readings + further, key=lambda reading: reading.role != "outcome"):
        values = ""
        if (column := known.get(reading.name)) and column.levels:
            values = mentioned(column.levels)
        elif column and column.low is not None:
            values = _("nearly all within {low:,.12g} to {high:,.12g}", low=column.low, high=column.high)
        details = _("; ").join(filter(None, [values, joined(*reading.remarks)]))
        role, kind = (_(word) if word in _WORDS else unit_in_words(word) for word in (reading.role, reading.kind))
        columns.append([reading.name, role, kind, f"{reading.missing:,}", details])

    lines = ["", _("Columns"), *_aligned(columns), "", _("Cohort flow")]
    lines += _flow(cohort, _("Events"), _("Competing events"))
    notes = list(cohort.notes)
    if recurrence:
        lines += ["", _("Cohort flow for recurrence")]
        lines += _flow(recurrence, _("Recurrences"), _("Deaths without recurrence"))
        notes += [_("For recurrence: {note}", note=note) for note in recurrence.notes if note not in cohort.notes]
    return lines + (["", _("Notes"), *(f"  - {note}" for note in notes)] if notes else [])


def _flow(cohort: Cohort, events: str, competing: str) -> list[str]:
    flow = [[_("Rows read"), f"{cohort.rows_read:,}"], *([_(step), f"-{rows:,}"] for step, rows in cohort.flow)]
    flow += [[_("Rows used"), f"{len(cohort):,}"], [_("Patients"), f"{cohort.patients:,}"]]
    for label, rows in ((events, cohort.events), (competing, cohort.competing_events)):
        if rows:
            flow.append([label, _("{rows:,} ({share:.1%} of rows)", rows=rows, share=rows / len(cohort))])
    return _aligned(flow)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    padded = ([set_cell_size(cell, size) for cell, size in zip(row, widths, strict=True)] for row in rows)
    return ["  " + "  ".join(row).rstrip() for row in padded]
