"""Guess a table's outcome for a draft spec. A key that cannot be told from the table is left for the user."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from medbp.cohort.columns import Column, read_categories
from medbp.cohort.errors import InputError, listed
from medbp.cohort.outcomes import read_duration
from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.cohort.roles import words_of
from medbp.cohort.spec import DAYS_IN, Kind, Outcome
from medbp.cohort.table import Table
from medbp.cohort.words import DEATH, fold, truth

# Patterns for column names, the surest first.
_DIAGNOSIS = (
    r"^(diagnosis|class|outcome|label|target|诊断|结局)$",
    r"diagnos|诊断|病理结果|结局|良恶性",
    r"^(histo)?(patho|histo)logy( result)?$|^biopsy( result)?$|^病理$",
    r"cancer$|malignan|癌$",
    r"diabet|糖尿病",
    r"disease|group|status|result|case|分组|组别",
)
_STAY = (r"\blos\b|length of stay|住院天数|住院日$", r"\bstay\b|住院时")
_PART_OF_STAY = r"\b(icu|pre ?op\w*|previous|prior|expected)\b|术前|监护"
_NOT_SURVIVAL = (
    r"\b(cause|age|marital|smoking|msi|mmr|performance|(operati\w+|surgery) time)\b|原因|年龄|婚姻|手术时|住院[天时]"
)
_DEATH_DATE = r"death|死亡"
_EVENT = (
    r"vital|death|dead|died|死亡|生存状|结局|转归",
    r"^(os )?(status|event|outcome)$|surv.* status|状态",
    r"\bevent\b|censor",
)
_TIME = (r"surv|\bos\b|follow|futime|生存|随访", r"^(time|days|months|years)\b|\btime\b|时间")
_START = (r"surgery|operation|手术", r"diagnos|random|enrol|entry|start|admi|确诊|诊断|入组|入院")
_END = (r"last|follow|随访", r"\bend\b|death|discharg|死亡|出院")
_RECURRENCE = r"recur|relapse|\b[dr]fs\b|复发"
_UNITS = {
    "days": r"\bdays?\b|天",
    "weeks": r"\bweeks?\b|周",
    "months": r"\bmonths?\b|月",
    "years": r"\byears?\b|年",
}
_DISEASE = re.compile(r"malignant|cancer|tumou?r|case|diabetes|diabetic|恶性|(膀胱|乳腺)?癌|糖尿病|病例(组)?")


@dataclass(frozen=True)
class Key:
    """One line of a draft. With no value, it is written as a comment for the user to complete."""

    name: str
    value: str | float | None
    comment: str = ""


@dataclass(frozen=True, repr=False)
class Guesser:
    table: Table
    columns: dict[str, Column]
    dates: list[str]

    def outcome(self, kind: Kind) -> list[Key]:
        if kind == "survival":
            return self._survival(recurrence=False)
        if kind == "pathway":
            column = _first(_STAY, _without(_PART_OF_STAY, self._numbers))
            start, end = _first(["admi|入院"], self.dates), _first(["discharg|出院"], self.dates)
            if not column and start and end:
                return [Key("start", start), Key("end", end)]
            return [Key("column", column, "the length of stay in days")]
        two_valued = [name for name in self._statuses if pd.Series(self.columns[name].values).nunique() == 2]
        column = _first(_DIAGNOSIS, two_valued[::-1]) or _first(_DIAGNOSIS[:3], self._statuses)
        if not column and self.table.names[-1] in two_valued:
            column = self.table.names[-1]
        levels = self._levels(column)
        plain = [level for level in levels if truth(level) == 1 or _DISEASE.fullmatch(fold(level))]
        comment = (
            f"the value that means disease; the column has {listed(levels)}"
            if levels
            else "the value that means disease"
        )
        return [
            Key("column", column, "the diagnosis"),
            Key("positive", plain[0] if len(plain) == 1 else None, comment),
        ]

    def recurrence(self) -> list[Key]:
        """The keys of [recurrence], if the table seems to record it."""
        keys = self._survival(recurrence=True)
        return keys if all(key.value for key in keys if key.name in ("time", "end", "event")) else []

    def _survival(self, recurrence: bool) -> list[Key]:
        def about(names: list[str]) -> list[str]:
            return [name for name in names if bool(re.search(_RECURRENCE, words_of(name))) == recurrence]

        event = _first([""] if recurrence else _EVENT, about(_without(_NOT_SURVIVAL, self._statuses)))
        numbers = [name for name in about(_without(_NOT_SURVIVAL, self._numbers)) if name != event]
        time = _first([""] if recurrence else _TIME, numbers)
        start, end = _first(_START, self.dates), _first([""] if recurrence else _END, about(self.dates))
        if not time and start and end:
            keys, unit = [Key("start", start), Key("end", end)], "days"
            if not recurrence and (died := _first([_DEATH_DATE], [name for name in self.dates if name != end])):
                keys.append(Key("event_date", died, "where filled, it takes the place of end"))
        else:
            keys = [Key("time", time, "time to the event or last follow-up; or give start and end dates")]
            unit = next((unit for unit, pattern in _UNITS.items() if re.search(pattern, words_of(time or ""))), "")

        # Only a word that says so is taken for the event. Codes differ from one hospital to the next.
        levels = self._levels(event)
        plain = [level for level in levels if (fold(level) == "复发" if recurrence else fold(level) in DEATH)]
        comment = "the value that means " + ("recurrence" if recurrence else "death")
        comment += f"; the column has {listed(levels)}" if levels else ""
        horizon = [] if recurrence else [Key("horizon", self._horizon(keys, unit), "when risk is judged, in that unit")]
        return [
            *keys,
            Key("event", event, "the status at that time"),
            Key("event_value", plain[0] if len(plain) == 1 else None, comment),
            Key("unit", unit or None, "days, weeks, months or years"),
            *horizon,
        ]

    def _horizon(self, keys: list[Key], unit: str) -> float | None:
        """The longest usual horizon that a tenth of the patients reach."""
        if unit and all(key.value for key in keys):
            with suppress(InputError):
                times = read_duration(self.table, Outcome.model_validate({key.name: key.value for key in keys}))
                for years in (5, 3, 2, 1):
                    if np.mean(times > (horizon := round(years * DAYS_IN["years"] / DAYS_IN[unit]))) >= 0.1:
                        return horizon
        return None

    @property
    def _numbers(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.kind == "number" and name not in self._statuses]

    @cached_property
    def _statuses(self) -> list[str]:
        return [name for name, column in self.columns.items() if 2 <= pd.Series(column.values).nunique() <= 5]

    def _levels(self, name: str | None) -> list[str]:
        counts = pd.Series(read_categories(self.table, name).values if name else []).value_counts(sort=False)
        return list(counts.index[counts >= FEWEST_PATIENTS])


def _first(patterns: Sequence[str], names: list[str]) -> str | None:
    return next((name for pattern in patterns for name in names if re.search(pattern, words_of(name))), None)


def _without(pattern: str, names: list[str]) -> list[str]:
    return [name for name in names if not re.search(pattern, words_of(name))]
