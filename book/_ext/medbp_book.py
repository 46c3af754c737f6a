"""The book's Sphinx extension: results in prose, results as blocks, and a site that needs no network."""

import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

from built import BUILD
from directives import DIRECTIVES
from docutils import nodes
from glossary import read_entries
from latex2mathml.converter import convert
from numbering import number_blocks
from pages import finish_page
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.writers.html5 import HTML5Translator
from substitutions import substitutions

SAMPLE_FILES = ("report.html", "report.docx", "calculator.html")


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("config-inited", _configure, priority=100)
    app.connect("doctree-read", number_blocks)
    app.connect("doctree-read", read_entries)
    app.connect("html-page-context", finish_page)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("build-finished", _copy_block_styles)
    app.connect("build-finished", _copy_samples)
    app.add_css_file("blocks.css")
    app.add_html_math_renderer("mathml", (_write_math, None), (_write_math, None))
    for name, directive in DIRECTIVES.items():
        app.add_directive(name, directive)
    return {"parallel_read_safe": False}  # the numbers and the glossary are kept in one process


def _configure(app: Sphinx, config: Config) -> None:
    config.myst_substitutions = substitutions()
    config.html_math_renderer = "mathml"


def _write_math(translator: HTML5Translator, node: nodes.Element) -> None:
    """MathML made at build time, which browsers draw without a script."""
    if isinstance(node, nodes.math_block):
        translator.body.append(f'<div class="medbp-math">{convert(node.astext(), display="block")}</div>')
    else:
        translator.body.append(convert(node.astext()))
    raise nodes.SkipNode


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """Jupyter Book adds its live-code scripts to every page, where they throw an error."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes.get('body', '')}".lower()
    ]


def _copy_block_styles(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        styles = files("medbp.report").joinpath("templates/blocks.css").read_bytes()
        Path(app.outdir, "_static", "blocks.css").write_bytes(styles)


def _copy_samples(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        for spec in Path(app.srcdir, "samples").glob("*.toml"):
            folder = Path(app.outdir, "samples", spec.stem)
            folder.mkdir(parents=True, exist_ok=True)
            for name in SAMPLE_FILES:
                shutil.copy(BUILD / f"sample-{spec.stem}" / name, folder)
