"""Gather all that is wrong with a study, so that one run reports it."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from medbp.tables.errors import InputError, spec_line
from medbp.tables.keys import Reading

MOST_SHOWN = 20
_TEXT = r'"(?:[^"\\\n]|\\.)*"'
_SHARED_LINE = re.compile(rf'\b(?:missing = \{{(?:{_TEXT}|[^"}}\n])*\}}|allow = \[(?:{_TEXT}|[^"\]\n])*\])')


class SeveralProblems(InputError):
    def __init__(self, found: list[str]) -> None:
        super().__init__(found)
        self.found = found

    def __str__(self) -> str:
        head = f"{len(self.found)} problems" if len(self.found) <= MOST_SHOWN else f"The first {MOST_SHOWN} problems"
        shown = [f"{number}. {message}" for number, message in enumerate(self.found[:MOST_SHOWN], 1)]
        return "\n\n".join([f"{head}.", *shown, *_joined_lines(self.found)])


class Problems:
    def __init__(self) -> None:
        self.found: list[str] = []

    def __len__(self) -> int:
        return len(self.found)

    def add(self, message: str) -> None:
        if message not in self.found:
            self.found.append(message)

    def note(self, error: InputError) -> None:
        for message in error.found if isinstance(error, SeveralProblems) else [str(error)]:
            self.add(message)

    @contextmanager
    def noted(self) -> Iterator[None]:
        """A refusal ends this block, and the checks after it go on."""
        try:
            yield
        except InputError as error:
            self.note(error)

    def refuse(self) -> None:
        if self.found:
            raise SeveralProblems(list(self.found)) if len(self) > 1 else InputError(self.found[0])


@contextmanager
def all_problems() -> Iterator[Problems]:
    """At its end, or at the first refusal that nothing can go on from, refuse with every problem found."""
    problems = Problems()
    with problems.noted():
        yield problems
    problems.refuse()


def _joined_lines(messages: list[str]) -> list[str]:
    """A spec holds each key once, so the `missing` and `allow` lines of several messages must become one of each."""
    offers: dict[str, list[Any]] = {"missing": [], "allow": []}
    for line in dict.fromkeys(line for message in messages for line in _SHARED_LINE.findall(message)):
        with suppress(tomllib.TOMLDecodeError):  # a cell that merely looks like such a line
            for key, value in tomllib.loads(line).items():
                offers[key].append(value)
    codes: dict[str, list[object]] = {}
    for offer in offers["missing"]:
        for name, values in offer.items():
            codes.setdefault(name, []).extend(values)
    joined = {
        "missing": Reading().missing_line(codes),
        "allow": spec_line("allow", list(dict.fromkeys(name for offer in offers["allow"] for name in offer))),
    }
    return [
        f"A spec has only one {key} line. This one joins those above; take out what does not apply:\n  {line}"
        for key, line in joined.items()
        if len(offers[key]) > 1
    ]
