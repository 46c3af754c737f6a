"""What the race of the trainers shows."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from medbp.lessons.trainers.race import Race, Runs, log_loss
from medbp.report.page import Page
from medbp.report.style import BLUE, GREEN, ORANGE, PAPER, VERMILION, new_figure

HEADINGS = {
    "passes": "Passes to the finish",
    "training_loss": "Training loss at the end",
    "fresh_loss": "Loss on new patients",
    "stopped_loss": "The same, stopped early",
}


def show_race(page: Page, race: Race, runs: Mapping[str, Runs]) -> None:
    starts = len(next(iter(runs.values())).losses)
    table = pd.DataFrame(
        {
            "passes": np.median(each.passes_to(race.finish)),
            "training_loss": np.median(each.losses[:, -1]),
            "fresh_loss": np.median(each.fresh_losses),
            "stopped_loss": np.median(each.stopped_losses),
        }
        for each in runs.values()
    ).set_axis(pd.Index(runs, name="Trainer"))
    true_loss = log_loss(race.fresh, race.fresh.truth)
    flat_loss = log_loss(race.fresh, np.full(len(race.fresh.y), race.patients.y.mean()))
    setting = {"rows": len(race.patients.y), "hidden": race.hidden, "passes": race.passes, "starts": starts}
    page.record("race", setting | {"trainers": table, "true_loss": true_loss, "flat_loss": flat_loss})
    page.figure(
        "race",
        _curves(race, runs),
        f"Median training loss over the same {starts} starts. The level line is the finish: the true risks' loss.",
        "Two panels of falling loss against passes on a logarithmic axis: gradient descent, and the trainers that "
        "use curvature.",
    )
    caption = (
        f"Medians over {starts} starts; a dash means not within {race.passes:,} passes. On new patients the true risks "
        f"have a loss of {true_loss:.2f}, and one risk for everybody has {flat_loss:.2f}."
    )
    formats = dict.fromkeys(HEADINGS.values(), ".2f") | {HEADINGS["passes"]: ".0f"}
    page.table("race", table.rename(columns=HEADINGS), caption, formats)


def _curves(race: Race, runs: Mapping[str, Runs]) -> Figure:
    figure, panels = new_figure(2, height=3.6, sharex=True, sharey=True)
    styles = cycle(((BLUE, "-"), (ORANGE, "--"), (GREEN, "-."), (VERMILION, (0, (1, 1)))))
    for (name, each), (colour, line) in zip(runs.items(), styles, strict=False):
        axes = panels[0 if name.startswith("traingd") else 1]
        axes.semilogx(np.arange(race.passes) + 1, np.median(each.losses, axis=0), color=colour, ls=line, label=name)
    for axes, title in zip(panels, ("Following the slope", "Using the curvature"), strict=True):
        axes.axhline(race.finish, color=PAPER, linewidth=1, linestyle=":")
        axes.set(title=title, xlabel="Passes over the table")
        axes.legend(loc="lower left")
    panels[0].set(ylabel="Mean log loss", ylim=(0, None))
    return figure
