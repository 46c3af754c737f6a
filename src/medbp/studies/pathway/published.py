"""The pathway paper's Table 1 and Figures 5 to 8, from one run and from many."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from medbp.metrics.arrays import Floats
from medbp.replication import Replication
from medbp.report.charts import as_percent, whiskers
from medbp.report.patients import ROW_SPLIT
from medbp.report.style import BLUE, ORANGE, PAPER, SKY, legend_above, new_figure
from medbp.studies.pathway.experiment import PARTS, Trial, by_size

TABLE1_ROWS, TABLE1_COLUMNS = 6, 10
COLOURS = {"training": BLUE, "test": ORANGE}


def show_orders(report: Replication) -> None:
    """What became of the order lines, if the spec names any."""
    if (orders := report.cohort.orders) is None:
        report.say("The spec has no [orders], so the inputs are taken as the table gives them.")
        return
    report.record("orders", orders.counts)
    labels = {
        "read": "Read",
        "unknown_admission": "Left out: of no stay in the cohort",
        "bad_dates": "Left out: missing or impossible date",
        "unmapped": "Left out: item in no unit",
        "outside_stay": "Left out: outside the stay",
        "used": "Used",
        "clipped": "Used, but cut to the stay",
    }
    table = pd.DataFrame([(labels[key], n) for key, n in asdict(orders.counts).items()], columns=["Lines", "Count"])
    caption = f"From order lines to the days of {orders.days.shape[1]:,} treatment unit(s). Overlaps count once."
    report.table("orders", table, caption)


def show_table1(report: Replication, raw: Floats, normalised: Floats, test_rows: int) -> None:
    """The first training stays, raw and normalised. They are single patients, so they need `public = true`."""
    cohort = report.cohort
    report.say(
        f"Each run draws {len(raw)} training and {test_rows} test stays at random. Every input, and the "
        "stay, is normalised so that its least and greatest training values become −1 and 1."
    )
    if report.cohort.patients < len(report.cohort):
        report.say(ROW_SPLIT)
    if not report.public:
        report.say("The paper's Table 1 lists single stays, so it appears only with public = true.")
        return
    names = cohort.schema.names[:TABLE1_COLUMNS]
    columns = [*(f"X{place}" for place in range(1, len(names) + 1)), "DAY"]
    key = ", ".join(f"{column} is {name}" for column, name in zip(columns, [*names, "the stay"], strict=True))
    cut = f" The first {len(names)} of {len(cohort.schema.names):,} inputs." * (names != cohort.schema.names)
    for name, values, caption, formats in (
        ("table1", raw, f"The first training stays, laid out as the paper's Table 1: {key}.{cut}", "g"),
        ("normalised", normalised, "The same stays, normalised.", ".2f"),
    ):
        table = pd.DataFrame(values[:, [*range(len(names)), -1]], pd.RangeIndex(1, len(raw) + 1, name="Stay"), columns)
        report.table(name, table.head(TABLE1_ROWS), caption, formats)


def show_sizes(report: Replication, run: Mapping[int, Trial], facts: Mapping[str, Any]) -> None:
    sizes, peak = by_size(run), facts["most_iterations"]
    report.record("published.run", sizes[["iterations", "mean_training", "mean_test"]])
    figure, (errors, iterations) = new_figure(2, height=2.9)
    for part, marker in zip(PARTS, "os", strict=True):
        errors.plot(sizes[f"mean_{part}"], marker=marker, color=COLOURS[part], label=part.capitalize())
    errors.set(xlabel="Hidden nodes", ylabel="Mean relative error", xticks=sizes.index)
    errors.set_ylim(0, 1.05 * errors.get_ylim()[1])
    as_percent(errors.yaxis)
    iterations.bar(sizes.index, sizes["iterations"], color=SKY)
    iterations.plot(peak["hidden"], peak["iterations"], "x", color=PAPER, markersize=7, label="The paper's peak")
    iterations.set(xlabel="Hidden nodes", ylabel="Iterations", xticks=sizes.index)
    legend_above(figure)
    network = next(iter(run.values())).model
    report.figure(
        "hidden-nodes",
        figure,
        "Our version of the paper's Figures 5 and 6, from one seeded run. Training ends at a mean squared error of "
        f"{network.goal:g} on the normalised stay, or after {network.max_epochs:,} iterations.",
        "Left: training and test error by hidden size. Right: bars of iterations, with a cross for the paper.",
    )


def show_errors(report: Replication, trial: Trial, facts: Mapping[str, Any]) -> None:
    """Figures 7 and 8. A bar is one patient's, so without `public = true` only the table appears."""
    bounds, nodes = facts["worst_error"], trial.model.hidden[0]
    if report.public:
        ratios = [len(errors) for errors in trial.errors.values()]
        figure, panels = new_figure(2, height=2.9, sharey=True, width_ratios=ratios)
        for axes, (part, errors) in zip(panels, trial.errors.items(), strict=True):
            axes.bar(np.arange(len(errors)) + 1, errors, color=COLOURS[part])
            axes.axhspan(-bounds[part], bounds[part], color=PAPER, label="The paper's whole range")
            axes.set_xlabel(f"{part.capitalize()} stay")
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        panels[0].set_ylabel("Relative error")
        as_percent(panels[0].yaxis)
        legend_above(figure)
        report.figure(
            "errors",
            figure,
            "Our version of the paper's Figures 7 and 8: predicted minus observed stay, as a share of the observed, "
            f"with {nodes} hidden nodes. The dark band is ±{bounds['training']:.1%} and ±{bounds['test']:.1%}.",
            "A bar of relative error for each training and test stay, with the paper's range as a band about zero.",
        )
    else:
        report.say("The paper's Figures 7 and 8 show single stays, so they appear only with public = true.")
    table = {
        part.capitalize(): {
            "Stays": len(errors),
            "Mean error": np.abs(errors).mean(),
            "Within 10%": int((np.abs(errors) <= 0.1).sum()),
            "The paper's bound": bounds[part],
            "Within it": int((np.abs(errors) <= bounds[part]).sum()),
        }
        for part, errors in trial.errors.items()
    }
    frame = pd.DataFrame.from_dict(table, orient="index").rename_axis("Part")
    report.table("errors", frame, f"Absolute relative error with {nodes} hidden nodes, in one seeded run.", ".1%")


