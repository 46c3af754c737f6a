"""The diabetes paper's tables and figures, with ours beside them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.evaluation.tasks import Estimator
from medbp.language import _
from medbp.metrics.catalogue import METRICS
from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.charts import as_percent, rerun_histograms
from medbp.report.patients import ROW_SPLIT
from medbp.report.style import BLUE, GREY, legend_above, model_label, new_figure, shorten
from medbp.studies.diabetes.cleaning import Cleaning
from medbp.studies.diabetes.coding import Inputs
from medbp.studies.diabetes.experiment import RATES, Reruns, Run
from medbp.studies.diabetes.variants import Sizes
from medbp.tables.errors import listed

REDUCTIONS = {"frequent": "Most frequent symptoms", "components": "Principal components"}


def cleaning(found: Cleaning, facts: Mapping[str, Any], repeated_patients: bool) -> Blocks:
    yield Heading("As published")
    rows = [
        ("Read", facts["total"], found.read),
        *((f"Removed: {rule.lower()}", None, "skipped" if n is None else n) for rule, n in found.removed.items()),
        ("Kept", facts["cleaned"], found.kept),
    ]
    table = pd.DataFrame(rows, columns=["Records", "Paper", "Ours"], dtype=object)
    yield Table.of("cleaning", table, "Cleaning, rule by rule. The paper gives only its totals.")
    if None in found.removed.values():
        yield "A rule that would leave too few records is skipped."
    if repeated_patients:
        yield ROW_SPLIT


def inputs(found: Inputs, cohort: Cohort, facts: Mapping[str, Any]) -> Blocks:
    if found.cut_at_median:
        yield f"As they are not grades that start at 0, these are cut at their medians: {listed(found.cut_at_median)}."
    if len(table := found.commonest):
        figure, axes = new_figure(height=1.4 + 0.15 * len(table))
        for label, bars, colour in (("Kept", table["kept"], BLUE), ("Dropped", ~table["kept"], GREY)):
            if bars.any():
                axes.barh(np.flatnonzero(bars), table["share"][bars], color=colour, label=label)
        axes.set_yticks(
            range(len(table)), [shorten(cohort.spec.label(name).replace("_", " ")) for name in table.index], fontsize=8
        )
        axes.set(xlabel="Records with the symptom", ylim=(len(table) - 0.4, -0.6))
        axes.grid(axis="y", visible=False)
        as_percent(axes.xaxis)
        legend_above(figure)
        yield Chart(
            "symptoms",
            figure,
            f"Our version of the paper's Figure 1: {len(table)} inputs, by frequency. "
            f"The paper's network keeps the {found.frequent} most frequent of {found.coded:,}.",
            "A bar for each input, longest first, coloured by whether it is kept.",
        )
    else:
        yield "No symptom is drawn, as each would point to a few patients."
    yield (
        f"The second reduction starts from {found.collected:,} of the {found.coded:,} inputs, and keeps "
        f"{found.components} principal component(s), with {found.explained:.1%} of their variance. The paper reports "
        f"{facts['explained_variance']:.1%} for its {facts['layers'][0]}."
    )


def recognition(run: Run, network: Estimator, facts: Mapping[str, Any]) -> Blocks:
    yield (
        f"The network has hidden layers of {' and '.join(map(str, network.hidden))} {network.activation} nodes. It is "
        f"trained by {network.trainer} for {network.max_epochs:,} epochs at most."
    )
    columns = {
        "Records, paper": facts["folds"],
        "Rate, paper": facts["rates"] | {"Mean": facts["mean_rate"]},
        "Records, ours": run.records,
    }
    ours = pd.concat([run.accuracy, run.means.loc[["accuracy"]].set_axis(["Mean"])]).rename(columns=REDUCTIONS)
    yield Table.of(
        "recognition",
        pd.DataFrame(columns, ours.index).join(ours).rename_axis("Test group"),
        "The paper's recognition rates beside our accuracy in one run with each way of reducing the inputs, with exact "
        "95% confidence intervals. The paper's mean is its overall rate, which may be another measure.",
        dict(zip(columns, (",.0f", ".3%", ",.0f"), strict=True)) | dict.fromkeys(ours, ".1%"),
    )


def reruns(found: Reruns, facts: Mapping[str, Any]) -> Blocks:
    yield Heading("The same experiment, many times")
    panels = {f"{REDUCTIONS.get(name, name)}: accuracy": each.round(2) for name, each in found.accuracies.items()}
    yield Chart(
        "reruns",
        rerun_histograms(panels, dict.fromkeys(panels, facts["mean_rate"])),
        f"The whole experiment {found.times:,} times on {found.rows:,} records, with new groups and starting weights.",
        "Histograms of mean accuracy over the reruns, with the paper's figure as a dashed line.",
    )
    table = found.rates.rename(index={rate: METRICS[rate].label for rate in RATES}, columns=REDUCTIONS)
    caption = (
        f"The median and the middle 95% of {found.times:,} reruns. Always giving the commoner diagnosis is right for "
        f"{found.majority:.1%}."
    )
    yield Table.of("reruns", table.rename_axis("Mean of three tests"), caption, ".1%")


def sizes(found: Sizes) -> Blocks:
    yield Heading("Other sizes and codings")
    labels = {"weights": "Weights", "passes": "Passes", "accuracy": "Accuracy", "auc": "AUC"}
    yield Table.of(
        "sizes",
        found.table.rename(columns=labels).rename_axis("Hidden layers"),
        f"Layer sizes, cross-validated on {found.rows:,} rows, with 95% confidence intervals. Passes over the training "
        "rows are those needed to reach the training error that every size reaches, as a mean of the folds. The "
        f"accuracy of {found.own} minus the mean of the others is {found.accuracy_gain:+.1%}, and its passes minus "
        f"those of the fastest other are {found.extra_passes:+.0f}. The AUC of the largest minus that of the smallest "
        f"is {found.largest_minus_smallest:+.3f}.",
        {"Passes": ",.0f", "Accuracy": ".1%"},
    )


def coding_note(inputs: int) -> Blocks:
    yield _("The paper's network sees at most {inputs} inputs, each coded as 0 or 1.", inputs=inputs)


def grades(table: pd.DataFrame) -> Blocks:
    labels = {"binary": "Coded 0 or 1", "graded": "Graded", "gain": "Gain from grades"}
    yield Table.of(
        "grades",
        table.rename(index=model_label, columns=labels).rename_axis("Model"),
        "Cross-validated AUC on the most frequent inputs, coded as 0 or 1 and with their grades or measured values, "
        "with 95% confidence intervals.",
        {labels["gain"]: "+.3f"},
    )
