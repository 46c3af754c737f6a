"""The one error that users are meant to read, and the pieces of its messages."""

import json
from collections.abc import Iterable
from difflib import get_close_matches

from medbp.language import _, series, speaking


class InputError(ValueError):
    """Refused input. The message names the column or key, the cause and the fix."""


def quoted(text: object) -> str:
    """A name or value for a message: in quotes, on one line, and cut short if it is long."""
    shown = " ".join(printable(str(text)).split())
    return f'"{shown[:57]}..."' if len(shown) > 60 else f'"{shown}"'


def listed(texts: Iterable[object], most: int = 8) -> str:
    """The first few names or values, quoted. For a refusal, which is always in English."""
    with speaking("en"):
        return mentioned(texts, most)


def mentioned(texts: Iterable[object], most: int = 8) -> str:
    """The same for a note, in the report's language."""
    items = list(texts)
    names = series(_('"{name}"', name=quoted(text)[1:-1]) for text in items[:most])
    return _("{names} and {others:,} more", names=names, others=len(items) - most) if len(items) > most else names


def spec_line(key: str, value: str | bool | list[str]) -> str:
    """A line to paste into the spec."""
    return f"{key} = {toml(value)}"


def toml(value: object) -> str:
    """JSON's strings, numbers and lists are TOML's, but for the delete character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known word, or nothing."""
    nearest = get_close_matches(word, list(known), n=1)
    return f" Did you mean {quoted(nearest[0])}?" if nearest else ""


def printable(text: str) -> str:
    """Replace control characters, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
