"""Blocks as HTML: one at a time for a notebook or the book, or together as a page in one file."""

import base64
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from medbp.language import _
from medbp.report.blocks import ESTIMATE, Block, Heading, Picture, Table
from medbp.report.document import Document, title_and_legend

TEMPLATES = Environment(
    loader=PackageLoader("medbp.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
MOST_ROWS_SHOWN = 200
TEMPLATES.filters["estimate"] = ESTIMATE.fullmatch


def html(block: Block) -> str:
    match block:
        case Heading():
            return _macro("heading", block.text)
        case Picture():
            source = "data:image/svg+xml;base64," + base64.b64encode(block.files["svg"]).decode()
            return _macro("figure", block, source, *title_and_legend(block.caption))
        case Table():
            title, legend = title_and_legend(block.caption)
            if len(block.rows) > MOST_ROWS_SHOWN:
                legend += " " + _(
                    "The first {shown} rows; tables.xlsx has all {rows:,}.", shown=MOST_ROWS_SHOWN, rows=len(block.rows)
                )
            return _macro("table", block, block.rows[:MOST_ROWS_SHOWN], title, legend)
    return _macro("sentence", block)


def html_page(document: Document) -> bytes:
    words = {"contents": _("Contents"), "settings": _("Settings and versions")}
    page = TEMPLATES.get_template("report.html").render(document=document, blocks=map(html, document.blocks), **words)
    return page.encode()


def _macro(name: str, *arguments: Any) -> str:
    return str(getattr(TEMPLATES.get_template("blocks.html").module, name)(*arguments))
