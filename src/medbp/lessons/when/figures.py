"""What the lesson on networks against regression shows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from medbp.evaluation.models import RIVALS, STRAIGHT
from medbp.lessons import truths
from medbp.lessons.when.contest import SHAPES, Scores
from medbp.metrics.intervals import number
from medbp.report.blocks import Blocks, Chart, Table
from medbp.report.charts import as_percent, band, limits, model_style
from medbp.report.style import BLUE, GREY, ORANGE, PAPER, PURPLE, SKY, VERMILION, legend_above, new_figure

Results = Mapping[str, Mapping[str, Scores]]  # by outcome, then by shape

# Training patients, least and most. The colorectal paper states no main sample size, so its side cohorts stand in.
PAPER_SIZES = {
    "Pathway": (42, 42),
    "Bladder": (121, 121),
    "Colorectal": (80, 400),
    "Breast": (500, 500),
    "Diabetes": (537, 537),
}
METRIC_LABELS = {"diagnosis": "AUC", "survival": "C-index"}
SHAPE_STYLES: dict[str, dict[str, Any]] = {
    "linear": {"color": BLUE, "marker": "o"},
    "curved": {"color": VERMILION, "marker": "s"},
    "interaction": {"color": PURPLE, "marker": "^"},
}


def worlds() -> Blocks:
    figure, panels = new_figure(len(SHAPES), height=2.7, sharey=True)
    X = np.zeros((81, truths.INPUTS))
    X[:, 2] = np.linspace(-2.5, 2.5, len(X))
    for axes, shape in zip(panels, SHAPES, strict=True):
        for fourth, colour, line in ((-0.5, SKY, "--"), (1.0, ORANGE, "-")):
            X[:, 3] = fourth
            label = f"Fourth input at {number(fourth, '+.1f')}"
            axes.plot(X[:, 2], truths.diagnosis_risk(shape, X), line, color=colour, label=label)
        axes.set(title=shape.capitalize(), ylim=(0, 1))
    panels[0].set_ylabel("True risk")
    panels[1].set_xlabel("Third input (standard deviations from its mean)")
    as_percent(panels[0].yaxis)
    legend_above(figure)
    yield Chart(
        "truths",
        figure,
        "The true risk of the diagnosis against the third input, at two values of the fourth. The rest are average.",
        "Three panels. Linear: two rising curves. Curved: two U shapes. Interaction: two curves that cross.",
    )


def leads(results: Results, samples: Mapping[int, int]) -> Blocks:
    yield Chart(
        "lead",
        _leads(results),
        "The tuned network's score on new patients, minus that of regression, which may use splines. Above zero, the "
        "network did better. Bands are 95% confidence intervals of the mean. The strip on top shows how many patients "
        "each paper trained on; the colorectal and diabetes numbers are inferred.",
        "The network's lead against training size for three shapes of truth, with a panel each for diagnosis and "
        "survival, under a strip that marks the five papers' sizes.",
    )
    for outcome, shapes in results.items():
        table = pd.DataFrame({shape.capitalize(): scores.by_size["lead"] for shape, scores in shapes.items()})
        table.insert(0, "Simulated studies", pd.Series(samples))
        caption = f"{outcome.capitalize()}: the network's mean lead in {METRIC_LABELS[outcome]}, with its 95% interval."
        yield Table.of(f"lead-{outcome}", table.rename_axis("Patients"), caption, "+.3f")


def scores(results: Results) -> Blocks:
    figure, panels = new_figure(len(SHAPES), len(results), height=5.0, sharex=True, sharey="row")
    for row, (outcome, shapes) in zip(panels, results.items(), strict=True):
        row[0].set_ylabel(f"{outcome.capitalize()}: {METRIC_LABELS[outcome]}")
        for axes, (shape, found) in zip(row, shapes.items(), strict=True):
            scores = found.by_size
            for model in (STRAIGHT, *RIVALS):
                band(axes, scores.index, scores[model], **model_style(model))
            if shape != "linear":
                band(axes, scores.index, scores["told"], color=ORANGE, marker="^", label="Regression, told the shape")
            axes.axhline(limits(scores["best"])[0].mean(), color=PAPER, linestyle=":", label="True risk")
            _size_axis(axes, scores.index[::2])
    for axes, shape in zip(panels[0], SHAPES, strict=True):
        axes.set_title(shape.capitalize())
    panels[-1, 1].set_xlabel("Training patients")
    legend_above(figure)
    yield Chart(
        "scores",
        figure,
        "Mean scores on new patients, with 95% confidence intervals. The dotted line is the score of the true risk, "
        "which no model can expect to beat.",
        "Six panels of score against training size, for the network and three kinds of regression.",
    )


def _leads(results: Results) -> Figure:
    figure, (papers, *panels) = new_figure(
        rows=1 + len(results), height=6.0, sharex=True, height_ratios=[0.55] + [1] * len(results)
    )
    for place, (least, most) in enumerate(PAPER_SIZES.values()):
        papers.plot([least, most], [place, place], color=PAPER, marker="o" if least == most else "|")
        label = f"{least}" if least == most else f"{least} to {most}"
        papers.annotate(label, (most, place), (6, 0), textcoords="offset points", va="center", fontsize=9)
    papers.set_yticks(range(len(PAPER_SIZES)), PAPER_SIZES, fontsize=9)
    papers.set_ylim(len(PAPER_SIZES) - 0.4, -0.6)
    papers.grid(axis="y", visible=False)

    for axes, (outcome, shapes) in zip(panels, results.items(), strict=True):
        axes.axhline(0, color=GREY, linewidth=1)
        axes.text(0.03, 0.88, "↑ network better", transform=axes.transAxes, color=GREY)
        for shape, found in shapes.items():
            scores = found.by_size
            band(axes, scores.index, scores["lead"], label=shape.capitalize(), **SHAPE_STYLES[shape])
        axes.set_ylabel(f"{outcome.capitalize()}:\nlead in {METRIC_LABELS[outcome]}")
        _size_axis(axes, scores.index)
    panels[-1].set_xlabel("Training patients")
    legend_above(figure)
    return figure


def _size_axis(axes: Axes, sizes: pd.Index) -> None:
    axes.set_xscale("log")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
