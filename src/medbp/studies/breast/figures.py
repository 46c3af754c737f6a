"""The breast paper's tables and figures, with ours beside them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.charts import as_percent, forest, rerun_histograms, training_curves, whiskers
from medbp.report.patients import ROW_SPLIT
from medbp.report.style import BLUE, PAPER, legend_above, new_figure
from medbp.studies.breast.experiment import POOR_GAP, Experiment, Reruns, Run
from medbp.studies.breast.sizes import Sizes


def design(experiment: Experiment, repeated_patients: bool) -> Blocks:
    yield Heading("As published")
    (controls, cases), (test_controls, test_cases) = experiment.training, experiment.test
    yield f"Each run trains on {cases} cases and {controls} controls, and tests on {test_cases} and {test_controls}."
    if experiment.swapped:
        yield "The table has too few cases for the paper's mix, so the paper's two training counts change places."
    if repeated_patients:
        yield ROW_SPLIT


def outputs(run: Run, facts: Mapping[str, Any], public: bool) -> Blocks:
    """Tables 3 to 5. They list single patients, so they need `public = true`."""
    if not public:
        yield "The paper's Tables 3 to 5 list single patients, so they appear only with public = true."
        return
    codes = np.where(run.positive, "01", "10")
    for number, (hidden, printed) in enumerate(facts["outputs"].items(), start=3):
        if int(hidden) in run.outputs:
            theirs = _outputs("Paper's", facts["test_codes"], printed)
            table = pd.concat([theirs, _outputs("Our", codes, run.outputs[int(hidden)])], axis=1)
            caption = f"The paper's Table {number}, {hidden} hidden nodes. Our test patients are not the paper's."
            yield Table.of(f"table{number}", table, caption, ".4f")


def _outputs(whose: str, targets: ArrayLike, outputs: ArrayLike) -> pd.DataFrame:
    first, second = np.transpose(outputs)
    return pd.DataFrame({"target": targets, "output 1": first, "output 2": second}).add_prefix(f"{whose} ")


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
        f"The paper's Table 6 beside one run of ours with {test_rows} test rows. Poorly separated: some "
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
    if np.isfinite(found.as_good.estimate):
        yield f"A table at least as good as the paper's appears in {found.as_good:.0%} of reruns."
    labels = {"epochs": "Mean epochs", "perfect": "No test error"}
    table = found.by_size.rename(index={"all": "All"}, columns=labels).rename_axis("Hidden nodes")
    caption = f"Each size over {found.times:,} reruns: mean epochs with a 95% interval, and the share without error."
    yield Table.of("by-size", table, caption, {labels["epochs"]: ".1f", labels["perfect"]: ".0%"})


def sizes(found: Sizes, sets: Mapping[str, Sequence[int]], paper: pd.DataFrame) -> Blocks:
    figure, axes = new_figure()
    whiskers(axes, list(found.accuracy), found.accuracy.values(), color=BLUE, label="Ours, cross-validated")
    axes.plot(paper.index, paper["accuracy"], "x", color=PAPER, markersize=7, zorder=5, label="The paper")
    axes.set(xlabel="Hidden nodes", ylabel="Accuracy")
    as_percent(axes.yaxis)
    legend_above(figure)
    yield Chart(
        "hidden-nodes",
        figure,
        f"Accuracy by hidden size in {found.rows:,} held-out rows, with 95% intervals, beside the paper's in 15.",
        "For each hidden size: a dot and whisker for our accuracy, and a cross for the paper's.",
    )
    names = {name: " and ".join(str(size) for size in each if size in found.accuracy) for name, each in sets.items()}
    table = found.contrasts.rename(index=names).drop(index="", errors="ignore")
    table.columns = pd.Index(["Difference in accuracy", "Difference in poorly separated outputs"])
    caption = (
        "The sizes that the paper singles out, minus the mean of the other sizes on the same held-out rows, with 95% "
        f"intervals. Poorly separated: the share of rows whose two outputs are within {POOR_GAP} of each other."
    )
    if len(table):
        yield Table.of("size-differences", table.rename_axis("Hidden nodes"), caption, "+.1%")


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
