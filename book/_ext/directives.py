"""Blocks that a page takes from the build.

```{result-figure} wisconsin comparison```     a notebook's figure, with its caption
```{result-table} wisconsin scores```          a notebook's table
```{claims} breast```                          a paper's claims and their verdicts
"""

from collections.abc import Callable

import measurements
import overview
import survey_figures
import survey_tables
from built import BUILD, results
from claims import claims
from docutils import nodes
from example import example_output
from sphinx.util.docutils import SphinxDirective

from medbp.report.blocks import Picture, Table
from medbp.report.html import html


def raw(markup: str) -> list[nodes.Node]:
    return [nodes.raw("", markup, format="html")]


class ResultFigure(SphinxDirective):
    required_arguments = 2

    def run(self) -> list[nodes.Node]:
        run, name = self.arguments
        svg = (BUILD / run / "figures" / f"{name}.svg").read_bytes()
        return raw(html(Picture(f"{run}-{name}", **results(run)["figures"][name], files={"svg": svg})))


class ResultTable(SphinxDirective):
    required_arguments = 2

    def run(self) -> list[nodes.Node]:
        run, name = self.arguments
        return raw(html(Table(f"{run}-{name}", **results(run)["tables"][name])))


class Claims(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        return raw(claims(self.arguments[0]))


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
    "survey-forest-figure": showing(survey_figures.forest),
    "survey-events-figure": showing(survey_figures.events),
    "survey-calibration-figure": showing(survey_figures.calibration),
    "survey-curves-figure": showing(survey_figures.curves),
    "survey-groups-table": showing(survey_tables.groups),
    "survey-contrasts-table": showing(survey_tables.contrasts),
    "survey-calibration-table": showing(survey_tables.calibration),
    "survey-curves-table": showing(survey_tables.curves),
    "survey-cohorts-table": showing(survey_tables.cohorts),
    "survey-credits-table": showing(survey_tables.credits),
    "coverage-table": showing(measurements.coverage),
    "trainer-timings": showing(measurements.trainers),
    "comparison-timings": showing(measurements.comparison_times),
    "comparison-scores": showing(measurements.comparison_scores),
    "command-timings": showing(measurements.other_commands),
    "run-timings": showing(measurements.runs),
    "check-timings": showing(measurements.checks),
}
