"""The built book in a real browser. Skipped without Chromium or a build, unless MEDBP_REQUIRE_BROWSER is set."""

import os
import re
import shutil
import subprocess
import threading
import unicodedata
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from pdf import CHROMIUM, PAGES, SITE, article
from playwright.sync_api import expect, sync_playwright

SAMPLES = ["samples/en/report", "samples/zh/report"]
PDF = SITE / "medbp.pdf"
REQUIRED = bool(os.environ.get("MEDBP_REQUIRE_BROWSER"))
MEASURE = Path(__file__).with_name("measure.js").read_text(encoding="utf-8")
PHONE, A4, DESKTOP = 390, 658, 1280  # pixels; A4 without its margins

pytestmark = pytest.mark.skipif(
    not (CHROMIUM and SITE.is_dir()) and not REQUIRED, reason="needs Chromium, and the book from make reproduce"
)
needs_pdf = pytest.mark.skipif(
    not (PDF.is_file() and shutil.which("pdftotext")) and not REQUIRED, reason="needs make pdf, and pdftotext"
)


@pytest.fixture(scope="module")
def tab():
    assert CHROMIUM, "Chromium is not installed"
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=CHROMIUM).new_page(color_scheme="dark")
        tab.problems = []
        tab.on("pageerror", lambda error: tab.problems.append(error.message))
        tab.on("requestfailed", lambda sent: "ABORTED" in sent.failure or tab.problems.append(sent.url))
        tab.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())  # counts as failed
        yield tab


@pytest.fixture(scope="module")
def served_from_a_sub_path():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=SITE.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/html"
        server.shutdown()


@pytest.fixture(scope="module", params=PAGES + SAMPLES)
def page(tab, request):
    """One page's measurements, at each width."""
    tab.problems.clear()
    tab.goto((SITE / f"{request.param}.html").as_uri())
    found = {}
    for width in (A4, PHONE, DESKTOP):
        tab.emulate_media(media="print" if width == A4 else "screen")
        tab.set_viewport_size({"width": width, "height": 800})
        found[width] = tab.evaluate(MEASURE)
    tab.emulate_media(media="null")
    assert tab.problems == []
    return found


def test_nothing_is_cut_off(page):
    assert {width: found["cutOff"] for width, found in page.items() if found["cutOff"] or found["overflow"] > 0} == {}


def test_figure_labels_are_legible_on_a_phone(page):
    assert {name: size for name, size in page[PHONE]["labels"].items() if not 8.5 <= size < 20} == {}


def test_dark_mode_prints_in_dark_ink(page):
    assert page[A4]["pale"] == []


def test_it_is_finished(page):
    found = page[DESKTOP]
    assert found["badImages"] == found["unnumbered"] == found["repeatedIds"] == []
    assert not re.findall(r"\{\{.{0,30}|\\[a-z]{2,}.{0,30}|\$\S.{0,30}|\bnan\b", found["text"])  # unrendered


def test_its_links_lead_somewhere(page):
    for link in {urlsplit(link) for link in page[DESKTOP]["links"] if link.startswith("file:")}:
        target = Path(url2pathname(link.path))
        assert target.is_file() or (target == PDF and not REQUIRED), link
        assert not link.fragment or {link.fragment, unquote(link.fragment)} & anchors(target), link


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
@pytest.mark.parametrize("served", [False, True])
def test_navigation_and_search(tab, width, served, served_from_a_sub_path):
    tab.problems.clear()
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(f"{served_from_a_sub_path if served else SITE.as_uri()}/index.html")
    if width == PHONE:
        tab.locator("button.primary-toggle:visible").click()
    tab.locator(".bd-sidenav a:visible", has_text="Breast").click()
    expect(tab.locator("article h1")).to_contain_text("Breast")
    tab.locator(".search-button__button:visible").first.click()
    tab.locator("input[type=search]:visible").fill("calibration")
    tab.keyboard.press("Enter")
    expect(tab.locator("ul.search li a").first).to_have_attribute("href", re.compile("glossary.html#term-Calibration$"))
    assert tab.problems == []


@needs_pdf
def test_the_pdf_holds_every_page_with_captions_beside_their_tables():
    sheets, articles = printed(PDF.read_bytes()), [article(page) for page in PAGES]
    whole = "".join(sheets)
    titles = [squeezed(each.h1.text) for each in articles]
    assert [title for title in titles if not any(sheet.startswith(title) for sheet in sheets)] == []
    assert "乳腺癌" in whole  # there was a font for it
    assert (
        stranded([caption.text for each in articles for caption in each.select(".medbp-table figcaption")], sheets)
        == []
    )


@needs_pdf
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_printed_report_keeps_captions_beside_their_tables(tab, sample):
    tab.goto((SITE / f"{sample}.html").as_uri())
    assert stranded(tab.evaluate(MEASURE)["tableCaptions"], printed(tab.pdf(prefer_css_page_size=True))) == []


@cache
def anchors(path):
    return set(re.findall(r' id="([^"]+)"', path.read_text(encoding="utf-8")))


def printed(pdf):
    """The text of each sheet, without its page number."""
    text = subprocess.run(
        ["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True, check=True
    ).stdout.decode()
    return [squeezed(re.sub(r"\n +\d+\s*$", "", sheet)) for sheet in text.split("\f")]


def squeezed(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


def stranded(captions, sheets):
    """The captions that are not followed on their own sheet by at least some of their table."""
    assert captions
    return [each for each in map(squeezed, captions) if not any(each in sheet[:-10] for sheet in sheets)]
