"""The breast paper's tables and figures, with ours beside them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import spread
from medbp.report.charts import as_percent, forest, rerun_histograms, training_curves, whiskers
from medbp.report.report import Report
from medbp.report.style import BLUE, PAPER, SKY, legend_above, new_figure
from medbp.studies.breast.experiment import POOR_GAP, Run


def show_outputs(report: Report, run: Run, facts: Mapping[str, Any]) -> None:
    """Tables 3 to 5. They list single patients, so they need `public = true`."""
    if not report.public:
        report.say("The paper's Tables 3 to 5 list single patients, so they appear only with public = true.")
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
            report.table(f"table{number}", table, caption, ".4f")


def show_training(report: Report, run: Run, facts: Mapping[str, Any]) -> None:
    sizes = [hidden for hidden in run.networks if str(hidden) in facts["outputs"]] or list(run.networks)[:3]
    report.figure(
        "training-curves",
        training_curves({f"{hidden} hidden nodes": run.networks[hidden].history_ for hidden in sizes}),
        "Our version of the paper's Figures 1 to 3, with the targets scaled to ±1. Training stops six epochs after "
        "the validation error's minimum.",
        "Training and validation error by epoch, one panel for each hidden size.",
    )


def show_table6(report: Report, run: Run, paper: pd.DataFrame) -> None:
    ours = run.table()
    report.record("published.table6", ours)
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
        f"The paper's Table 6 beside one seeded run with {run.test_rows} test rows. Poorly separated: some "
        f"patient's two outputs are within {POOR_GAP} of each other."
    )
    report.table("table6", table.rename_axis("Hidden nodes"), caption, ".1%")


def show_reruns(report: Report, reruns: pd.DataFrame, found: Mapping[str, Any], paper: pd.DataFrame) -> None:
    report.record("published.reruns", found)
    label = "Mean test accuracy of a rerun's networks"
    report.figure(
        "reruns",
        rerun_histograms(
            {label: reruns.groupby("rerun")["accuracy"].mean().round(6)}, {label: paper["accuracy"].mean()}
        ),
        f"The whole experiment {found['times']:,} times, each with a new split and new starting weights.",
        "Histogram of mean test accuracy over the reruns, with the paper's figure as a dashed line.",
    )
    report.say(
        f"A table at least as good as the paper's appears in {found['as_good']:.0%} of reruns. The size that looks "
        f"best scores {found['best_on_test']:.1%} on the test rows that chose it, and {found['best_on_unused']:.1%} "
        "on the unused rows."
    )


def show_sizes(report: Report, found: Mapping[str, Any], paper: pd.DataFrame) -> None:
    sizes = found["by_size"]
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
    report.figure(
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
    report.table("hidden-nodes", table, "Each hidden size over the reruns.", formats)
    report.say(
        f"On the unused rows, the accuracy of six or seven nodes minus that of the other sizes is "
        f"{found['advantage']:+.2%}. The interval covers the chance in the reruns, on this table alone."
    )


def show_trainers(report: Report, epochs: Mapping[str, Floats], paper: pd.DataFrame, most_epochs: int) -> None:
    least, most = paper["epochs"].min(), paper["epochs"].max()
    table = pd.DataFrame.from_dict(
        {
            name: {
                "epochs": spread(counts),
                "like_paper": float(np.mean((least <= counts) & (counts <= most))),
            }
            for name, counts in epochs.items()
        },
        orient="index",
    )
    report.record("published.trainers", table)
    figure = forest(
        table[["epochs"]].set_axis(["Our reruns"], axis=1),
        f"Epochs until training stops (at most {most_epochs})",
    )
    figure.axes[0].axvspan(least, most, color=PAPER, alpha=0.15, linewidth=0, label="The paper")
    figure.axes[0].set_xscale("log")
    legend_above(figure)
    report.figure(
        "trainers",
        figure,
        "Epochs by trainer: the median and the middle 95% of reruns, with validation stopping unless marked.",
        "Dots and whiskers of epochs for each trainer on a logarithmic axis, with the paper's range shaded.",
    )
    closest = table["like_paper"].idxmax()
    report.say(
        f"Most often within the paper's {least} to {most} epochs is {closest}, "
        f"in {table['like_paper'][closest]:.0%} of reruns."
        if table["like_paper"].any()
        else f"No trainer stops within the paper's {least} to {most} epochs on this table."
    )
