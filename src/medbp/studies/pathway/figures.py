"""The pathway paper's Table 1 and Figures 5 to 8, from one run and from many."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from medbp.cohort import Cohort
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import Interval
from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.charts import as_percent
from medbp.report.patients import ROW_SPLIT
from medbp.report.style import BLUE, ORANGE, PAPER, SKY, legend_above, model_label, new_figure
from medbp.studies.pathway.experiment import PARTS, Experiment, Reruns, Trial

TABLE1_ROWS, TABLE1_COLUMNS = 6, 10
COLOURS = {"training": BLUE, "test": ORANGE}


def design(experiment: Experiment, cohort: Cohort) -> Blocks:
    yield Heading("As published")
    yield f"Each run draws {experiment.training_rows} training and {experiment.test_rows} test rows at random."
    if cohort.patients < len(cohort):
        yield ROW_SPLIT
    if not cohort.spec.public:
        yield "The paper's Table 1 and Figures 7 and 8 show single patients, so ours appear only with public = true."


def table1(recorded: Floats, cohort: Cohort) -> Blocks:
    if not cohort.spec.public:
        return
    names = cohort.schema.names[:TABLE1_COLUMNS]
    columns = [*(f"X{place}" for place in range(1, len(names) + 1)), f"Outcome, {cohort.unit}"]
    key = "; ".join(f"{column}: {cohort.spec.label(name)}" for column, name in zip(columns, names, strict=False))
    table = pd.DataFrame(recorded[:TABLE1_ROWS, [*range(len(names)), -1]], columns=columns)
    yield Table.of("table1", table, f"The first training rows: our version of the paper's Table 1. {key}.", "g")


def sizes(table: pd.DataFrame, network: Estimator, facts: Mapping[str, Any]) -> Blocks:
    figure, (errors, iterations) = new_figure(2, height=2.9)
    for part, marker in zip(PARTS, "os", strict=True):
        errors.plot(table[f"mean_{part}"], marker=marker, color=COLOURS[part], label=part.capitalize())
    errors.set(xlabel="Hidden nodes", ylabel="Mean relative error", xticks=table.index)
    errors.set_ylim(0, 1.05 * errors.get_ylim()[1])
    as_percent(errors.yaxis)
    peak = facts["most_iterations"]
    iterations.bar(table.index, table["iterations"], color=SKY)
    iterations.plot(peak["hidden"], peak["iterations"], "x", color=PAPER, markersize=7, label="The paper's peak")
    iterations.set(xlabel="Hidden nodes", ylabel="Iterations", xticks=table.index)
    legend_above(figure)
    yield Chart(
        "hidden-nodes",
        figure,
        f"Our version of the paper's Figures 5 and 6, from one run with {network.activation} nodes and "
        f"{network.trainer}. Training ends at a mean squared error of {network.goal:g} on the normalised outcome, or "
        f"after {network.max_epochs:,} iterations.",
        "Left: training and test error by hidden size. Right: bars of iterations, with a cross for the paper.",
    )


def errors(trial: Trial, facts: Mapping[str, Any], public: bool) -> Blocks:
    """Figures 7 and 8. A bar is one patient's, so they need `public = true`."""
    if not public:
        return
    bounds, ratios = facts["worst_error"], [len(errors) for errors in trial.errors.values()]
    figure, panels = new_figure(2, height=2.9, sharey=True, width_ratios=ratios)
    for axes, (part, errors) in zip(panels, trial.errors.items(), strict=True):
        axes.bar(np.arange(len(errors)) + 1, errors, color=COLOURS[part])
        axes.axhspan(-bounds[part], bounds[part], color=PAPER, label="The paper's whole range")
        axes.set_xlabel(f"{part.capitalize()} rows")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    panels[0].set_ylabel("Relative error")
    as_percent(panels[0].yaxis)
    legend_above(figure)
    yield Chart(
        "errors",
        figure,
        "Our version of the paper's Figures 7 and 8: predicted minus observed, as a share of the observed, with "
        f"{trial.model.hidden[0]} hidden nodes. The dark band is ±{bounds['training']:.1%} and ±{bounds['test']:.1%}.",
        "A bar of relative error for each training and test row, with the paper's range as a band about zero.",
    )


def reruns(found: Reruns, facts: Mapping[str, Any]) -> Blocks:
    yield Heading("The same experiment, many times")
    bounds, nodes, (fewest, most) = facts["worst_error"], found.chosen, found.by_size.index[[0, -1]]
    rows = [
        (f"Largest training error, {nodes} nodes", bounds["training"], found.worst_training),
        (f"Largest test error, {nodes} nodes", bounds["test"], found.worst_test),
        ("Largest test minus largest training error", None, found.test_minus_training),
        (f"Mean training error, {most} nodes minus {fewest}", None, found.most_minus_fewest),
        (f"Mean test error, {nodes} nodes minus the other sizes", None, found.chosen_minus_others),
    ]
    yield Table.of(
        "reruns",
        pd.DataFrame(rows, columns=["Relative error", "The paper's bounds", "Ours"]).set_index("Relative error"),
        f"Means of {found.times:,} reruns, each with a new split and new starting weights. The 95% confidence "
        "intervals cover the chance in the reruns, on this table alone.",
        {name: style for (name, *_), style in zip(rows, [".1%", ".1%", "+.1%", "+.2%", "+.2%"], strict=True)},
    )
    formats = {"Training error": ".1%", "Test error": ".1%", "Iterations": ",.0f", "Reached the goal": ".0%"}
    yield Table.of(
        "hidden-nodes",
        found.by_size.set_axis(list(formats), axis=1).rename_axis("Hidden nodes"),
        "Mean relative error and iterations by hidden size, as the median and the middle 95% of reruns, and the share "
        "of reruns that reached the error goal.",
        formats,
    )


def closest_fits(found: pd.DataFrame, times: int) -> Blocks:
    names = found.index.to_series().str.removeprefix("simulated_").replace("linear", "Least squares")
    table = {
        "Data": found["simulated"].map({False: "As recorded", True: "Simulated: nursing = stay"}),
        "Model": ("Network, " + found["trainer"].astype("string")).fillna(names),
        "Median error": found["median"],
        "Largest error": found["worst"],
    }
    caption = f"Relative test error of other fits under the paper's split, as the median of {times:,} reruns."
    yield Table.of("closest-fits", pd.DataFrame(table), caption, ".2%")


def learning(minus_median: Mapping[str, Interval], cohort: Cohort) -> Blocks:
    yield Heading("Do the models learn?")
    table = pd.Series(minus_median, name=f"Change in error, {cohort.unit}").rename(model_label).rename_axis("Model")
    caption = (
        "Each model's mean absolute error on held-out patients, minus that of giving everyone the median, with 95% "
        "confidence intervals. The models see all inputs."
    )
    yield Table.of("learning", table.to_frame(), caption, "+.2f")
