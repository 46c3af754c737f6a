"""Blocks as HTML: one at a time for a notebook or the book, or together as a page in one file."""

import base64
from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from medbp.report.blocks import Block, Heading, Picture, Table

TEMPLATES = Environment(
    loader=PackageLoader("medbp.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
MOST_ROWS_SHOWN = 80


def html(block: Block) -> str:
    match block:
        case Heading():
            return _macro("heading", block.text)
        case Picture():
            source = "data:image/svg+xml;base64," + base64.b64encode(block.files["svg"]).decode()
            return _macro("figure", source, block.caption, block.alt)
        case Table():
            cut = f" The first {MOST_ROWS_SHOWN} rows; the workbook has all {len(block.rows):,}."
            caption = block.caption + (cut if len(block.rows) > MOST_ROWS_SHOWN else "")
            return _macro("table", caption, block.note, block.columns, block.rows[:MOST_ROWS_SHOWN])
    return _macro("sentence", block)


def html_page(title: str, opening: Iterable[str], blocks: Iterable[Block], manifest: str) -> bytes:
    template = TEMPLATES.get_template("report.html")
    return template.render(title=title, answer=opening, blocks=map(html, blocks), manifest=manifest).encode()


def _macro(name: str, *arguments: Any) -> str:
    return str(getattr(TEMPLATES.get_template("blocks.html").module, name)(*arguments))
