"""Every table and figure gets a number and an anchor of its own, and a claim links to the one that decides it.

"Table 2.3" is the third table of chapter 2, and "Table 2a.3" the third of that chapter's first notebook.
"""

import re
from collections import Counter
from string import ascii_lowercase

from bs4 import BeautifulSoup
from built import CHAPTERS
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

BLOCK = re.compile(r'(<figure class="medbp-(table|figure)[^"]*" id=")([^"]+)(.*?<figcaption><strong>)', re.DOTALL)
PREFIXES = {
    page: f"{number}{letter}."
    for number, pages in enumerate(CHAPTERS, 1)
    for page, letter in zip(pages, ["", *ascii_lowercase], strict=False)
}


def number_blocks(app: Sphinx, doctree: nodes.document) -> None:
    """Blocks arrive as HTML, from a directive or from a notebook's output."""
    page, counts = app.env.docname, Counter[str]()
    shown = vars(app.env).setdefault("medbp_shown", {})[page] = {}

    def numbered(match: re.Match[str]) -> str:
        opening, kind, anchor, up_to_caption = match.groups()
        counts[kind] += 1
        anchor += f"-{counts[kind]}" if anchor in shown else ""
        shown[anchor] = f"{kind.capitalize()} {PREFIXES.get(page, '')}{counts[kind]}"
        return f"{opening}{anchor}{up_to_caption}{shown[anchor]}\N{EM SPACE}"

    for raw in doctree.findall(nodes.raw):
        raw[:] = [nodes.Text(BLOCK.sub(numbered, raw.astext()))]


def find(shown: dict[str, dict[str, str]], study: str, cohort: str, name: str) -> tuple[str, str] | None:
    """The page and the anchor of a cohort's block. The chapter wins over the notebook, and a table over a figure."""
    places = {f"studies/{study}": f"{cohort}-{name}", f"notebooks/{cohort}": name}
    wanted = [(page, f"{kind}-{own_name}") for page, own_name in places.items() for kind in ("table", "figure")]
    return next(((page, anchor) for page, anchor in wanted if anchor in shown.get(page, {})), None)


def link_claims(app: Sphinx, page: str, body: BeautifulSoup) -> None:
    """Fill in the links that the claims directive left open. A warning fails the build."""
    for link in body.select("a[data-shown-in]"):
        study, claim, cohort, name = link.attrs.pop("data-shown-in").split("/")
        if found := find(app.env.medbp_shown, study, cohort, name):
            target, anchor = found
            link["href"] = f"{app.builder.get_relative_uri(page, target)}#{anchor}"
            link.string = app.env.medbp_shown[target][anchor]
        else:
            message = f'the {study} claim "{claim}" has shown_in = "{name}", and the book shows no such {cohort} result'
            logging.getLogger(__name__).warning(message, location=page)
