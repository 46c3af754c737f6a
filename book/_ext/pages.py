"""The last touches to each page's HTML, whether an author wrote it or a notebook did."""

import re
from typing import Any

import glossary
from bs4 import BeautifulSoup
from numbering import link_claims
from sphinx.application import Sphinx

DOI = re.compile(r"doi:(10\.\d+/[^\s,;]*[^\s,;.)])")


def finish_page(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    if doctree is None:  # the search page or the index
        return
    body = BeautifulSoup(context["body"], "html.parser")
    link_claims(app, page, body)
    link_dois(body)
    label_cells(body)
    if page != glossary.PAGE:
        glossary.link_terms(body, app.env.medbp_glossary, app.builder.get_relative_uri(page, glossary.PAGE))
    context["body"] = str(body)


def link_dois(body: BeautifulSoup) -> None:
    for text in body.find_all(string=DOI):
        if not text.find_parent(["a", "pre", "code"]):
            pieces = DOI.split(text)
            pieces[1::2] = [
                body.new_tag("a", href=f"https://doi.org/{doi}", string=f"doi:{doi}") for doi in pieces[1::2]
            ]
            text.replace_with(*pieces)


def label_cells(body: BeautifulSoup) -> None:
    """Give Markdown tables the markup of the package's, so that blocks.css fits them to a phone and to paper."""
    for frame in body.select(".pst-scrollable-table-container"):
        frame.attrs = {"class": "medbp-scroll medbp-prose", "tabindex": "0"}
        del frame.table["class"]
        headings = [heading.get_text().strip() for heading in frame.select("th")]
        for row in frame.select("tbody tr"):
            for cell, heading in zip(row.select("td"), headings, strict=False):
                cell["data-label"] = heading
