"""The language of the report. A sentence is written whole, in English, and looked up in locales/<language>.po.

After changing a sentence, run `python -m medbp.locales.update` and translate the entries that it names.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).parent / "locales"
_language = ContextVar("language", default="en")


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def current_language() -> str:
    return _language.get()


def _(message: str, /, **values: object) -> str:
    """The message in the current language, with `values` in its braces. Users' text goes in as a value."""
    return translated(message).format(**values)


def translated(text: str) -> str:
    """For a text without placeholders, whose braces are its own."""
    return translations(_language.get()).get(text, text)


def N_(message: str) -> str:
    """Mark a constant for the catalogue. It is passed to `_` where it is shown."""
    return message


def joined(*sentences: str) -> str:
    """Sentences as a paragraph. Chinese puts no space between them."""
    return re.sub("(?<=[。；：]) ", "", " ".join(filter(None, sentences)))


def series(names: Iterable[str]) -> str:
    """Names within a sentence. Chinese has a comma of its own for this."""
    return _(", ").join(names)


def unit_in_words(unit: str) -> str:
    """A unit of time is translated. Any other is the user's own word."""
    return {"days": _("days"), "weeks": _("weeks"), "months": _("months"), "years": _("years")}.get(unit, unit)


@cache
def translations(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    from babel.messages.pofile import read_po

    with (LOCALES / f"{language}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}
