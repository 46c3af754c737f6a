"""What the lesson on noise shows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from medbp.lessons.noise.tricks import IMPRESSIVE, Measured, best_by_luck
from medbp.report.blocks import Blocks, Chart
from medbp.report.charts import as_percent, limits, whiskers
from medbp.report.style import BLUE, GREY, VERMILION, legend_above, new_figure

LABELS = {
    "training": "1. Training accuracy",
    "tiny_test": "2. A tiny test set",
    "nodes": "3. Size chosen on the test set",
    "selection": "4. Inputs chosen too early",
    "repeats": "5. Repeated patients",
    "future": "6. An input from the future",
    "censoring": "7. Ignored censoring",
}


def trick(found: Measured) -> Blocks:
    yield f"Claimed accuracy: {found.claimed:.0%}. Honest accuracy: {found.honest:.0%}."


def guard(message: str) -> Blocks:
    yield f"medbp says: {message}" if message else "medbp accepts this table without remark."


def luck(test_rows: int) -> Blocks:
    """The arithmetic of keeping the best of several scores, for the given test set and two larger ones."""
    figure, axes = new_figure(height=3.0)
    tries = np.unique(np.geomspace(1, 1000, 60).round().astype(np.int64))
    for rows, line in ((test_rows, "-"), (4 * test_rows, "--"), (40 * test_rows, "-.")):
        axes.semilogx(tries, best_by_luck(rows, tries), line, label=f"{rows:,} test patients")
    axes.set(xlabel="Tries", ylabel="Best accuracy, on average")
    as_percent(axes.yaxis)
    legend_above(figure)
    yield Chart(
        "luck",
        figure,
        "The best score among independent tries at guessing coin tosses, from the binomial distribution.",
        "Three curves that rise from 50% as tries increase. The smaller the test set, the faster the rise.",
    )


def summary(tricks: Mapping[str, Measured], studies: int) -> Blocks:
    """One row for each of the seven tricks that was played."""
    rows = {label: (tricks[name].claimed, tricks[name].honest) for name, label in LABELS.items() if name in tricks}
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["Claimed", "Honest"])
    figure, axes = new_figure(height=3.4)
    places, claimed, honest = np.arange(len(table)), limits(table["Claimed"])[0], limits(table["Honest"])[0]
    axes.hlines(places, honest, claimed, color="#dddddd", linewidth=5)
    axes.axvline(IMPRESSIVE, color=GREY, linewidth=1, linestyle=":")
    whiskers(axes, places, table["Honest"], across=True, color=BLUE, label="Honest")
    whiskers(axes, places, table["Claimed"], across=True, color=VERMILION, marker="D", label="Claimed")
    for place, accuracy in zip(places, claimed, strict=True):
        axes.annotate(f"{accuracy:.0%}", (accuracy, place), (0, 5), textcoords="offset points", ha="center", size=9)
    axes.set_yticks(places, table.index)
    axes.set(xlabel="Accuracy", xlim=(0.42, 1.04), ylim=(len(table) - 0.5, -0.8))
    axes.grid(axis="y", visible=False)
    as_percent(axes.xaxis)
    legend_above(figure)
    yield Chart(
        "tricks",
        figure,
        f"Mean accuracy over {studies} simulated studies of pure noise, with 95% confidence intervals.",
        "For each of seven tricks, a bar joins the honest accuracy, near 50%, to the higher accuracy that is claimed.",
    )
