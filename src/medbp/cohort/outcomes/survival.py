"""A time and a status."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.cohort.checks.codes import check_codes
from medbp.cohort.checks.problems import Problems, all_problems
from medbp.cohort.cohort import Cohort
from medbp.cohort.outcomes import riley
from medbp.cohort.outcomes.base import LeakTargets, Minimum, OutcomeKind, Outcomes
from medbp.cohort.outcomes.exclusions import check_missing_times, check_unused_times
from medbp.cohort.outcomes.status import CENSORED, COMPETING, EVENT
from medbp.cohort.outcomes.times import Times, refuse_negative
from medbp.cohort.spec import Outcome, Spec
from medbp.language import N_, _, unit_in_words
from medbp.tables.errors import InputError, mentioned, quoted, spec_line
from medbp.tables.table import Floats, Table
from medbp.tables.words import fold

HEAVY_CENSORING = 0.3


class Survival(OutcomeKind):
    def read(self, table: Table, spec: Spec, problems: Problems) -> Outcomes:
        found = Outcomes()
        times = read_survival(table, spec, found, problems)
        found.exclusions = {N_("Follow-up time or status missing"): np.isnan(found.y.sum(axis=1))}
        with problems.noted():
            found.notes += check_missing_times(table, spec, "outcome", times, found.y)
            check_unused_times(table, spec, times, found.y)
        return found

    def leak_targets(self, y: NDArray[Any], horizon: float | None) -> LeakTargets:
        time, status, event = y[:, 0], y[:, 1], y[:, 1] == EVENT
        statuses = {N_("the outcome"): (status != COMPETING, event)}  # a competing event could be put on either side
        if horizon:
            early = event & (time <= horizon)
            statuses[N_("the outcome at the horizon")] = (early | (time > horizon), early)
        times = [(status >= 0, time), (event, time)]  # a time of death means something for the dead alone
        return LeakTargets(statuses, times, N_("the follow-up time"), equal_share=0.4, has_follow_up=True)

    def minimums(self, cohort: Cohort, section: str) -> Iterator[Minimum]:
        keys, time, event = cohort.spec.outcome, cohort.y[:, 0], cohort.status == EVENT
        yield event, f"events in column {quoted(keys.event)}", ""
        median = float(f"{np.median(time):.2g}")
        advice = f"Check unit and horizon in [{section}]: median follow-up is about {median:g}."
        for horizon in keys.horizons:
            named = f"the horizon of {horizon:g} {keys.unit}"
            yield time > horizon, f"patients followed beyond {named}", f"Shorten it. {advice}"
            yield event & (time <= horizon), f"events before {named}", f"Lengthen it. {advice}"

    def patients_needed(self, cohort: Cohort, parameters: int) -> tuple[int, str]:
        share, follow_up = cohort.events / len(cohort), cohort.y[:, 0].mean()
        r2, horizon = riley.ASSUMED_SHARE * riley.max_r2_survival(share), cohort.spec.outcome.horizons[0]
        return riley.survival(r2, parameters, share / follow_up, horizon, follow_up), riley.assumed_fit()

    def effective_size(self, cohort: Cohort) -> str:
        return _("{events:,} events", events=cohort.events)

    def notes(self, cohort: Cohort) -> list[str]:
        keys = cohort.spec.outcome
        early = (cohort.status == CENSORED) & (cohort.y[:, 0] < keys.horizon)
        if early.mean() <= HEAVY_CENSORING:
            return []
        return [
            _(
                "Heavy censoring: {share:.0%} of rows were last seen without the event before the horizon of "
                "{horizon:g} {unit}. The status at the horizon is known in the other {known:,}, and results assume "
                "that those who left fared like similar patients who stayed.",
                share=early.mean(),
                horizon=keys.horizon,
                unit=unit_in_words(keys.unit_name),
                known=(~early).sum(),
            )
        ]


def read_survival(table: Table, spec: Spec, found: Outcomes, problems: Problems) -> Times:
    """Set `found.y` to (n, 2) of time and status."""
    keys = spec.outcome
    with all_problems() as unread:
        with unread.noted():
            times = found.read_times(table, keys)
        status = found.read_status(table, keys, problems).codes
    with problems.noted():  # in turn, as a code is often a negative time or a contradiction too
        found.notes += check_codes(table, _without_end_of_study(keys, times, status), spec)
        times, status = _reconcile(table, keys, times, status, found)
        refuse_negative(table, keys, times)
    found.y = np.column_stack([times.merged, status])
    found.status = found.y[:, 1]  # a view, which follows any change to `y`
    return times


def _without_end_of_study(keys: Outcome, times: Times, status: Floats) -> dict[str, NDArray[Any]]:
    """Follow-up that stops for most survivors at one time, such as 365 days, stands apart but is no code."""
    longest = np.nanmax(times.last, initial=0)
    pile, censored = times.last == longest, status == CENSORED
    if not keys.time or set(f"{longest:.0f}"[:-1]) <= set("789") or 2 * (pile & censored).sum() <= censored.sum():
        return times.columns
    return times.columns | {keys.time: np.where(pile, np.nan, times.last)}


def _reconcile(table: Table, keys: Outcome, times: Times, status: Floats, found: Outcomes) -> tuple[Times, Floats]:
    """A patient cannot be both free of the event and have a time for it. `trust` says which column is right."""
    if not (own := keys.event_column):
        return times, status
    dated = ~pd.isna(times.columns[own])
    if undated := ((status == EVENT) & ~dated & ~np.isnan(times.last)).sum():
        found.notes.append(
            _(
                "{rows:,} row(s) with the event have no {own}, so {last} was used for them.",
                rows=undated,
                own=mentioned([own]),
                last=mentioned([keys.last_column]),
            )
        )
    if not (wrong := dated & (status == CENSORED)).any():
        return times, status
    if not keys.trust:
        raise InputError(
            f"Column {quoted(keys.event)} says that there was no event, but {quoted(own)} is filled, in "
            f"{table.which_rows(wrong)}. Correct those cells, or say under [{found.section}] which column is right:\n"
            f"  {spec_line('trust', own)}  # if these patients had the event\n"
            f"  {spec_line('trust', str(keys.event))}  # if they did not"
        )
    found.notes.append(
        _(
            "In {rows:,} row(s), {status} and {time} disagree on whether the event happened. The spec trusts "
            "{trusted}.",
            rows=wrong.sum(),
            status=mentioned([keys.event]),
            time=mentioned([own]),
            trusted=mentioned([keys.trust]),
        )
    )
    if fold(keys.trust) == fold(own):
        return times, np.where(wrong, EVENT, status)
    return replace(times, event=np.where(wrong, np.nan, times.event)), status
