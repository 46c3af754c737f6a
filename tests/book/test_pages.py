"""What the book adds to a page: numbers, links from claims, and links to the glossary and to DOIs."""

from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from docutils import nodes
from glossary import Entry, link_terms
from numbering import link_claims, number_blocks
from pages import link_dois

from medbp.report.blocks import Table
from medbp.report.html import html

ENTRIES = [
    Entry(("Calibration",), "calibration", ""),
    Entry(("Calibration slope",), "slope", ""),
    Entry(("Hidden node", "BP"), "node", ""),
]


@pytest.fixture
def app():
    """Sphinx, once it has read a chapter that shows one table twice."""
    builder = SimpleNamespace(get_relative_uri=lambda _, target: f"{target}.html")
    app = SimpleNamespace(env=SimpleNamespace(docname="studies/breast"), builder=builder)
    table = html(Table("wisconsin-scores", "Scores.", ["AUC"], [["0.9"]]))
    app.page = nodes.section("", nodes.raw("", table), nodes.raw("", table))
    number_blocks(app, app.page)
    return app


def soup(markup):
    return BeautifulSoup(markup, "html.parser")


def links(body):
    return [(link.text, link["href"]) for link in body.select("a[href]")]


def test_each_table_gets_a_number_and_an_anchor_of_its_own(app):
    tables = soup("".join(raw.astext() for raw in app.page)).select("figure")
    assert [table.strong.text.split()[:2] for table in tables] == [["Table", "1.1"], ["Table", "1.2"]]
    assert tables[0]["id"] != tables[1]["id"]


def test_a_claim_links_to_its_table(app, caplog):
    link_claims(app, "claims", body := soup('<a data-shown-in="breast/accuracy/wisconsin/scores"></a>'))
    assert links(body) == [("Table 1.1", "studies/breast.html#table-wisconsin-scores")]
    assert not caplog.records


@pytest.mark.parametrize("shown_in", ["sizes", ""])
def test_a_claim_whose_table_is_not_shown_gives_the_warning_that_fails_the_build(app, caplog, shown_in):
    link_claims(app, "claims", soup(f'<a data-shown-in="breast/accuracy/wisconsin/{shown_in}"></a>'))
    assert [record.levelname for record in caplog.records] == ["WARNING"]


def test_a_term_is_linked_where_prose_first_uses_it():
    body = soup(
        "<h2>Calibration</h2><p><code>calibration</code> 5 bp, a calibration slope, hidden\nnodes &lt;i&gt;, "
        "recalibration and calibration. BP. Calibration again.</p>"
    )
    text = body.text
    link_terms(body, ENTRIES, "g")
    assert links(body) == [
        ("calibration slope", "g#slope"),
        ("hidden\nnodes", "g#node"),
        ("calibration", "g#calibration"),
    ]
    assert body.text == text


def test_a_doi_is_linked_without_the_sentences_punctuation():
    link_dois(body := soup("<p>(doi:10.13026/t2y8-ea41), and doi:10.1016/j.jclinepi.2019.02.004.</p>"))
    assert [address for _, address in links(body)] == [
        "https://doi.org/10.13026/t2y8-ea41",
        "https://doi.org/10.1016/j.jclinepi.2019.02.004",
    ]
