"""report.html and report.docx: the sections in their order, with the methods and the checklist."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from medbp.language import _
from medbp.report.blocks import Block, Picture, Table
from medbp.report.document import Document, numbered
from medbp.report.html import html_page
from medbp.report.subject import Subject
from medbp.report.word import as_word


def report_files(
    main: Subject, opening: Mapping[str, str], blocks: Sequence[Block], manifest: Mapping[str, Any]
) -> dict[str, bytes]:
    outcome = main.task.within(main.outcome)
    title = (
        _("Validation of models of {outcome}", outcome=outcome)
        if main.tested
        else _("Predicting {outcome}", outcome=outcome)
    )
    document = Document.of(title, opening, blocks, json.dumps(manifest, indent=2, ensure_ascii=False))
    return {"report.html": html_page(document), "report.docx": as_word(document)}


def numbers_of(blocks: Sequence[Block]) -> dict[str, str]:
    """By name. A table wins over a figure of the same name."""
    shown = numbered(blocks)
    return {block.name: block.number for kind in (Picture, Table) for block in shown if isinstance(block, kind)}
