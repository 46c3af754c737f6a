"""Blocks that a page takes from the build.

```{result-figure} wisconsin comparison```     a notebook's figure, with its caption
```{result-table} wisconsin scores```          a notebook's table
```{claims} breast```                          a paper's claims and their verdicts
"""

from collections.abc import Callable
from html import escape

import measurements
import overview
from built import BUILD, judgements, results
from docutils import nodes
from example import example_output
from sphinx.util.docutils import SphinxDirective

from medbp.papers.verdicts import Judgement
from medbp.report.blocks import Picture, Table, show
from medbp.report.html import html

TONES = {
    "reproduced": "yes",
    "arithmetic holds": "yes",
    "consistent on stand-in": "yes",
    "not reproduced": "no",
    "internally inconsistent": "no",
    "not seen on stand-in": "weak",
    "inconclusive": "none",
    "untestable": "none",
}


def raw(markup: str) -> list[nodes.Node]:
    return [nodes.raw("", markup, format="html")]


def badge(verdict: str) -> str:
    return f'<span class="medbp-verdict medbp-{TONES[verdict]}">{escape(verdict)}</span>'


class ResultFigure(SphinxDirective):
    required_arguments = 2

    def run(self) -> list[nodes.Node]:
        run, name = self.arguments
        svg = (BUILD / run / "figures" / f"{name}.svg").read_bytes()
        return raw(html(Picture(name, **results(run)["figures"][name], files={"svg": svg})))


class ResultTable(SphinxDirective):
    required_arguments = 2

    def run(self) -> list[nodes.Node]:
        run, name = self.arguments
        return raw(html(Table(name, **results(run)["tables"][name])))


class Claims(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        judged = judgements(self.arguments[0]).values()
        main, minor = (
            "".join(self._item(each) for each in judged if each.claim.minor == kind) for kind in (False, True)
        )
        details = f'<p>Details that bear on no conclusion:</p><ul class="medbp-claims">{minor}</ul>' if minor else ""
        return raw(f'<ul class="medbp-claims">{main}</ul>{details}')

    @staticmethod
    def _item(judgement: Judgement) -> str:
        claim = judgement.claim
        place = f"§{claim.place}" if claim.place[0].isdigit() else claim.place
        place += f", n = {claim.denominator:,}" if claim.denominator else ""
        notes = [claim.reason, claim.chosen_after and f"Chosen after the result was known: {claim.chosen_after}"]
        if judgement.found is not None:
            notes.insert(0, f"{claim.measure}: {show(judgement.found, claim.format)}. The claim {judgement.rule}.")
        small = "".join(f"<small>{escape(note)}</small>" for note in notes if note)
        return (
            f"<li><div><span>{escape(claim.says)} <cite>{escape(place)}</cite></span>{small}</div>"
            f"{badge(judgement.verdict)}</li>"
        )


class ExampleOutput(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        text = example_output(self.arguments[0])
        return [nodes.literal_block(text, text, language="toml" if self.arguments[0] == "init" else "text")]


def showing(markup: Callable[[], str]) -> type[SphinxDirective]:
    """A directive that takes no arguments."""

    class Block(SphinxDirective):
        def run(self) -> list[nodes.Node]:
            return raw(markup())

    return Block


DIRECTIVES = {
    "result-figure": ResultFigure,
    "result-table": ResultTable,
    "claims": Claims,
    "example-output": ExampleOutput,
    "differences-figure": showing(overview.differences),
    "coverage-table": showing(measurements.coverage),
    "trainer-timings": showing(measurements.trainers),
    "step-timings": showing(measurements.steps),
    "run-timings": showing(measurements.runs),
    "check-timings": showing(measurements.checks),
}
