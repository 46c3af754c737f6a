"""Leaving rows out must not pick patients by their outcome."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from medbp.cohort.outcomes.status import CENSORED, COMPETING, EVENT
from medbp.cohort.outcomes.times import Times, read_times
from medbp.cohort.spec import Outcome, Spec
from medbp.language import N_, _, joined
from medbp.tables.errors import InputError, listed, quoted, spec_line
from medbp.tables.table import Floats, Mask, Table, matches
from medbp.tables.words import fold

UNEVEN = 0.02  # a smaller difference between the shares left out moves no risk by more than a fiftieth of itself
BY_CHANCE = 0.01
MANY_ZEROS = 0.05
_ALLOW = spec_line("allow_exclusions", True)
_ALLOWED = N_("The spec allows this.")
_LOST = {
    EVENT: N_(
        "A missing time or status leaves out {lost:,} of {rows:,} rows with the event, and {others_lost:,} of "
        "{others:,} without it, which biases every risk."
    ),
    COMPETING: N_(
        "A missing time or status leaves out {lost:,} of {rows:,} rows with a competing event, and {others_lost:,} of "
        "{others:,} without it, which biases every risk."
    ),
}
_ZEROS = N_(
    "The outcome is zero in {zeros:,} of {rows:,} rows. Without them, results hold only for outcomes above zero."
)


def uneven_losses(lost: Mask, group: Mask, others: Mask) -> dict[str, int] | None:
    """Both counts, if the two groups lose shares that differ by more than a little and by more than chance."""
    (a, n), (b, m) = ((int((lost & rows).sum()), int(rows.sum())) for rows in (group, others))
    if not n or not m or abs(a / n - b / m) <= UNEVEN:
        return None
    from scipy.stats import fisher_exact  # slow to import, and seldom needed

    if fisher_exact([[a, n - a], [b, m - b]]).pvalue >= BY_CHANCE:
        return None
    return {"lost": a, "rows": n, "others_lost": b, "others": m}


def check_missing_times(table: Table, spec: Spec, section: str, times: Times, y: Floats) -> list[str]:
    """Refuse if the rows without a time or status are mostly those with an event, or mostly the others."""
    keys: Outcome = getattr(spec, section)
    lost, status = np.isnan(y.sum(axis=1)), y[:, 1]
    if keys.event_column:  # it shows the outcome of a row without a status
        status = np.where(np.isnan(status), ~np.isnan(times.event), status)
    known = ~np.isnan(status)
    for code in (EVENT, COMPETING):
        if counts := uneven_losses(lost, status == code, known & (status != code)):
            break
    else:
        return []
    if keys.allow_exclusions:
        return [joined(_(_LOST[code], **counts), _(_ALLOWED))]
    found = _LOST[code].format(**counts)
    if lines := _lines_that_fill(table, spec, keys, times, status, np.isnan(y[:, 0])):
        advice = f"Another column can fill the gap. If it is in the same unit, write under [{section}]:"
    else:
        lines = [f"{_ALLOW}  # the report will give both counts"]
        advice = f"Fill in those cells. If they cannot be found, write under [{section}]:"
    raise InputError("\n  ".join([f"{table.file}, columns {listed(keys.columns)}: {found} {advice}", *lines]))


def _lines_that_fill(table: Table, spec: Spec, keys: Outcome, times: Times, status: Floats, gap: Mask) -> list[str]:
    last_key, event_key = ("end", "event_date") if keys.start else ("time", "event_time")
    events, censored = status > CENSORED, status == CENSORED
    events_lack = gap[events].mean() > gap[censored].mean() if censored.any() else True
    lacking, others = (events, censored) if events_lack else (censored, events)
    lines = []
    for name, other in _other_times(table, spec, keys, table.names):
        filled = ~np.isnan(other)
        both = filled & ~np.isnan(times.merged)
        fills = (filled & gap & lacking).sum()
        if 2 * fills <= (gap & lacking).sum():
            continue
        # An age fills the gap too. A time belongs to one status alone, or else follows the stated time.
        follows = both.sum() >= 10 and _correlation(other[both], times.merged[both]) > 0.9
        comment = f"  # fills {fills:,} row(s)"
        if events_lack and filled[others].sum() <= 0.1 * others.sum():
            lines.append(spec_line(event_key, name) + comment)
        elif not events_lack and not keys.event_column and (follows or gap[lacking].mean() > 0.9):
            if follows or filled[others].mean() < 0.9:
                lines += [spec_line(last_key, name) + comment, spec_line(event_key, keys.last_column)]
        elif follows or (not events_lack and filled[others].mean() <= 0.1):
            lines.append(spec_line(last_key, name) + comment)
    return lines[:8]


def check_unused_times(table: Table, spec: Spec, times: Times, y: Floats) -> None:
    """Refuse to take the last visit for the time of the event, where another column has the event's own."""
    keys, events, censored = spec.outcome, y[:, 1] == EVENT, np.flatnonzero(y[:, 1] == CENSORED)
    if keys.event_column or min(len(censored), events.sum()) < 10:
        return
    with_event, without = _ten_evenly_spaced(np.flatnonzero(events)), _ten_evenly_spaced(censored)
    candidates = [  # a glance at a few cells spares reading every column of a wide table
        name
        for name, cells in table.items()
        if _with_digits(cells, without) < _with_digits(cells, with_event) and not spec.allows(name)
    ]
    for name, other in _other_times(table, spec, keys, candidates):
        both = events & ~np.isnan(other + times.last)
        later, same = (other > times.last)[both].sum(), (other == times.last)[both].sum()
        alike = later + same >= 0.9 * both.sum() >= 9 and (keys.start or same >= 0.1 * both.sum())
        if alike and later > 0.05 * events.sum() and np.isnan(other[censored]).mean() >= 0.9:
            raise InputError(
                f"Column {quoted(name)} of {table.file} is filled for patients with the event, and is later than "
                f"{quoted(keys.last_column)} in {later:,} row(s). Say what it is:\n"
                f"  {spec_line('event_date' if keys.start else 'event_time', name)}"
                "  # under [outcome], if it is when the event happened\n"
                f"  {spec_line('allow', [*spec.allow, name])}  # at the top, if it is something else"
            )


