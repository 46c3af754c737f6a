"""What the race of the trainers shows."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure

from medbp.lessons.trainers.race import Race, Runs, Standings
from medbp.report.blocks import Blocks, Chart, Table
from medbp.report.style import BLUE, GREEN, ORANGE, PAPER, VERMILION, new_figure

HEADINGS = {
    "passes": "Passes to reach the finish",
    "training_loss": "Training loss at the end",
    "fresh_loss": "Loss on new patients",
    "stopped_loss": "Loss on new patients, with early stopping",
}


def standings(race: Race, runs: Mapping[str, Runs], found: Standings) -> Blocks:
    starts, table, true_loss, flat_loss = found.starts, found.trainers, found.true_loss, found.flat_loss
    yield Chart(
        "race",
        _curves(race, runs),
        f"How fast each trainer lowers the loss on its training patients. Each curve is the median over the same "
        f"{starts} sets of starting weights. The level line is the finish: the loss of the patients' true risks.",
        "Two panels of falling loss against passes on a logarithmic axis: gradient descent, and the trainers that "
        "use curvature.",
    )
    caption = (
        f"Speed and overfitting of each trainer. Medians over {starts} sets of starting weights; a dash means not "
        f"within {race.passes:,} passes. On new patients the true risks have a loss of {true_loss:.2f}, and one risk "
        f"for everybody has {flat_loss:.2f}."
    )
    formats = dict.fromkeys(HEADINGS.values(), ".2f") | {HEADINGS["passes"]: ".0f"}
    yield Table.of("race", table.rename(columns=HEADINGS), caption, formats)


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
