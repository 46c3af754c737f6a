"""Join the built pages into one, and have Chromium print it: `pdf.py book/_build/html/medbp.pdf`."""

import shutil
import sys
from posixpath import dirname, join, normpath
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag
from built import CHAPTERS, ROOT
from playwright.sync_api import sync_playwright

SITE = ROOT / "book/_build/html"
PAGES = ["index", *(chapter for chapter, *_ in CHAPTERS), *(page for _, *notebooks in CHAPTERS for page in notebooks)]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


def read(page: str) -> BeautifulSoup:
    return BeautifulSoup((SITE / f"{page}.html").read_bytes(), "html.parser")


def article(page: str) -> Tag:
    """A page's own content, with anchors and links that work once all the pages are one."""
    content = read(page).select_one("article")
    for unprinted in content.select(".headerlink, .toctree-wrapper, details.hide"):
        unprinted.decompose()
    for element in content.select("[id]"):
        element["id"] = anchor(page, element["id"])
    content["id"] = anchor(page)
    for link in content.select("a[href]"):
        address = urlsplit(link["href"])
        target = normpath(join(dirname(page), address.path)).removesuffix(".html") if address.path else page
        if not address.scheme and target in PAGES:
            link["href"] = f"#{anchor(target, address.fragment)}"
        elif not address.scheme:  # a download, which only the site has
            link.unwrap()
    return content


def anchor(page: str, name: str = "") -> str:
    return f"{page.replace('/', '-')}--{name}"


def whole_book() -> str:
    articles = [article(page) for page in PAGES]
    styles = "".join(map(str, read("index").select("link[rel=stylesheet]")))
    contents = "".join(f'<li><a href="#{each["id"]}">{each.h1.decode_contents()}</a></li>' for each in articles)
    return (
        '<!DOCTYPE html><html lang="en" data-theme="light"><meta charset="utf-8">'
        f'<title>medbp</title>{styles}<body class="medbp-whole bd-content">'
        f"<nav><h1>medbp</h1><p>Five medical back-propagation studies, rerun and validated</p><ul>{contents}</ul></nav>"
        f"{''.join(map(str, articles))}</body></html>"
    )


def main(pdf: str) -> None:
    if not CHROMIUM:
        sys.exit("make pdf needs Chromium. Install it, and a Chinese font such as Noto Sans CJK.")
    joined = SITE / "whole-book.html"  # beside the styles
    joined.write_text(whole_book(), encoding="utf-8")
    try:
        with sync_playwright() as playwright:
            tab = playwright.chromium.launch(executable_path=CHROMIUM).new_page(offline=True)
            tab.goto(joined.as_uri(), timeout=0)
            tab.pdf(path=pdf, prefer_css_page_size=True, print_background=True, outline=True, tagged=True)
    finally:
        joined.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])
