"""The diabetes paper's own steps: cleaning, coding, reduction, the network, and its three tests."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.metrics.arrays import Floats, Mask
from medbp.metrics.catalogue import METRICS
from medbp.metrics.intervals import spread
from medbp.metrics.two_by_two import TwoByTwo
from medbp.replication import Replication
from medbp.report.charts import as_percent, network_diagram, rerun_histograms
from medbp.report.patients import ROW_SPLIT
from medbp.report.style import BLUE, GREY, PAPER, legend_above, new_figure, shorten
from medbp.studies.diabetes.cleaning import Cleaning
from medbp.studies.diabetes.coding import Components, MostFrequent, is_symptom
from medbp.studies.diabetes.experiment import Experiment, hidden_formulas, mean_rates
from medbp.tables.errors import listed

MOST_SYMPTOMS_DRAWN = 40
REDUCTIONS = {"frequent": "Most frequent", "components": "Components"}
RATES = ("accuracy", "sensitivity", "specificity")


def show_cleaning(report: Replication, cleaning: Cleaning, facts: Mapping[str, Any]) -> None:
    read, kept = report.cohort.rows_read, int(cleaning.kept.sum())
    report.record("published.cleaning", {"removed": cleaning.removed, "kept": kept})
    rows = [
        ("Read", facts["total"], read),
        *((f"Removed: {rule.lower()}", None, "skipped" if n is None else n) for rule, n in cleaning.removed.items()),
        ("Removed in all", facts["total"] - facts["cleaned"], read - kept),
        ("Kept", facts["cleaned"], kept),
    ]
    report.section("As published")
    table = pd.DataFrame(rows, columns=["Records", "Paper", "Ours"], dtype=object)
    report.table("cleaning", table, "Cleaning, rule by rule. The paper gives only its totals.")
    if None in cleaning.removed.values():
        report.say("A rule that would leave too few records is skipped. A blank that remains counts as absent.")
    if report.cohort.patients < len(report.cohort):
        report.say(ROW_SPLIT)


def show_symptoms(report: Replication, kept: Mask, coded: Floats, frequent: MostFrequent) -> None:
    cohort = report.cohort
    names = np.array(cohort.schema.names)
    if measurements := names[~is_symptom(cohort.X[kept])].tolist():
        report.say(f"As they are not grades that start at 0, these are cut at their medians: {listed(measurements)}.")
    share, groups = coded.mean(axis=0), cohort.groups[kept]
    order = np.argsort(-share, kind="stable")[:MOST_SYMPTOMS_DRAWN]
    if not report.public:
        patients = [min(count_patients(groups[coded[:, column] == code]) for code in (0, 1)) for column in order]
        order = order[np.array(patients) >= FEWEST_PATIENTS]
    if not len(order):
        report.say("No symptom is drawn, as each would point to a few patients.")
        return
    figure, axes = new_figure(height=1.4 + 0.15 * len(order))
    chosen = np.isin(order, frequent.columns_)
    for label, bars, colour in (("Kept", chosen, BLUE), ("Dropped", ~chosen, GREY)):
        if bars.any():
            axes.barh(np.flatnonzero(bars), share[order][bars], color=colour, label=label)
    axes.set_yticks(range(len(order)), map(shorten, names[order]), fontsize=8)
    axes.set(xlabel="Records with the symptom", ylim=(len(order) - 0.4, -0.6))
    axes.grid(axis="y", visible=False)
    as_percent(axes.xaxis)
    legend_above(figure)
    report.figure(
        "symptoms",
        figure,
        f"Our version of the paper's Figure 1: {len(order)} of the {len(names):,} coded inputs, by frequency. The "
        f"first reduction keeps {len(frequent.columns_)}.",
        "A bar for each input, longest first, coloured by whether it is kept.",
    )


def show_components(report: Replication, components: Components, facts: Mapping[str, Any]) -> None:
    explained, kept, criterion = components.explained_, components.kept_, facts["variance_criterion"]
    needed = int(np.searchsorted(explained, criterion)) + 1
    report.record("published.components", {"kept": kept, "explained": explained[kept - 1], "needed": needed})
    figure, axes = new_figure(height=2.8)
    axes.plot(np.arange(len(explained) + 1), np.r_[0, explained], marker="o", markevery=[kept], label="Ours")
    axes.plot(facts["layers"][0], facts["explained_variance"], "x", color=PAPER, markersize=7, label="The paper")
    axes.set(xlabel="Principal components", ylabel="Variance explained")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    as_percent(axes.yaxis)
    legend_above(figure)
    report.figure(
        "components",
        figure,
        f"The second reduction keeps {kept} principal component(s), with {explained[kept - 1]:.1%} of the variance. "
        f"The paper's criterion of {criterion:.0%} needs {needed} here.",
        "Cumulative explained variance against the number of components, with the paper's figure as a cross.",
    )


def show_network(report: Replication, inputs: int, hidden: Sequence[int]) -> None:
    formulas = hidden_formulas(inputs)
    (low, high), (root_low, root_high) = formulas["as_printed"], formulas["with_root"]
    report.record("published.formulas", formulas)
    report.say(
        f"For {inputs} input(s), the paper's M = m + n + a allows {low} to {high} hidden nodes, or {root_low:.1f} to "
        f"{root_high:.1f} if it is read as √(m + n) + a. Its M = log₂ N gives {formulas['log2']:.1f}."
    )
    report.figure(
        "network",
        network_diagram([inputs, *hidden, 1], ["inputs", *["nodes"] * len(hidden), "output"]),
        "The network. An output above 0.5 is a positive result.",
        "Columns of nodes, each joined to every node of the next column.",
    )


def show_tests(report: Replication, runs: Mapping[str, Mapping[str, TwoByTwo]], facts: Mapping[str, Any]) -> None:
    """`runs` holds the three tests for each reduction."""
    means = {reduction: mean_rates(tests) for reduction, tests in runs.items()}
    report.record("published.run", means)
    first = next(iter(runs.values()))
    table = pd.DataFrame(
        {
            "Records, paper": facts["folds"],
            "Rate, paper": facts["rates"] | {"Mean": facts["mean_rate"]},
            "Records, ours": {group: test.cases + test.controls for group, test in first.items()},
        }
        | {
            REDUCTIONS[reduction]: {group: test.rates()["accuracy"] for group, test in tests.items()}
            | {"Mean": means[reduction]["accuracy"]}
            for reduction, tests in runs.items()
        },
        index=pd.Index([*first, "Mean"], name="Test group"),
    )
    report.table(
        "recognition",
        table,
        "The paper's recognition rates, as it prints them, beside our accuracy in one seeded run with each reduction. "
        "The intervals are exact.",
        {"Records, paper": ",.0f", "Rate, paper": ".3%", "Records, ours": ",.0f"}
        | dict.fromkeys(REDUCTIONS.values(), ".1%"),
    )


def show_reruns(
    report: Replication, experiment: Experiment, reruns: Mapping[str, pd.DataFrame], facts: Mapping[str, Any]
) -> None:
    found = {reduction: {rate: spread(table[rate]) for rate in RATES} for reduction, table in reruns.items()}
    times, majority = len(next(iter(reruns.values()))), max(experiment.y.mean(), 1 - experiment.y.mean())
    report.record("published.reruns", found | {"times": times, "majority": majority})
    report.section("The same experiment, many times")
    if experiment.rows < len(experiment.y):
        report.say(f"To save time, each run of this arm draws {experiment.rows:,} of the cleaned records.")
    panels = {
        f"{REDUCTIONS[reduction]}: mean accuracy": table["accuracy"].round(2) for reduction, table in reruns.items()
    }
    report.figure(
        "reruns",
        rerun_histograms(panels, dict.fromkeys(panels, facts["mean_rate"])),
        f"The whole experiment {times:,} times with each reduction, with new groups and new starting weights.",
        "Histograms of mean accuracy over the reruns, with the paper's figure as a dashed line.",
    )
    table = pd.DataFrame(found).rename(index={rate: METRICS[rate].label for rate in RATES}, columns=REDUCTIONS)
    caption = (
        f"The median and the middle 95% of reruns. Always giving the commoner diagnosis is right for {majority:.1%}."
    )
    report.table("reruns", table.rename_axis("Mean of three tests"), caption, ".1%")
