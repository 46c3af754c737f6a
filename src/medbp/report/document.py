"""A whole report: its opening, and its blocks with the tables and figures numbered."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Self

from medbp.language import _, current_language
from medbp.report.blocks import Block, Heading, Picture, Table


@dataclass(frozen=True)
class Document:
    """`opening` holds paragraphs under their labels."""

    title: str
    stamp: str
    language: str
    opening: Mapping[str, str]
    blocks: list[Block]
    manifest: str

    @classmethod
    def of(cls, title: str, opening: Mapping[str, str], blocks: Iterable[Block], manifest: str) -> Self:
        stamp = f"{datetime.date.today()} · medbp {version('medbp')}"
        if current_language() != "en":
            stamp += " · " + _("This translation is model-written. Check its terms before you submit.")
        return cls(title, stamp, current_language(), opening, numbered(blocks), manifest)

    @property
    def headings(self) -> list[str]:
        return [block.text for block in self.blocks if isinstance(block, Heading)]


def numbered(blocks: Iterable[Block]) -> list[Block]:
    counts, found = Counter[type](), []
    for block in blocks:
        counts[type(block)] += 1
        if isinstance(block, Table):
            block = replace(block, number=_("Table {number}", number=counts[Table]))
        elif isinstance(block, Picture):
            block = replace(block, number=_("Figure {number}", number=counts[Picture]))
        found.append(block)
    return found


def title_and_legend(caption: str) -> tuple[str, str]:
    """A journal sets a caption's first sentence apart."""
    title, *legend = re.split(r"(?<=\.) (?=[A-Z†])|(?<=。)", caption, maxsplit=1)
    return title, "".join(legend)
