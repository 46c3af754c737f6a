"""The breast paper's tables and figures, with ours beside them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.charts import as_percent, forest, rerun_histograms, training_curves, whiskers
from medbp.report.patients import ROW_SPLIT
from medbp.report.style import BLUE, PAPER, SKY, legend_above, new_figure
from medbp.studies.breast.experiment import POOR_GAP, Experiment, Reruns, Run


def design(experiment: Experiment, repeated_patients: bool) -> Blocks:
    yield Heading("As published")
    yield f"Each run trains on {experiment.training_rows} rows and tests on {experiment.test_rows}."
    if repeated_patients:
        yield ROW_SPLIT


def outputs(run: Run, facts: Mapping[str, Any], public: bool) -> Blocks:
    """Tables 3 to 5. They list single patients, so they need `public = true`."""
    if not public:
        yield ("The paper's Tables 3 to 5 list single patients, so they appear only with public = true.")
        return
    codes = np.where(run.positive[: run.test_rows], "01", "10")
    for number, (hidden, printed) in enumerate(facts["outputs"].items(), start=3):
        if int(hidden) in run.outputs:
            ours = run.outputs[int(hidden)][: run.test_rows]
            halves = [
                pd.DataFrame(outputs, columns=[f"{whose} output 1", f"{whose} output 2"]).assign(
                    **{f"{whose} target": targets}
                )
                for whose, outputs, targets in (
                    ("Paper's", printed, facts["test_codes"]),
                    ("Our", ours, codes),
                )
            ]
            table = pd.concat([half.iloc[:, [2, 0, 1]] for half in halves], axis=1)
            caption = f"The paper's Table {number}, {hidden} hidden nodes. Our test patients are not the paper's."
            yield Table.of(f"table{number}", table, caption, ".4f")


def training(run: Run, facts: Mapping[str, Any]) -> Blocks:
    sizes = [hidden for hidden in run.networks if str(hidden) in facts["outputs"]] or list(run.networks)[:3]
    yield Chart(
        "training-curves",
        training_curves({f"{hidden} hidden nodes": run.networks[hidden].history_ for hidden in sizes}),
        "Our version of the paper's Figures 1 to 3, with the targets scaled to ±1. The weights that are kept are "
        "those at the validation error's minimum.",
        "Training and validation error by epoch, one panel for each hidden size.",
    )


def table6(ours: pd.DataFrame, paper: pd.DataFrame, test_rows: int) -> Blocks:
    theirs = paper.astype(object).reindex(ours.index)
    labels = {"epochs": "Epochs", "accuracy": "Accuracy", "poorly_separated": "Poorly separated"}
    table = pd.DataFrame(
        {
            f"{label}, {whose}": source[measure]
            for measure, label in labels.items()
            for whose, source in (("paper", theirs), ("ours", ours))
        }
    )
    caption = (
        f"The paper's Table 6 beside one seeded run with {test_rows} test rows. Poorly separated: some "
        f"patient's two outputs are within {POOR_GAP} of each other."
    )
    yield Table.of("table6", table.rename_axis("Hidden nodes"), caption, ".1%")


def reruns(found: Reruns, paper: pd.DataFrame) -> Blocks:
    label = "Mean test accuracy of a rerun's networks"
    yield Chart(
        "reruns",
        rerun_histograms({label: found.accuracies.round(6)}, {label: paper["accuracy"].mean()}),
        f"The whole experiment {found.times:,} times, each with a new split and new starting weights.",
        "Histogram of mean test accuracy over the reruns, with the paper's figure as a dashed line.",
    )
    yield (
        f"A table at least as good as the paper's appears in {found.as_good:.0%} of reruns. The size that looks "
        f"best scores {found.best_on_test:.1%} on the test rows that chose it, and {found.best_on_unused:.1%} "
        "on the unused rows."
    )


def sizes(found: Reruns, paper: pd.DataFrame) -> Blocks:
    sizes = found.by_size
    figure, axes = new_figure()
    whiskers(
        axes,
        sizes.index,
        sizes["accuracy"],
        color=SKY,
        marker="none",
        elinewidth=9,
        label="Test rows: middle 95%",
    )
    whiskers(axes, sizes.index, sizes["unused_accuracy"], color=BLUE, label="Unused rows: mean")
    axes.plot(paper.index, paper["accuracy"], "x", color=PAPER, markersize=7, zorder=5, label="The paper")
    axes.set(xlabel="Hidden nodes", ylabel="Accuracy")
    as_percent(axes.yaxis)
    legend_above(figure)
    yield Chart(
        "hidden-nodes",
        figure,
        "Accuracy by hidden size over the reruns. The bars show what chance alone does to a small test set.",
        "For each hidden size: a bar for the spread of test accuracy, a dot for the mean, a cross for the paper.",
    )
    labels = {
        "epochs": "Epochs, median (middle 95%)",
        "perfect": "No test error",
        "poorly_separated": "Poorly separated",
        "unused_accuracy": "Accuracy on unused rows",
    }
    table = sizes[list(labels)].rename(columns=labels).rename_axis("Hidden nodes")
    formats = dict(zip(labels.values(), (".0f", ".0%", ".0%", ".2%"), strict=True))
    yield Table.of("hidden-nodes", table, "Each hidden size over the reruns.", formats)
    yield (
        f"On the unused rows, the accuracy of six or seven nodes minus that of the other sizes is "
        f"{found.advantage:+.2%}. The interval covers the chance in the reruns, on this table alone."
    )


def trainers(table: pd.DataFrame, paper: pd.DataFrame, most_epochs: int) -> Blocks:
    least, most = paper["epochs"].min(), paper["epochs"].max()
    figure = forest(
        table[["epochs"]].set_axis(["Our reruns"], axis=1),
        f"Epochs until training stops (at most {most_epochs})",
    )
    figure.axes[0].axvspan(least, most, color=PAPER, alpha=0.15, linewidth=0, label="The paper")
    figure.axes[0].set_xscale("log")
    legend_above(figure)
    yield Chart(
        "trainers",
        figure,
        "Epochs by trainer: the median and the middle 95% of reruns, with validation stopping unless marked.",
        "Dots and whiskers of epochs for each trainer on a logarithmic axis, with the paper's range shaded.",
    )
    closest = table["like_paper"].idxmax()
    yield (
        f"Most often within the paper's {least} to {most} epochs is {closest}, "
        f"in {table['like_paper'][closest]:.0%} of reruns."
        if table["like_paper"].any()
        else f"No trainer stops within the paper's {least} to {most} epochs on this table."
    )
