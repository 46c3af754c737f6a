"""A document as a Word file, with three-line tables and 300-dpi figures on A4."""

import io
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Pt, RGBColor

from medbp.report.blocks import ESTIMATE, Heading, Picture, Table
from medbp.report.document import Document, title_and_legend
from medbp.report.style import display_width
from medbp.tables.errors import printable

TEXT_WIDTH = 16.6  # cm
LETTERS_ACROSS = 108
MOST_FIGURE_HEIGHT = 21  # cm
SIZES = {"Normal": 10.5, "Title": 18, "Heading 1": 13, "Caption": 10, "Body Text 3": 9}  # the last is for tables


def as_word(document: Document) -> bytes:
    word = _blank(document)
    word.add_heading(_text(document.title), 0)
    word.add_paragraph(document.stamp)
    for label, text in document.opening.items():
        paragraph = word.add_paragraph()
        paragraph.add_run(f"{label}\N{EN SPACE}").bold = True
        paragraph.add_run(_text(text))
    for block in document.blocks:
        match block:
            case Heading():
                word.add_heading(_text(block.text), 1)
            case Table():
                _add_table(word, block)
            case Picture():
                _add_figure(word, block)
            case _:
                word.add_paragraph(_text(block))
    file = io.BytesIO()
    word.save(file)
    return file.getvalue()


def _text(text: str) -> str:
    """Without the control characters that XML cannot hold."""
    return "\N{EM SPACE}".join(map(printable, text.split("\N{EM SPACE}")))


def _blank(document: Document) -> Any:
    word = docx.Document()
    about, page = word.core_properties, word.sections[0]
    about.title, about.author, about.comments, about.language = _text(document.title), "", "", document.language
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm((21 - TEXT_WIDTH) / 2)
    for name, size in SIZES.items():
        style = word.styles[name]
        style.element.get_or_add_rPr()._remove_rFonts()  # the theme's fonts would win
        style.font.name, style.font.size, style.font.color.rgb = "Times New Roman", Pt(size), RGBColor(0, 0, 0)
        style.element.rPr.rFonts.set(qn("w:eastAsia"), "SimSun")
    cells = word.styles["Body Text 3"].paragraph_format
    cells.space_before, cells.space_after, cells.line_spacing = Pt(1.5), Pt(1.5), 1
    return word


def _add_table(word: Any, block: Table) -> None:
    title, legend = title_and_legend(block.caption)
    caption = word.add_paragraph(_text(f"{block.number}\N{EM SPACE}{title}"), "Caption").paragraph_format
    caption.keep_with_next, caption.space_before, caption.space_after = True, Pt(10), Pt(3)
    lines = [[_text(cell) for cell in line] for line in (block.columns, *block.rows)]
    if sum(_widths(lines)) > LETTERS_ACROSS - 10:  # limits go under their estimate
        lines = [
            ["\n".join(parts.groups()) if (parts := ESTIMATE.fullmatch(cell)) else cell for cell in line]
            for line in lines
        ]
    widths = [Cm(TEXT_WIDTH * each / sum(_widths(lines))) for each in _widths(lines)]
    table, style = word.add_table(len(lines), len(block.columns)), word.styles["Body Text 3"]
    table.autofit = False
    table._tbl.tblPr.insert_element_before(_borders("tblBorders", top=12, bottom=12), "w:tblLayout", "w:tblLook")
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for place, (row, texts) in enumerate(zip(table.rows, lines, strict=True)):
        for mark in ["cantSplit"] + ["tblHeader"] * (place == 0):
            row._tr.get_or_add_trPr().append(parse_xml(f"<w:{mark} {nsdecls('w')}/>"))
        for cell, text, width in zip(row.cells, texts, widths, strict=True):
            cell.width, paragraph = width, cell.paragraphs[0]
            paragraph._p.style = style.style_id  # the public setter searches all styles for every cell
            paragraph.paragraph_format.keep_with_next = len(lines) <= 30 or place < 2
            paragraph.add_run(text).bold = place == 0 or None
            if place == 0:
                cell._tc.get_or_add_tcPr().append(_borders("tcBorders", bottom=6))
    word.add_paragraph(_text(f"{legend} {block.note}"), style).paragraph_format.space_after = Pt(10)


def _widths(lines: list[list[str]]) -> list[int]:
    """In letters. Headings and first cells may wrap between their words, and do so sooner in a crowded table."""
    for longest in (32, 20, 12):
        widths = []
        for place, (heading, *cells) in enumerate(zip(*lines, strict=True)):
            whole = max(map(display_width, "\n".join(cells).split("\n")))
            words = min(max(map(display_width, " ".join([heading, *cells]).split()), default=0), 16)
            widths.append(4 + max(words, min(whole, 32 if place and whole < 24 else longest)))
        if sum(widths) <= LETTERS_ACROSS:
            break
    return widths


def _borders(element: str, **eighths_of_a_point: int) -> Any:
    lines = "".join(f'<w:{side} w:val="single" w:sz="{size}"/>' for side, size in eighths_of_a_point.items())
    return parse_xml(f"<w:{element} {nsdecls('w')}>{lines}</w:{element}>")


def _add_figure(word: Any, block: Picture) -> None:
    paragraph = word.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    picture = paragraph.add_run().add_picture(io.BytesIO(block.files["png"]))
    shrink = min(1, Cm(TEXT_WIDTH) / picture.width, Cm(MOST_FIGURE_HEIGHT) / picture.height)
    picture.width, picture.height = int(picture.width * shrink), int(picture.height * shrink)
    picture._inline.docPr.set("descr", _text(block.alt))
    title, legend = title_and_legend(block.caption)
    caption = word.add_paragraph(_text(f"{block.number}\N{EM SPACE}{title} "), "Caption")
    caption.add_run(_text(legend)).bold = False