def _ten_evenly_spaced(rows: NDArray[np.intp]) -> pa.Array:
    return pa.array(rows[np.linspace(0, len(rows) - 1, 10).astype(int)])


def _with_digits(cells: pa.Array, rows: pa.Array) -> int:
    return int(matches(cells.take(rows), r"\pN").sum())


def _other_times(table: Table, spec: Spec, keys: Outcome, names: list[str]) -> Iterator[tuple[str, Floats]]:
    """Those of `names` that the spec does not use, and that can be read in place of its time."""
    used = set(map(fold, spec.inputs + spec.outcome_columns))
    for name in names:
        if fold(name) not in used:
            instead = {"end" if keys.start else "time": name, "event_time": None, "event_date": None}
            with suppress(InputError):
                yield name, read_times(table, keys.model_copy(update=instead)).last


def _correlation(first: Floats, second: Floats) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def check_zeros(table: Table, keys: Outcome, amounts: Floats) -> list[str]:
    """The models need an amount above zero, and to drop many zeros would raise every prediction."""
    zeros, known = int((amounts == 0).sum()), int((~np.isnan(amounts)).sum())
    if zeros <= MANY_ZEROS * known:
        return []
    if keys.allow_exclusions:
        return [joined(_(_ZEROS, zeros=zeros, rows=known), _(_ALLOWED))]
    found = _ZEROS.format(zeros=zeros, rows=known)
    raise InputError(
        f"{table.file}, column(s) {listed(keys.columns)}: {found} Give those rows a value above zero, such as half a "
        f"day for a stay that ends on the day it began, or leave them out with this line under [outcome]:\n  {_ALLOW}"
    )
