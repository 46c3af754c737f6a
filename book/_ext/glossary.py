"""Each page links a term to the glossary where it first uses it, so that no author has to mark one."""

import re
from dataclasses import dataclass

from bs4 import BeautifulSoup, NavigableString
from docutils import nodes
from sphinx.application import Sphinx

PAGE = "reference/glossary"
NO_LINKS_IN = "a, h1, h2, h3, h4, dt, th, pre, code, math, summary, .medbp-table td, .medbp-verdict"


@dataclass(frozen=True)
class Entry:
    names: tuple[str, ...]
    anchor: str
    meaning: str  # the first sentence of the definition


def read_entries(app: Sphinx, doctree: nodes.document) -> None:
    if app.env.docname == PAGE:
        app.env.medbp_glossary = [_entry(item) for item in doctree.findall(nodes.definition_list_item)]


def link_terms(body: BeautifulSoup, entries: list[Entry], glossary: str) -> None:
    """Where names overlap the longest wins, so "calibration slope" is no use of "calibration"."""
    named = sorted(((name, entry) for entry in entries for name in entry.names), key=lambda pair: -len(pair[0]))
    pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(_pattern(name) for name, _ in named)})(?![\w-])")
    barred = {id(text) for element in body.select(NO_LINKS_IN) for text in element.find_all(string=True)}
    linked = set()
    for text in body.find_all(string=True):
        if id(text) in barred or type(text) is not NavigableString:  # a comment or a script is a subclass
            continue
        pieces, done = [], 0
        for match in pattern.finditer(text):
            _, entry = named[match.lastindex - 1]
            if entry not in linked:
                linked.add(entry)
                attributes = {"class": "medbp-term", "href": f"{glossary}#{entry.anchor}", "title": entry.meaning}
                pieces += [text[done : match.start()], body.new_tag("a", attrs=attributes, string=match[0])]
                done = match.end()
        if pieces:
            text.replace_with(*pieces, text[done:])


def _entry(item: nodes.definition_list_item) -> Entry:
    terms = list(item.findall(nodes.term))
    meaning = re.split(r"(?<=\.) (?=[A-Z])", " ".join(item[-1].astext().split()))[0]
    return Entry(tuple(term.astext() for term in terms), terms[0]["ids"][0], meaning)


def _pattern(name: str) -> str:
    """The name or its plural, perhaps broken over two lines. Only an abbreviation must keep its capitals."""
    words = r"\s+".join(map(re.escape, name.split()))
    return f"({words}s?)" if name.isupper() else f"((?i:{words})s?)"
