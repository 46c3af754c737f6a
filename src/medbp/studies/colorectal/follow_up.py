"""Simulated hardships, survival by risk group, and death before recurrence."""

from collections.abc import Mapping

import pandas as pd

from medbp.replication import Replication
from medbp.report.charts import as_percent, band
from medbp.report.style import legend_above, model_mark, new_figure
from medbp.studies.colorectal.experiment import Repeated
from medbp.studies.colorectal.labels import MODELS, event

LIFE_STYLES = {  # the first two usually coincide, so both must show through
    "cox": model_mark("regression") | {"label": "Cox regression", "markersize": 10},
    "bp_survival": model_mark("tuned_network") | {"label": "Network with a censored loss", "linestyle": "--"},
    "network": model_mark("paper_network") | {"label": "Paper's network"},
}


def show_stress(report: Replication, runs: Mapping[str, Repeated], labels: Mapping[str, str]) -> None:
    report.section("Harder data, simulated")
    rows = {
        name: dict(each.table["accuracy"][["network", "cox", "logistic"]])
        | {"lead": each.difference("network", "logistic", "accuracy")}
        for name, each in runs.items()
    }
    report.record("published.stress", rows)
    table = pd.DataFrame.from_dict(rows, orient="index")
    report.table(
        "stress",
        table.rename(index=labels, columns=MODELS | {"lead": "Network minus logistic"}).rename_axis("Table"),
        f"Held-out accuracy for {event(report)} with simulated additions, and 95% intervals. The added inputs are "
        "noisy copies of real ones and bypass selection. Gaps are made before the cleaning, and noise after it.",
        {"Network minus logistic": "+.0%"} | dict.fromkeys(MODELS.values(), ".0%"),
    )


def show_censoring(report: Replication, lives: pd.DataFrame, limit: float) -> None:
    report.section("What ignoring censoring does")
    whole, short = lives.iloc[0], lives.iloc[-1]
    report.record("published.censoring", {"whole": whole, "short": short, "share": lives.index[-1], "table": lives})
    figure, axes = new_figure()
    for model, style in LIFE_STYLES.items():
        band(axes, lives.index, lives[model], **style)
    axes.set(xlabel="Patients lost to follow-up (simulated)", ylabel="Mean predicted life, months", ylim=(0, None))
    axes.set_xticks(lives.index)
    as_percent(axes.xaxis)
    legend_above(figure)
    report.figure(
        "censoring",
        figure,
        f"Simulated loss to follow-up within {limit / 2:g} months: the lives are the same, and only less of them is "
        f"seen. The two survival models give the mean life up to {limit:g} months. Bands: the middle 95% of reruns.",
        "Mean predicted life against the share of patients lost to follow-up, a line for each of three models.",
    )
    report.say(
        f"With {lives.index[-1]:.0%} of patients lost, the paper's network goes from {whole['network'].estimate:.0f} "
        f"to {short['network'].estimate:.0f} months, and Cox regression from {whole['cox'].estimate:.0f} to "
        f"{short['cox'].estimate:.0f}."
    )


def show_curve_source(report: Replication) -> None:
    report.say(
        "The paper's network gives no survival curve. Here its curve comes from a one-variable Cox fit to its "
        "training predictions, and its cleaning is fitted inside each fold, with information gain about the endpoint."
    )