def show_reruns(report: Replication, found: Mapping[str, Any], facts: Mapping[str, Any]) -> None:
    report.record("published.reruns", found)
    figure, axes = new_figure(height=2.4)
    rows = [(measure, part) for part in PARTS for measure in ("median", "worst")]
    whiskers(axes, range(len(rows)), [found[measure][part] for measure, part in rows], across=True, label="Our reruns")
    axes.plot([facts["worst_error"][part] for part in PARTS], [1, 3], "x", color=PAPER, markersize=7, label="The paper")
    axes.set_yticks(range(len(rows)), [f"{measure.capitalize()} {part} error" for measure, part in rows])
    axes.set(xscale="log", xlabel="Absolute relative error", ylim=(len(rows) - 0.5, -0.5))
    as_percent(axes.xaxis)
    legend_above(figure)
    report.figure(
        "reruns",
        figure,
        f"The experiment {found['times']:,} times with {facts['chosen_hidden']} hidden nodes, each time with a new "
        "split and new starting weights: the median and the middle 95% of reruns.",
        "Dots and whiskers of relative error on a logarithmic axis, with crosses for the paper's bounds.",
    )
    labels = {
        "mean_training": "Training error",
        "mean_test": "Test error",
        "iterations": "Iterations",
        "reached_goal": "Reached the goal",
        "lowest_training": "Lowest training error",
    }
    report.table(
        "hidden-nodes",
        found["by_size"].rename(columns=labels).rename_axis("Hidden nodes"),
        "Mean relative error and iterations by hidden size, as the median (middle 95%), then shares of reruns.",
        dict(zip(labels.values(), (".1%", ".1%", ",.0f", ".0%", ".0%"), strict=True)),
    )
    report.say(
        f"The worst test stay is off by {found['worst']['test']:.1%}, beside the paper's "
        f"{facts['worst_error']['test']:.1%}. It is closer than the worst training stay in "
        f"{found['test_below_training'].estimate:.0%} of reruns."
    )
