"""The built book in a real browser. Skipped without Chromium or a build, unless MEDBP_REQUIRE_BROWSER is set."""

import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect, sync_playwright

BOOK = Path(__file__).parents[2] / "book"
SITE = BOOK / "_build/html"
PAGES = ["index", *re.findall(r"file: (\S+)", (BOOK / "_toc.yml").read_text())]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
INSPECT = """() => {
  const article = document.querySelector("article").cloneNode(true);
  article.querySelectorAll("pre, code").forEach(code => code.remove());
  return {
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    badImages: [...document.images].filter(image => !image.naturalWidth || !image.alt).map(image => image.src),
    links: [...document.querySelectorAll("a[href]")].map(link => link.href),
    text: article.textContent,
  };
}"""

pytestmark = pytest.mark.skipif(
    not (CHROMIUM and SITE.is_dir()) and not os.environ.get("MEDBP_REQUIRE_BROWSER"),
    reason="needs Chromium, and the book from make reproduce",
)


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "Chromium is not installed"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module", params=[400, 1280])
def tab(browser, request):
    tab = browser.new_page(viewport={"width": request.param, "height": 800})
    tab.problems = []
    tab.on("pageerror", lambda error: tab.problems.append(error.message))
    tab.on("requestfailed", lambda sent: "ABORTED" in sent.failure or tab.problems.append(sent.url))
    tab.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())  # counts as failed
    return tab


@pytest.fixture(scope="module")
def served_from_a_sub_path():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=SITE.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/html"
        server.shutdown()


@pytest.mark.parametrize("page", PAGES)
def test_page(tab, page):
    tab.problems.clear()
    tab.goto((SITE / f"{page}.html").as_uri())
    found = tab.evaluate(INSPECT)
    assert tab.problems == []
    assert found["overflow"] <= 0
    assert found["badImages"] == []
    assert not re.findall(r"\{\{.{0,30}|\\[a-z]{2,}.{0,30}|\$\S.{0,30}|\bnan\b", found["text"])  # unrendered
    for link in {urlsplit(link) for link in found["links"] if link.startswith("file:")}:
        target = Path(url2pathname(link.path))
        assert target.is_file(), link
        assert not link.fragment or f'id="{unquote(link.fragment)}"' in target.read_text(), link


@pytest.mark.parametrize("served", [False, True])
def test_navigation_and_search(tab, served, served_from_a_sub_path):
    tab.problems.clear()
    root = served_from_a_sub_path if served else SITE.as_uri()
    tab.goto(f"{root}/index.html")
    if tab.viewport_size["width"] < 960:
        tab.locator("button.primary-toggle:visible").click()
    tab.locator(".bd-sidenav a:visible", has_text="Breast").click()
    expect(tab.locator("article h1")).to_contain_text("Breast")
    tab.locator(".search-button__button:visible").first.click()
    tab.locator("input[type=search]:visible").fill("Levenberg")
    tab.keyboard.press("Enter")
    expect(tab.locator("ul.search li a").first).to_be_visible()
    assert tab.problems == []
