"""A page collects what a notebook finds, shows each piece as it arrives, and saves them together."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from medbp.report.blocks import Formats, Heading, Picture, Sentence, Table
from medbp.report.folder import check_writable, publish
from medbp.report.formats import as_json, as_workbook
from medbp.report.style import render

Block = Heading | Sentence | Picture | Table


class Page:
    """`note` labels the data (stand-in, simulated) on every table and figure."""

    def __init__(self, out: str | Path, note: str = "") -> None:
        self.out, self.note = Path(str(out)), note
        self.blocks: list[Block] = []
        self.results: dict[str, Any] = {}
        self.tables: dict[str, Table] = {}
        self.figures: dict[str, Picture] = {}
        self._section = ""
        self._kept: defaultdict[str, list[Block]] = defaultdict(list)  # by section
        check_writable(self.out, ["results.json"])

    def section(self, title: str) -> None:
        """Start a section of the saved page. The notebook has headings of its own."""
        self._section = title
        self._keep(Heading(title))

    def say(self, text: str) -> None:
        self._show(Sentence(text), text)

    def table(self, name: str, frame: pd.DataFrame, caption: str, formats: Formats = ".3f") -> None:
        table = Table.from_frame(frame, caption, self.note, formats)
        self._show(table, caption, self.tables.get(name))
        self.tables[name] = table

    def figure(self, name: str, figure: Figure, caption: str, alt: str) -> None:
        """The caption says how to read the figure; `alt` says what is drawn, for those who cannot see it."""
        picture = Picture(caption, alt, render(figure, self.note))
        self._show(picture, caption, self.figures.get(name))
        self.figures[name] = picture

    def record(self, path: str, value: Any) -> None:
        """Put a value in results.json, at a dotted path such as "published.reruns"."""
        *parents, key = path.split(".")
        branch = self.results
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[key] = value

    def save(self) -> None:
        publish(self.out, self.files())

    def files(self) -> dict[str, bytes]:
        displays = {
            "tables": {
                name: {
                    "caption": table.caption,
                    "note": table.note,
                    "columns": table.columns,
                    "rows": table.rows,
                }
                for name, table in self.tables.items()
            },
            "figures": {name: {"caption": each.caption, "alt": each.alt} for name, each in self.figures.items()},
        }
        pictures = {
            f"figures/{name}.{suffix}": content
            for name, picture in self.figures.items()
            for suffix, content in picture.files.items()
        }
        workbook = {"tables/tables.xlsx": as_workbook(self.tables)}
        return pictures | workbook | {"results.json": as_json(self.results | displays)}

    def _show(self, block: Block, text: str, replaces: Block | None = None) -> None:
        self._keep(block, replaces)
        display({"text/html": block.html(), "text/plain": text}, raw=True)

    def _keep(self, block: Block, replaces: Block | None = None) -> None:
        """A cell that is run again replaces what it showed, and does not repeat it."""
        if replaces in self.blocks:
            self.blocks[self.blocks.index(replaces)] = block
        elif block not in self._kept[self._section]:
            self._kept[self._section].append(block)
            self.blocks.append(block)
