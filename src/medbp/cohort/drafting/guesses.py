"""The outcome keys of a draft. Of the columns that could fill a key, a plain name may single one out.

Anything else is a TO DO, so an unknown name or word costs the user a line to fill in, and is never guessed at.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from medbp.cohort.checks.roles import words_of
from medbp.cohort.drafting.candidates import MOST_SHOWN, Candidates
from medbp.cohort.outcomes.times import read_duration
from medbp.cohort.spec import DAYS_IN, Kind, Outcome
from medbp.tables.errors import InputError, listed
from medbp.tables.words import YES, fold

# Each pattern must match a whole name, without its spaces and unit, or a whole value.
_DIAGNOSIS = r"diagnosis|class|outcome|label|target|pathology|诊断|结局|病理结果"
_STATUS = r"(os|vital|survival)?(status|event)|os|outcome|death|dead|died|结局|生存状态"
_TIME = r"(os|overall|survival|surv|last|followup|fu|time|length|duration|of|to|总|生存期?|随访|时间)+"
_STAY = r"los|lengthofstay|stay|住院(天数|日|时间)"
_START = r".*(surg|operat|diagnos|random|enrol|entry|手术|诊断|确诊|入组).*"
_END = r".*(last(visit|seen|contact|follow)|末次随访).*|(followup|随访)(date|日期|时间)"
_DIED_ON = r".*(death|died|死亡).*"
_ADMITTED, _DISCHARGED = r".*(admi|入院).*", r".*(discharg|出院).*"
_RECURRENCE = r".*(recur|relapse|复发).*|[dr]fs.*"
_DEAD = r"dead|died|death|deceased|死亡"
_ILL = "|".join(["malignant", "cancer", "恶性", *map(re.escape, YES)])
_UNITS = {"days": "天", "weeks": "周", "months": "月", "years": "年"}
_UNIT_WORDS = {unit: rf"\b{unit}?\b|{chinese}$" for unit, chinese in _UNITS.items()}


@dataclass(frozen=True)
class Key:
    """One line of a draft. With no value, it is a TO DO, followed by its candidates."""

    name: str
    value: str | int | None
    comment: str = ""
    candidates: Sequence[str] = ()

    @property
    def text(self) -> str | None:
        return None if self.value is None else str(self.value)


@dataclass(frozen=True, repr=False)
class Guesser:
    found: Candidates

    def outcome(self, kind: Kind) -> list[Key]:
        return {"diagnosis": self._diagnosis, "pathway": self._stay, "survival": self._survival}[kind]()

    def recurrence(self) -> list[Key]:
        """The keys of [recurrence], if the table seems to record it."""
        if not (named := _named(_RECURRENCE, self.found.statuses)):
            return []
        event = self._status("event", "whether there was a recurrence", named)
        values = self._values(event, "event_value", "censored_value", "recurrence", "复发")
        end = self._time("end", "the date of recurrence or last follow-up", self.found.dates, _RECURRENCE, event)
        time = self._time("time", "to recurrence or last follow-up", self.found.amounts, _RECURRENCE, event)
        return [end, event, *values] if end.value and not time.value else [time, event, *values, self._unit(time)]

    def _diagnosis(self) -> list[Key]:
        column = self._status("column", "the diagnosis", _named(_DIAGNOSIS, self.found.statuses))
        return [column, *self._values(column, "positive", "negative", "disease", _ILL)]

    def _stay(self) -> list[Key]:
        column = self._time("column", "the length of stay, or another amount", self.found.amounts, _STAY)
        start = self._time("start", "the date of admission", self.found.dates, _ADMITTED)
        end = self._time("end", "the date of discharge", self.found.dates, _DISCHARGED)
        if column.value:
            return [column, Key("unit", self._unit(column).value or "days")]
        if start.value and end.value:
            return [start, end]
        return [column, *self._or_dates(start, end), Key("unit", None, "days, dollars or another unit")]

    def _survival(self) -> list[Key]:
        statuses = self.found.statuses
        worded = [name for name in statuses if self.found.columns[name].kind == "category"]
        named = _named(_STATUS, statuses) + [name for name in worded if _saying(_DEAD, self.found.levels(name))]
        event = self._status("event", "the status at the end of follow-up", named)
        values = self._values(event, "event_value", "censored_value", "death", _DEAD)
        times = self._follow_up(event, values[0])
        unit = Key("unit", "days") if times[0].name == "start" else self._unit(times[0])
        horizon = Key("horizon", self._horizon(times, unit), "when risk is judged, in that unit")
        return [*times, event, *values, unit, horizon]

    def _follow_up(self, event: Key, dead: Key) -> list[Key]:
        """A time, or two dates, and the column of those who died if they have their own."""
        amounts, dates = self.found.amounts, self.found.dates
        time = self._time("time", "to death or last follow-up", amounts, _TIME, event)
        start = self._time("start", "the date of entry", dates, _START, event)
        end = self._time("end", "the date of last follow-up", dates, _END, event)
        describe = partial(self.found.describe_time, status=event.text)

        def own(key: str, replaced: str, names: list[str]) -> list[Key]:
            names = self.found.of_the_dead(names, event.text, dead.text) if event.value else _named(_DIED_ON, names)
            named = _named(_DIED_ON, names) if key == "event_date" and dead.value else []
            comment = f"if death has its own column; where filled, it takes the place of {replaced}"
            return [_choose(key, comment, names, named, describe)] if names else []

        by_time, by_dates = [time, *own("event_time", "time", amounts)], [start, end, *own("event_date", "end", dates)]
        if time.value:
            return by_time
        return by_dates if end.value and not _named(_TIME, amounts) else by_time + self._or_dates(*by_dates)

    def _or_dates(self, *keys: Key) -> list[Key]:
        """The other way to give a time, which must not be half drafted beside the first."""
        offered = [replace(key, value=None, comment=f"or, from dates, {key.comment}") for key in keys]
        return offered if len(self.found.dates) > 1 else []

    def _status(self, key: str, comment: str, named: list[str]) -> Key:
        return _choose(key, comment, self.found.statuses, named, self.found.describe_status)

    def _time(self, key: str, comment: str, names: list[str], pattern: str, event: Key | None = None) -> Key:
        """A column that only one status has is offered, but never drafted."""
        named, status = _named(pattern, names), event.text if event else None
        names = named + sorted(names, key=lambda name: not (_unit_in(name) or "time" in fold(name)))
        named = self.found.of_everyone(named, status) if event else named
        return _choose(key, comment, names, named, partial(self.found.describe_time, status=status))

    def _values(self, column: Key, yes: str, no: str, what: str, words: str) -> list[Key]:
        """Only a word that says so, among two values, is taken for the event. Codes differ between hospitals."""
        if not column.text:
            return [Key(yes, None, f"the value that means {what}")]
        counts = [self.found.describe_status(column.text)]
        if len(self.found.categories(column.text).categories) > 2:
            return [
                Key(yes, None, f'the values that mean {what}, as in ["a", "b"]', counts),
                Key(no, None, f"the values that mean no {what}; any others go under missing"),
            ]
        said = _saying(words, self.found.levels(column.text))
        return [Key(yes, said[0] if len(said) == 1 else None, f"the value that means {what}", counts)]

    def _unit(self, column: Key) -> Key:
        written = self.found.columns[column.text].unit if column.text else None
        unit = written if written in DAYS_IN else _unit_in(column.text or "")
        return Key("unit", unit, "days, weeks, months or years")

    def _horizon(self, times: list[Key], unit: Key) -> int | None:
        """The longest usual horizon that a tenth of the patients reach."""
        keys = {key.name: key.value for key in [*times, unit] if key.value}
        if unit.text and ("time" in keys or {"start", "end"} <= keys.keys()):
            with suppress(InputError):
                reached = read_duration(self.found.table, Outcome.model_validate(keys))
                for years in (5, 3, 2, 1):
                    if np.mean(reached > (horizon := round(years * DAYS_IN["years"] / DAYS_IN[unit.text]))) >= 0.1:
                        return horizon
        return None


def _choose(key: str, comment: str, names: list[str], named: list[str], describe: Callable[[str], str]) -> Key:
    """A key is settled only if exactly one of the columns that could fill it is named for it."""
    likely = list(dict.fromkeys(named + names))
    rest = [f"or {listed(likely[MOST_SHOWN:], 40)}"] * (len(likely) > MOST_SHOWN)
    return Key(key, named[0] if len(set(named)) == 1 else None, comment, [*map(describe, likely[:MOST_SHOWN]), *rest])


def _named(pattern: str, names: Iterable[str]) -> list[str]:
    unit = "|".join([*_UNIT_WORDS.values(), r"\bin\b"])
    return [name for name in names if re.fullmatch(pattern, re.sub(unit, "", words_of(name)).replace(" ", ""))]


def _saying(pattern: str, values: Iterable[str]) -> list[str]:
    """A word may follow its code, as in 1:DECEASED."""
    return [value for value in values if re.fullmatch(rf"(\d[\W_]+)?({pattern})", fold(value))]


def _unit_in(name: str) -> str | None:
    return next((unit for unit, pattern in _UNIT_WORDS.items() if re.search(pattern, words_of(name))), None)
