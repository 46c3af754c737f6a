"""A page collects what a notebook finds, shows each piece as it arrives, and saves them together."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from IPython.display import display
from matplotlib import rc_context

from medbp.evaluation.parallel import stream_each
from medbp.report.blocks import Block, Blocks, Chart, Heading, Picture, Table
from medbp.report.folder import check_writable, publish
from medbp.report.formats import as_json, as_workbook
from medbp.report.html import html
from medbp.report.style import current_settings, render


class Page:
    """`note` labels the data (stand-in, simulated) on every table and figure."""

    def __init__(self, out: str | Path, note: str = "") -> None:
        self.out, self.note = Path(str(out)), note
        self.results: dict[str, Any] = {}
        self.tables: dict[str, Table] = {}
        self.figures: dict[str, Picture] = {}
        self._shown: dict[object, Block] = {}
        self._heading: Heading | None = None
        check_writable(self.out, ["results.json"])

    @property
    def blocks(self) -> list[Block]:
        return list(self._shown.values())

    def record[Result](self, path: str, result: Result) -> Result:
        """Put a result in results.json, at a dotted path such as "published.reruns"."""
        *parents, key = path.split(".")
        branch = self.results
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[key] = result
        return result

    def show(self, blocks: Blocks | Block | Chart) -> None:
        """Display blocks and add them to the page. A cell that is run again replaces what it showed."""
        for block in self.draw([blocks] if isinstance(blocks, Block | Chart) else blocks, self.note):
            self._heading = block if isinstance(block, Heading) else self._heading
            key = (type(block), block.name) if isinstance(block, Table | Picture) else (self._heading, block)
            self._shown[key] = block
            display_block(block)

    def draw(self, blocks: Blocks, note: str) -> Iterator[Block]:
        """The blocks with their charts drawn and the note on them. Tables and figures are kept for their own files.

        Each chart goes to a worker as soon as it is made. Reading the result waits for them.
        """
        started = [
            stream_each(partial(_picture, note, current_settings()), [block]) if isinstance(block, Chart) else [block]
            for block in blocks
        ]
        return (self._keep(block, note) for finished in started for block in finished)

    def _keep(self, block: Block, note: str) -> Block:
        if isinstance(block, Picture):
            self.figures[block.name] = block
        elif isinstance(block, Table):
            block = replace(block, note=note)
            self.tables[block.name] = block
        return block

    def save(self) -> None:
        publish(self.out, self.files())

    def files(self) -> dict[str, bytes]:
        displays = {
            "tables": {
                name: {"caption": table.caption, "note": table.note, "columns": table.columns, "rows": table.rows}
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


def _picture(note: str, settings: dict[Any, Any], chart: Chart) -> Picture:
    with rc_context(settings):
        return Picture(chart.name, chart.caption, chart.alt, render(chart.figure, note))


def display_block(block: Block) -> None:
    """In a notebook, which has headings of its own."""
    if not isinstance(block, Heading):
        display({"text/html": html(block), "text/plain": block if isinstance(block, str) else block.caption}, raw=True)
